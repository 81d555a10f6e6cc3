import type { HttpService } from '../domain/http.ts';
import type { OutsideCall } from '../domain/ports.ts';

/** Tells of each request. The path is only what the caller added: the configured URL may be a secret. */
export function observedService(
  service: HttpService,
  source: string,
  onCall: (call: OutsideCall) => void,
): HttpService {
  return {
    async request(request) {
      const { method, path = '', query } = request;
      const start = performance.now();
      const reply = await service.request(request);
      const status = reply.answered ? reply.status : 0;
      const ms = Math.round(performance.now() - start);
      onCall({ source, method, path: query?.size ? `${path}?${query}` : path, status, ms });
      return reply;
    },
    close: () => service.close(),
  };
}
