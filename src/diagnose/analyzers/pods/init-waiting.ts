import type { Pod } from '../../../domain/objects.ts';
import { clip, duration } from '../../../domain/text.ts';
import { namedIn, touchingContainer } from '../../changes/touches.ts';
import { citeLog, logsCommand } from '../../cite.ts';
import { maxBy } from '../../collections.ts';
import { currentLog } from '../../container-logs.ts';
import type { Fault } from '../../fault.ts';
import { citeStatus, containersOf, isFailing } from '../../graph/containers.ts';
import type { Workload } from '../../graph/workloads.ts';
import { headline, isTrouble } from '../../logs/telling.ts';
import { ageOf, MINUTE, SECOND } from '../../time.ts';
import type { World } from '../../world.ts';
import { inPod } from './in-pod.ts';

const waits = /\b(wait(ing)?|retry(ing)?|not (yet )?(ready|available|up|reachable)|unavailable|sleeping)\b/i;

/** An init container that does not finish. One that is doing its work, such as a migration, is given much longer. */
export function initWaiting(pod: Pod, workload: Workload, world: World): Fault[] {
  const container = containersOf(pod).find(({ role, status }) => role === 'init' && status.state?.running);
  if (!container || isFailing(container, world.now)) return [];
  const age = ageOf(container.status.state?.running?.startedAt, world.now);
  if (age < 15 * SECOND) return [];
  const log = currentLog(world, container);
  const last = log.digest?.tail.slice(-4).map(({ line }) => line) ?? [];
  const repeated = (log.digest?.templates ?? []).filter(
    (template) =>
      template.count >= 3 && last.includes(template.last.line) && (waits.test(template.pattern) || isTrouble(template)),
  );
  const script = [...(container.spec.command ?? []), ...(container.spec.args ?? [])].join(' ');
  const polls = /\b(until|while)\b.*\b(nc|nslookup|wget|curl|pg_isready|mysqladmin|redis-cli|getent)\b/s.test(script);
  const looping = repeated.length > 0 || polls;
  if (!looping && age < 15 * MINUTE && world.alerts.length === 0) return [];
  const entry = maxBy(repeated, (template) => Number(isTrouble(template)))?.last ?? log.digest?.tail.at(-1);
  const entries = repeated.map((template) => template.last);
  const clues = [...entries.map(({ text }) => text), ...(polls ? [script] : [])];
  return [
    inPod(pod, workload, {
      cause: 'init-container-waiting',
      confidence: looping ? 'high' : 'low',
      container: container.name,
      clues,
      symptom: 'is stuck initializing',
      problem: `init container ${container.name} ${entry ? `keeps at "${clip(headline(entry), 100)}"` : 'does not finish'}`,
      explanation: `Init container ${container.name} has run for ${duration(age)} without finishing, so the pod's other containers have not started.`,
      evidence: [
        ...(entries.length ? citeLog(log.query, entries) : log.evidence),
        citeStatus(container, { command: clip(script, 400) || undefined }),
      ],
      remedy: {
        summary: 'Bring up what it waits for, or correct the address it waits on.',
        commands: [logsCommand(log.query)],
      },
      touches: namedIn(clues.join('\n'), touchingContainer(container.name, [/\.(command|args|env|image)/, 1])),
    }),
  ];
}
