import { findBuiltIn, refTo } from '../domain/kinds.ts';
import { type Pod, type Ref, refKey } from '../domain/objects.ts';
import { severities } from '../domain/report.ts';
import { customAnalyzers, objectAnalyzers, podAnalyzers, refiners, workloadAnalyzers } from './analyzers/registry.ts';
import { compact, groupBy } from './collections.ts';
import { type Fault, faultKey } from './fault.ts';
import { configReferences } from './graph/config-references.ts';
import { isWorkload, type Workload, workloadAt } from './graph/workloads.ts';
import { guarded } from './guarded.ts';
import { troubledSample } from './sample.ts';
import { earliest } from './time.ts';
import type { World } from './world.ts';

/** Everything that is wrong with one object, before any lead is followed. */
export function examine(world: World, ref: Ref): Fault[] {
  return world.memo(`faults ${refKey(ref)}`, () => {
    const custom = !findBuiltIn(ref);
    const ofKind = objectAnalyzers.filter(({ group, kind }) => group === ref.group && kind === ref.kind);
    const analyzers = ofKind.length || !custom ? ofKind.map(({ analyze }) => analyze) : customAnalyzers;
    const object = analyzers.length ? world.find(ref).value : undefined;
    const own = object ? analyzers.flatMap((analyze) => guarded(world, ref, () => analyze(object, world))) : [];
    // A custom resource may own pods too.
    const runsPods = isWorkload(ref) || (custom && ref.namespace !== '');
    const inPods = runsPods ? guarded(world, ref, () => examineWorkload(world, workloadAt(world, ref))) : [];
    return merge([...inPods, ...own].map((fault) => refine(world, fault)));
  });
}

function examineWorkload(world: World, workload: Workload): Fault[] {
  if (!isWorkload(workload.ref) && workload.pods.length === 0) return [];
  const found = troubledSample(world, workload).flatMap((pod) =>
    podAnalyzers.flatMap((analyze) => guarded(world, workload.ref, () => analyze(pod, workload, world))),
  );
  for (const analyze of workloadAnalyzers)
    found.push(...guarded(world, workload.ref, () => analyze(workload, world, found)));
  return found;
}

function refine(world: World, fault: Fault): Fault {
  // The gate learns a pod's secrets from its ConfigMaps, and only then can hide them in what its log says.
  for (const { kind, name } of configReferences(fault.site?.pod.spec)) {
    if (kind === 'ConfigMap' && name !== 'kube-root-ca.crt')
      world.peek({ type: 'get', ...refTo(kind, fault.object.namespace, name) });
  }
  return refiners.reduce(
    (current, refiner) => guarded(world, fault.object, () => [refiner(current, world)])[0] ?? current,
    fault,
  );
}

/** Twenty pods with one fault are one fault, told by the pod that shows it best. */
function merge(faults: Fault[]): Fault[] {
  return [...groupBy(faults, faultKey).values()].map((group) => {
    const rank = (fault: Fault): number =>
      severities.indexOf(fault.severity) * 3 + ['high', 'medium', 'low'].indexOf(fault.confidence);
    const best = group.toSorted((a, b) => rank(a) - rank(b))[0] as Fault;
    const pods = compact<Pod>(group.map(({ site }) => site?.pod));
    return { ...best, since: earliest(group.map(({ since }) => since)), site: best.site && { ...best.site, pods } };
  });
}
