import type { z } from 'zod';
import type { ServiceConfig } from '../../../domain/services.ts';
import type { Services } from '../../../sources/signals.ts';
import type { KeyPath } from '../environment.ts';
import { mapping, timeLimit } from '../values.ts';

type Cluster = Services & { alertmanager?: ServiceConfig };

export const deadlinesSection = mapping({
  source: timeLimit.prefault('10s').describe('How long the API server may be silent on one request.'),
  engine: timeLimit.prefault('90s').describe("How long a model may take. Longer than source's."),
  investigation: timeLimit.prefault('2m').describe("How long one investigation may take. Longer than engine's."),
});

function servicesOf({ healthChecks = [], ...cluster }: Cluster): [KeyPath, ServiceConfig | undefined][] {
  const single = ['prometheus', 'loki', 'grafana', 'alertmanager'] as const;
  return [
    ...single.map((name): [KeyPath, ServiceConfig | undefined] => [[name], cluster[name]]),
    ...healthChecks.map((check, index): [KeyPath, ServiceConfig] => [['healthChecks', index], check]),
  ];
}

/** An inner limit that outlasts the one around it never fires, and the report could not say which part was slow. */
export function deadlinesNest(
  { deadlines, clusters }: { deadlines: z.output<typeof deadlinesSection>; clusters: Cluster[] },
  context: z.RefinementCtx,
): void {
  function within(path: KeyPath, ms: number, outer: 'engine' | 'investigation'): void {
    if (ms < deadlines[outer]) return;
    const message = `(${ms / 1000}s) must be shorter than deadlines.${outer} (${deadlines[outer] / 1000}s). Change one of them.`;
    context.addIssue({ code: 'custom', path: [...path], message });
  }
  within(['deadlines', 'source'], deadlines.source, 'engine');
  within(['deadlines', 'engine'], deadlines.engine, 'investigation');
  for (const [index, cluster] of clusters.entries()) {
    for (const [path, service] of servicesOf(cluster)) {
      if (service) within(['clusters', index, ...path, 'timeout'], service.timeout, 'investigation');
    }
  }
}
