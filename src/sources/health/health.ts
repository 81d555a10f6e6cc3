import type { HttpService } from '../../domain/http.ts';
import type { ReadContext, SignalSource } from '../../domain/ports.ts';
import { present, type Read, unknown } from '../../domain/reads.ts';
import type { HealthCheck } from '../../domain/signals.ts';
import { clip } from '../../domain/text.ts';

interface Check {
  name: string;
  url: string;
  service: HttpService;
}

/** A check passes on a status below 400, as a kubelet's probe does. One that fails is tried once more. */
export function healthSignals(checks: readonly Check[]): SignalSource {
  async function runAll(context: ReadContext): Promise<Read<HealthCheck[]>> {
    const results = await Promise.all(
      checks.map(async (check) => {
        const { quick, ...first } = await run(check, context);
        if (first.ok || !quick) return first;
        const { ok, outcome } = await run(check, context);
        return { ...first, ok, outcome };
      }),
    );
    if (!context.signal.aborted) return present(results);
    return unknown('over-budget', 'The investigation ended before the health checks did.');
  }
  return (query, _now, context) => (query.type === 'health-checks' ? runAll(context) : undefined);
}

async function run({ name, url, service }: Check, context: ReadContext): Promise<HealthCheck & { quick: boolean }> {
  const start = performance.now();
  const reply = await service.request({ method: 'GET', signal: context.signal });
  const ms = Math.round(performance.now() - start);
  // The path and query of a configured address may hold a secret.
  const check = { name, url: new URL(url).origin, quick: ms < 1000 };
  context.onCall({ source: 'health-checks', method: 'GET', path: name, status: reply.answered ? reply.status : 0, ms });
  if (!reply.answered) return { ...check, ok: false, outcome: reply.reason };
  const ok = reply.status < 400;
  const said = ok || reply.body.trimStart().startsWith('<') ? '' : excerptOf(reply.body);
  return { ...check, ok, outcome: `${reply.status} after ${ms} ms${said && `: ${said}`}` };
}

/** Cut between words: half a secret would get past redaction. */
function excerptOf(body: string): string {
  const line = clip(body, 400);
  return line.endsWith('…') ? line.replace(/[^\s,]*$/, '…') : line;
}
