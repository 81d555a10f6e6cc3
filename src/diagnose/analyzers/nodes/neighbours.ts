import { nearest } from '../../../domain/near.ts';
import { describeRef, nameOf, namespaceOf, type Pod, refKey } from '../../../domain/objects.ts';
import { formatSelector, selects } from '../../../domain/selectors.ts';
import { count, listOf } from '../../../domain/text.ts';
import { touching } from '../../changes/touches.ts';
import { citeObject } from '../../cite.ts';
import { compact, uniqueBy } from '../../collections.ts';
import { containerSpecs } from '../../graph/containers.ts';
import { type Node, podsOn } from '../../graph/nodes.ts';
import { controllerOf, ownerOf } from '../../graph/owners.ts';
import { isActive } from '../../graph/workloads.ts';
import type { Placement, Reading } from './placement.ts';

function domainsOf(nodes: Node[], key: string): string[] {
  return [...new Set(nodes.flatMap((node) => node.metadata?.labels?.[key] ?? []))].sort();
}

function missingKey({ nodes }: Placement, key: string): string | undefined {
  if (nodes.length === 0 || domainsOf(nodes, key).length > 0) return undefined;
  const near = nearest(key, new Set(nodes.flatMap((node) => Object.keys(node.metadata?.labels ?? {}))));
  return `no node has the topology label ${key}${near ? ` (they have ${near})` : ''}`;
}

/** The new pod of a rollout waits for room that an old pod gives up only once the new one is ready. */
function surgeNote({ pod, workload }: Placement): string | undefined {
  const placed = workload.pods.filter((each) => isActive(each) && each.spec?.nodeName);
  const old = placed.some((each) => controllerOf(each)?.name !== controllerOf(pod)?.name);
  return old && placed.length >= workload.desired
    ? 'The rollout adds a pod before it removes one, so it cannot advance: set maxUnavailable to 1 and maxSurge to 0.'
    : undefined;
}

export function unspreadable(placement: Placement): Reading {
  const { pod, open, eligible } = placement;
  const rules = (pod.spec?.topologySpreadConstraints ?? []).filter(
    (each) => each.whenUnsatisfiable !== 'ScheduleAnyway',
  );
  const keys = rules.map(({ topologyKey = '' }) => topologyKey);
  const details = rules.map(({ topologyKey = '', maxSkew, minDomains }) => {
    const usable = domainsOf(open, topologyKey);
    const shut = domainsOf(eligible, topologyKey).filter((domain) => !usable.includes(domain));
    return compact([
      `It allows maxSkew ${maxSkew} over ${topologyKey}${minDomains ? ` with minDomains ${minDomains}` : ''}.`,
      usable.length && `It can use ${count(usable.length, 'domain')} (${listOf(usable)}).`,
      shut.length && `${listOf(shut)} counts too, but has no node that takes it.`,
    ]).join(' ');
  });
  return {
    cause: 'topology-spread-unsatisfiable',
    problem:
      compact<string>(keys.map((key) => missingKey(placement, key)))[0] ??
      `its topology spread${keys.length ? ` over ${listOf(keys)}` : ''} cannot be met`,
    detail: details.join(' '),
    evidence: [citeObject(pod, { topologySpreadConstraints: rules })],
    fix: 'Correct the topology key, add nodes in the missing domains, or use ScheduleAnyway.',
    touches: touching([/topologySpread/, 2], [/replicas/, 1]),
  };
}

export function affinityUnmet(placement: Placement): Reading {
  const { pod, refusals } = placement;
  const said = refusals.find(({ obstacle }) => obstacle === 'pod-affinity')?.text ?? '';
  const { podAffinity, podAntiAffinity } = pod.spec?.affinity ?? {};
  const reading = /existing pods/.test(said)
    ? { problem: "other pods' anti-affinity keeps it off every node" }
    : /anti-affinity/.test(said)
      ? repelled(placement)
      : unaccompanied(placement);
  return {
    cause: 'pod-affinity-unsatisfiable',
    problem: 'its pod affinity rules cannot be met',
    evidence: podAffinity || podAntiAffinity ? [citeObject(pod, { podAffinity, podAntiAffinity })] : [],
    fix: 'Correct the rule or make it a preference, or add nodes.',
    touches: touching([/podA(ntiA)?ffinity/, 2], [/replicas/, 1]),
    ...reading,
  };
}

