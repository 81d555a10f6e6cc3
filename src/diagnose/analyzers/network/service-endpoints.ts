import { nearest } from '../../../domain/near.ts';
import { describeRef, type Pod, qualifiedName, type Ref, refKey, refOf } from '../../../domain/objects.ts';
import type { RemedyEdit } from '../../../domain/report.ts';
import { formatSelector, selects } from '../../../domain/selectors.ts';
import { count, listOf } from '../../../domain/text.ts';
import type { Citation } from '../../../evidence/book.ts';
import { citeCommand, citeObject } from '../../cite.ts';
import { maxBy, uniqueBy } from '../../collections.ts';
import type { Fault, ObjectAnalyzer } from '../../fault.ts';
import { ownerOf } from '../../graph/owners.ts';
import { podsBehind, type Service, selectorOf, servicesOf } from '../../graph/services.ts';
import { isActive, isReady, workloadAt } from '../../graph/workloads.ts';
import { kubectl, kubectlOn } from '../../kubectl.ts';
import type { World } from '../../world.ts';

type Labels = Record<string, string | undefined>;

/** A Service that sends traffic nowhere: its selector is wrong, or what it selects is down. */
export const serviceEndpoints: ObjectAnalyzer<Service> = {
  group: '',
  kind: 'Service',
  analyze(service, world) {
    const selector = selectorOf(service);
    const pods = podsBehind(world, service)?.value?.filter(isActive);
    if (!selector || !pods || pods.some(isReady) || (pods.length && service.spec?.publishNotReadyAddresses)) return [];
    const backends = pods.length
      ? uniqueBy(
          pods.map((pod) => ownerOf(world, pod)),
          refKey,
        )
      : templatesMatching(world, service, selector);
    return backends.length
      ? [backendsDown(service, selector, pods, backends)]
      : [selectsNothing(service, selector, world)];
  },
};

function templatesMatching(world: World, service: Service, matchLabels: Record<string, string>): Ref[] {
  return (['Deployment', 'StatefulSet', 'DaemonSet'] as const)
    .flatMap((kind) => world.list(kind, refOf(service).namespace).value ?? [])
    .filter(({ spec }) => selects({ matchLabels }, spec?.template?.metadata?.labels))
    .map(refOf);
}

function citeSelected(service: Service, matchLabels: Record<string, string>, pods: Pod[]): Citation {
  const args = ['get', 'pods', '-l', formatSelector({ matchLabels })];
  return citeCommand(
    refOf(service).namespace,
    args,
    pods.length ? `${count(pods.length, 'pod')}, none ready` : 'No pods',
  );
}

function backendsDown(service: Service, selector: Record<string, string>, pods: Pod[], backends: Ref[]): Fault {
  const ref = refOf(service);
  const evidence = [citeSelected(service, selector, pods)];
  return {
    cause: 'service-no-endpoints',
    object: ref,
    severity: 'critical',
    confidence: 'low',
    onlySymptom: true,
    title: `Service ${qualifiedName(ref)} has no ready endpoints`,
    explanation: `It selects ${listOf(backends.map(describeRef))}, which has no ready pod.`,
    symptom: 'has no ready endpoints',
    evidence,
    remedy: { summary: 'Nothing to do if that workload is starting or is scaled down on purpose.', commands: [] },
    leads: backends.map((to) => ({ to, link: 'has no ready endpoints', evidence })),
  };
}

/** How nearly the labels fit the selector: 1 for each pair that matches, less for a near miss. */
function likeness(selector: Record<string, string>, labels: Labels): number {
  const closeness = ([key, value]: [string, string]): number => {
    if (labels[key] === value) return 1;
    if (labels[key] !== undefined && nearest(value, [labels[key]])) return 0.75;
    return Object.values(labels).includes(value) ? 0.5 : 0;
  };
  return Object.entries(selector).reduce((sum, pair) => sum + closeness(pair), 0);
}

/**
 * Only for values that are misspelt. A Service that selects its own name may have lost its workload, and pods that
 * another Service serves may be another version, so neither is pointed at a look-alike.
 */
