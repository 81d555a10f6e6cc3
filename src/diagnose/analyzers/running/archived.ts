import { nameOf, qualifiedName } from '../../../domain/objects.ts';
import { clip } from '../../../domain/text.ts';
import { namedIn } from '../../changes/touches.ts';
import { archivedLog } from '../../container-logs.ts';
import type { Fault } from '../../fault.ts';
import { standingFailure } from '../../graph/jobs.ts';
import { isWorkload, workloadAt } from '../../graph/workloads.ts';
import { headline } from '../../logs/telling.ts';
import { timeOf } from '../../time.ts';
import type { World } from '../../world.ts';

/** A failed Job whose pods are gone may have left its last words in Loki. */
export function fromArchive(fault: Fault, world: World): Fault {
  const late = fault.cause === 'job-deadline-exceeded';
  if (fault.site || !(late || fault.cause === 'job-failed') || !isWorkload(fault.object)) return fault;
  const workload = workloadAt(world, fault.object);
  const job = standingFailure(world, workload);
  if (!job) return fault;
  const { namespace } = fault.object;
  const log = archivedLog(world, { namespace, pod: `${nameOf(job)}-`, prefix: true }, timeOf(job.status?.startTime));
  const entry = log?.telling[0] ?? log?.digest?.tail.at(-1);
  if (!log || !entry) return fault;
  const said = headline(entry);
  const told = {
    ...fault,
    explanation: `${fault.explanation} Loki kept its log, which ${log.telling.length ? 'says' : 'ends with'}: "${said}".`,
    evidence: [...log.evidence, ...fault.evidence],
  };
  if (late || log.telling.length === 0) return told;
  const clues = log.telling.map(({ text }) => text);
  // The Job's template stands in for the pod, so that other refiners can read the clues against its settings.
  const { metadata, spec } = job.spec?.template ?? {};
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { ...metadata, namespace, name: nameOf(job) }, spec };
  return {
    ...told,
    confidence: 'high',
    title: `${qualifiedName(fault.object)} failed: ${clip(said, 140)}`,
    remedy: { ...fault.remedy, summary: 'Fix the error that it reported, and run it again.' },
    site: { workload, pod, container: spec?.containers?.[0]?.name, clues },
    touches: fault.touches && namedIn(clues.join('\n'), fault.touches),
  };
}
