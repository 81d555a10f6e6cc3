import { nameOf } from '../../../domain/objects.ts';
import { maxBy } from '../../collections.ts';
import type { Fault } from '../../fault.ts';
import type { Workload } from '../../graph/workloads.ts';
import { citeSeries, formatPercent, latest, promLabel } from '../../series.ts';
import type { World } from '../../world.ts';
import { inPod } from '../pods/in-pod.ts';
import { history, toldOf } from './ask.ts';
import { expressionsFor, inNamespace, namespaceScreen, ofPods } from './screens.ts';

function complains(fault: Fault): boolean {
  return /too many open files|EMFILE/i.test(toldOf(fault));
}

function nearTheLimit(workload: Workload, world: World): Fault[] {
  const worst = maxBy(ofPods(namespaceScreen(world, workload.ref.namespace).descriptors, workload), latest);
  const pod = worst && workload.pods.find((each) => nameOf(each) === worst.labels.pod);
  if (!pod) return [];
  const expr = expressionsFor(`${inNamespace(workload.ref.namespace)}, pod=${promLabel(nameOf(pod))}`).descriptors;
  const [past = worst] = history(world, expr, 3600);
  return [
    inPod(pod, workload, {
      cause: 'descriptors-exhausted',
      severity: 'warning',
      symptom: 'is running out of file descriptors',
      problem: `${formatPercent(latest(worst))} of its limit are open`,
      explanation: `At the limit, pod ${nameOf(pod)} can open no file and accept no connection ("too many open files").`,
      evidence: [citeSeries(expr, [past], formatPercent)],
      remedy: { summary: 'Find the files or connections that it never closes, or raise its limit.', commands: [] },
    }),
  ];
}

export function descriptorsRunningOut(workload: Workload, world: World, found: readonly Fault[]): Fault[] {
  return found.some(complains) ? [] : nearTheLimit(workload, world);
}

/** Where the container has said so itself, the metric is added to that finding. */
export function explainOpenFiles(fault: Fault, world: World): Fault {
  if (!fault.site?.container || !complains(fault)) return fault;
  const evidence = nearTheLimit(fault.site.workload, world).flatMap((near) => near.evidence);
  return { ...fault, evidence: [...fault.evidence, ...evidence] };
}