function repelled(placement: Placement): Partial<Reading> {
  const { pod, open, workload } = placement;
  const [term] = pod.spec?.affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? [];
  if (!term) return {};
  const { topologyKey = '', labelSelector = {} } = term;
  const selector = formatSelector(labelSelector);
  if (!selects(labelSelector, pod.metadata?.labels))
    return { problem: `its anti-affinity avoids pods with ${selector}, and every ${topologyKey} has one` };
  const domains = domainsOf(open, topologyKey).length;
  return {
    problem: `its anti-affinity allows one pod per ${topologyKey}, and ${domains ? `it can use only ${domains}` : 'all are taken'}`,
    detail: compact([
      `It wants ${count(workload.desired, 'replica')}, and no two pods with ${selector} may share a ${topologyKey}.`,
      surgeNote(placement),
    ]).join(' '),
  };
}

function unaccompanied(placement: Placement): Partial<Reading> {
  const { pod, world } = placement;
  const terms = pod.spec?.affinity?.podAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? [];
  for (const { topologyKey = '', labelSelector = {}, namespaces, namespaceSelector } of terms) {
    const problem = missingKey(placement, topologyKey);
    if (problem) return { problem };
    const namespace = namespaces?.[0] ?? namespaceOf(pod);
    const pods = namespaceSelector || (namespaces?.length ?? 0) > 1 ? undefined : world.list('Pod', namespace).value;
    const wanted = pods?.filter((each) => isActive(each) && selects(labelSelector, each.metadata?.labels));
    if (!pods || !wanted || wanted.some(({ spec }) => spec?.nodeName)) continue;
    const selector = formatSelector(labelSelector);
    const labels = pods.flatMap(({ metadata }) => Object.entries(metadata?.labels ?? {}).map((pair) => pair.join('=')));
    const near = nearest(selector.replace(/ in \((.*)\)/, '=$1'), labels);
    return {
      problem: `its pod affinity requires a pod with ${selector}, and none runs in ${namespace}`,
      detail: near && wanted.length === 0 ? `There are pods with ${near}.` : undefined,
      leads: wanted.slice(0, 1).map((each) => ({ link: `must run beside ${nameOf(each)}`, to: ownerOf(world, each) })),
    };
  }
  return {};
}

function hostPortsOf({ spec }: Pod): string[] {
  return containerSpecs(spec)
    .flatMap(({ ports = [] }) => ports)
    .flatMap(({ hostPort, containerPort, protocol = 'TCP' }) => {
      const port = hostPort ?? (spec?.hostNetwork ? containerPort : undefined);
      return port ? [`${port}/${protocol}`] : [];
    });
}

export function portTaken(placement: Placement): Reading {
  const { pod, open, world, workload } = placement;
  const wanted = hostPortsOf(pod);
  const holders = open
    .slice(0, 3)
    .flatMap((node) => podsOn(world, nameOf(node)))
    .filter((each) => isActive(each) && hostPortsOf(each).some((port) => wanted.includes(port)));
  const taken = wanted.filter((port) => holders.some((each) => hostPortsOf(each).includes(port)));
  const owners = uniqueBy(
    holders.map((each) => ownerOf(world, each)),
    refKey,
  ).map((owner) => (refKey(owner) === refKey(workload.ref) ? 'its own pods' : describeRef(owner)));
  return {
    cause: 'host-port-taken',
    problem: `its host port ${listOf(taken.length ? taken : wanted)} is taken${owners.length ? ` by ${listOf(owners)}` : ' on every node'}`,
    detail: compact([
      'Only one pod on a node can hold a host port.',
      owners.includes('its own pods') && surgeNote(placement),
    ]).join(' '),
    evidence: holders
      .slice(0, 2)
      .map((each) => citeObject(each, { nodeName: each.spec?.nodeName, 'host ports': hostPortsOf(each) })),
    fix: 'Use another hostPort or none, or run no more pods than there are nodes.',
    touches: touching([/hostPort|hostNetwork|ports/, 2], [/replicas/, 1]),
  };
}
