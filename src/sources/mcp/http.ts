import http from 'node:http';
import https from 'node:https';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { ServiceConfig } from '../../domain/services.ts';
import { configuredHeaders, noAnswer, readAuthorities } from '../http.ts';
import { largestMessage } from './config.ts';

/** Its message follows the server's name, and holds nothing that the server wrote. */
export class TransportFailure extends Error {}

function refusalOf(status: number): TransportFailure {
  if (status < 400) return new TransportFailure(`answered ${status}, a redirect, which is never followed`);
  return new TransportFailure(`answered ${status}${status === 401 || status === 403 ? '; check its token' : ''}`);
}

function bodyOf(response: http.IncomingMessage, onBroken: (why: TransportFailure) => void): ReadableStream<Uint8Array> {
  let size = 0;
  let wanted = true;
  return new ReadableStream({
    start(controller) {
      response.on('data', (chunk: Buffer) => {
        size += chunk.length;
        if (size > largestMessage) response.destroy(new TransportFailure('sent an answer of more than 4 MiB'));
        else if (wanted) controller.enqueue(chunk);
      });
      response.on('end', () => wanted && controller.close());
      response.on('error', (error) => {
        if (!wanted) return;
        const failure = error instanceof TransportFailure ? error : new TransportFailure(noAnswer(error).reason);
        controller.error(failure);
        onBroken(failure);
      });
    },
    cancel() {
      wanted = false;
      response.destroy();
    },
  });
}

/**
 * Every request goes to the configured URL, once, on a connection of its own: a reused one that breaks leaves it
 * open whether the call ran. `onBroken` tells of an answer that ended early, which the library would wait out.
 */
export function httpTransport(
  config: ServiceConfig,
  onBroken: (why: TransportFailure) => void,
): StreamableHTTPClientTransport {
  const url = new URL(config.url);
  const ca = config.caFile ? readAuthorities(config.caFile) : undefined;

  function send({ method, headers, body, signal }: RequestInit): Promise<http.IncomingMessage> {
    return new Promise((resolve, reject) => {
      const all = {
        'user-agent': 'lookout',
        ...Object.fromEntries(new Headers(headers)),
        ...configuredHeaders(config),
      };
      const options = { method, headers: all, ca, agent: false, timeout: config.timeout + 1000 };
      const request = (url.protocol === 'https:' ? https : http).request(url, options, resolve);
      const abort = (): void => void request.destroy();
      signal?.addEventListener('abort', abort);
      request.on('close', () => signal?.removeEventListener('abort', abort));
      request.on('timeout', abort).on('error', reject).end(body);
    });
  }

  async function fetch(_url: string | URL, init: RequestInit = {}): Promise<Response> {
    // A GET would open the stream for a server's own requests, and Lookout takes none.
    if (init.method === 'GET') return new Response(null, { status: 405 });
    const response = await send(init).catch((error: unknown) => {
      throw new TransportFailure(noAnswer(error).reason);
    });
    const status = response.statusCode ?? 500;
    if (status >= 300) {
      response.destroy();
      throw refusalOf(status);
    }
    const headers = new Headers();
    for (const name of ['content-type', 'mcp-session-id']) {
      if (response.headers[name]) headers.set(name, String(response.headers[name]));
    }
    if (status === 200) return new Response(bodyOf(response, onBroken), { headers });
    response.destroy();
    return new Response(null, { status: 202, headers });
  }

  const reconnectionOptions = {
    maxRetries: 0,
    initialReconnectionDelay: 0,
    maxReconnectionDelay: 0,
    reconnectionDelayGrowFactor: 1,
  };
  return new StreamableHTTPClientTransport(url, { fetch, reconnectionOptions });
}