function respeltSelector(service: Service, wrong: [string, string][], meant: Pod, world: World): { edit?: RemedyEdit } {
  const owner = ownerOf(world, meant);
  const { name } = refOf(service);
  const taken = servicesOf(world, workloadAt(world, owner)).length > 0;
  if (owner.name !== name && (taken || wrong.some(([, value]) => value === name))) return {};
  const fields = wrong.flatMap(([key, from]) => {
    const to = nearest(from, [meant.metadata?.labels?.[key] ?? '']);
    return to && !differInNumber(from, to) ? { path: `spec.selector.${key}`, from, to } : [];
  });
  const basis = `No pod has the selector's labels, and only those of ${describeRef(owner)} are spelt nearly so.`;
  return fields.length === wrong.length ? { edit: { fields, basis } } : {};
}

function differInNumber(a: string, b: string): boolean {
  return a.replace(/\D/g, '') !== b.replace(/\D/g, '');
}

function selectsNothing(service: Service, selector: Record<string, string>, world: World): Fault {
  const ref = refOf(service);
  const score = (pod: Pod): number => {
    const owner = ownerOf(world, pod);
    const named = owner.name === ref.name ? 1 : nearest(ref.name, [owner.name]) ? 0.5 : 0;
    const fit = likeness(selector, pod.metadata?.labels ?? {}) / Object.keys(selector).length + named;
    // Pods that another Service already serves are less likely to be the ones meant.
    return fit > 0 && servicesOf(world, workloadAt(world, owner)).length ? fit - 0.3 : fit;
  };
  const candidates = uniqueBy((world.list('Pod', ref.namespace).value ?? []).filter(isActive), (pod) =>
    refKey(ownerOf(world, pod)),
  );
  const best = maxBy(candidates, score);
  const meant = best && score(best) >= 0.45 ? best : undefined;
  const wanted = formatSelector({ matchLabels: selector });
  const common = {
    object: ref,
    symptom: 'has no endpoints',
    evidence: [citeObject(service, { selector }), citeSelected(service, selector, [])],
  };
  if (!meant) {
    return {
      ...common,
      cause: 'service-no-endpoints',
      severity: 'warning',
      confidence: 'medium',
      // Monitoring charts and operators make Services for pods that may never exist.
      onlySymptom:
        service.spec?.clusterIP === 'None' ||
        ref.namespace === 'kube-system' ||
        Boolean(service.metadata?.ownerReferences),
      title: `Service ${qualifiedName(ref)} has no endpoints: nothing matches ${wanted}`,
      explanation: `No pod or workload in the namespace has all the labels ${wanted}.`,
      remedy: {
        summary: 'Deploy what it should serve, correct its selector, or delete it.',
        commands: [kubectl(ref.namespace, 'get', 'pods', '--show-labels')],
      },
    };
  }
  const labels = meant.metadata?.labels ?? {};
  const owner = ownerOf(world, meant);
  const wrong = Object.entries(selector).filter(([key, value]) => labels[key] !== value);
  const has = wrong.map(([key, value]) => {
    const actual =
      key in labels
        ? key
        : (Object.keys(labels).find((other) => labels[other] === value) ?? nearest(key, Object.keys(labels)));
    return actual ? `${actual}=${labels[actual]}` : `no label ${key}`;
  });
  return {
    ...common,
    cause: 'service-selector-mismatch',
    severity: 'critical',
    confidence: 'high',
    title: `Service ${qualifiedName(ref)} has no endpoints: it selects ${listOf(wrong.map((pair) => pair.join('=')))}, but the pods have ${listOf(has)}`,
    explanation: `Its selector ${wanted} matches no pod. The pods of ${describeRef(owner)} come nearest, with ${listOf(has)}.`,
    evidence: [...common.evidence, citeObject(meant, { labels })],
    remedy: {
      summary: `Make the selector match the pods of ${describeRef(owner)}.`,
      commands: [kubectlOn(ref, 'edit')],
      ...(candidates.every((pod) => pod === meant || score(pod) < score(meant)) &&
        respeltSelector(service, wrong, meant, world)),
    },
    touches: ({ path }) => (wrong.some(([key]) => path.endsWith(`selector.${key}`)) ? 2 : 0),
  };
}
