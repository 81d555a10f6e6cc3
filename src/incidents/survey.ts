import { inContext, kubectl } from '../diagnose/kubectl.ts';
import { unlessAborted } from '../domain/abort.ts';
import { builtIn, builtInKinds, matchKind } from '../domain/kinds.ts';
import { type Objects, qualifiedName } from '../domain/objects.ts';
import type { Report } from '../domain/report.ts';
import type { Request, Target } from '../domain/request.ts';
import { subjectOf } from '../domain/subject.ts';
import { clip, compareText } from '../domain/text.ts';
import type { Sighting } from '../domain/tools.ts';
import type { Gate } from '../evidence/gate.ts';

const MAX_NAMESPACES = 2;
const MAX_ROWS = 40;

interface State {
  text: string;
  troubled?: boolean;
}

function replicas(ready = 0, wanted = 1, pod: Objects['Pod']['spec']): State {
  const images = pod?.containers?.map(({ image }) => image).join(', ');
  return { text: `${ready}/${wanted} ready, image ${images}`, troubled: ready < wanted };
}

function podState({ metadata, spec, status }: Objects['Pod']): State {
  const containers = status?.containerStatuses ?? [];
  const ready = containers.filter((each) => each.ready).length;
  const wanted = spec?.containers?.length ?? 0;
  const restarts = containers.reduce((sum, { restartCount = 0 }) => sum + restartCount, 0);
  const phase = containers.find(({ state }) => state?.waiting)?.state?.waiting?.reason ?? status?.phase ?? 'Unknown';
  return {
    text: `${metadata?.deletionTimestamp ? 'Terminating' : phase}, ${ready}/${wanted} ready, ${restarts} restarts${spec?.nodeName ? `, on ${spec.nodeName}` : ''}`,
    troubled: phase !== 'Succeeded' && (ready < wanted || restarts > 0),
  };
}

function nodeState({ spec, status }: Objects['Node']): State {
  const holding = status?.conditions?.filter((each) => each.status === 'True').map(({ type }) => type) ?? [];
  const states = [...(holding.includes('Ready') ? [] : ['NotReady']), ...holding];
  const text = [...states, ...(spec?.unschedulable ? ['cordoned'] : [])].join(', ');
  return { text, troubled: text !== 'Ready' };
}

type Surveyed = 'Deployment' | 'StatefulSet' | 'DaemonSet' | 'CronJob' | 'Service' | 'Pod' | 'Node' | 'Namespace';

const states: { [K in Surveyed]: (object: Objects[K]) => State } = {
  Deployment: ({ spec, status }) => replicas(status?.readyReplicas, spec?.replicas, spec?.template?.spec),
  StatefulSet: ({ spec, status }) => replicas(status?.readyReplicas, spec?.replicas, spec?.template?.spec),
  DaemonSet: ({ spec, status }) => replicas(status?.numberReady, status?.desiredNumberScheduled, spec?.template?.spec),
  CronJob: ({ spec }) => ({ text: `schedule ${spec?.schedule}${spec?.suspend ? ', suspended' : ''}` }),
  Service: ({ spec }) => ({ text: spec?.externalName ?? `port ${spec?.ports?.map(({ port }) => port).join(', ')}` }),
  Pod: podState,
  Node: nodeState,
  Namespace: ({ status }) => ({ text: status?.phase ?? 'Active', troubled: status?.phase === 'Terminating' }),
};

async function rowsOf<K extends Surveyed>(gate: Gate, kind: K, namespace: string): Promise<State[]> {
  const read = await gate.read({ type: 'list', group: builtIn[kind].group, kind, namespace });
  if (read.state === 'unknown') return [{ text: `(${builtIn[kind].plural} could not be read)`, troubled: true }];
  return ((read.value ?? []) as Objects[K][])
    .map((object) => {
      const { text, troubled } = states[kind](object);
      const name = qualifiedName({ namespace, name: object.metadata?.name ?? '' });
      return { text: clip(`${kind} ${name}: ${text}`, 400), troubled };
    })
    .sort((a, b) => compareText(a.text, b.text));
}

async function sightingOf(gate: Gate, kinds: readonly Surveyed[], namespace: string): Promise<Sighting[]> {
  const lists = await Promise.all(kinds.map((kind) => rowsOf(gate, kind, namespace)));
  const rows = lists.flat().sort((a, b) => Number(b.troubled ?? false) - Number(a.troubled ?? false));
  if (rows.length === 0) return [];
  const lines = rows.slice(0, MAX_ROWS).map(({ text }) => text);
  if (rows.length > MAX_ROWS) lines.push(`(${rows.length - MAX_ROWS} more left out)`);
  const command = kubectl(namespace, 'get', kinds.map((kind) => builtIn[kind].plural).join(','), '-o', 'wide');
  return [{ source: 'kubernetes', query: inContext(command, gate.cluster.context), excerpt: lines.join('\n') }];
}

/** The subject has the namespace of an object that was named without one. */
function namespaceOf(target: Target, subject: string): string {
  if (target.type !== 'object') return target.type === 'namespace' ? target.namespace : '';
  if (matchKind(target.kind, builtInKinds)?.namespaced === false) return '';
  return target.namespace ?? /([a-z\d-]+)\//.exec(subject)?.[1] ?? '';
}

function namespacesOf({ targets }: Request, { subject, alerts, findings }: Report): string[] {
  const asked = targets.length > 0 ? targets : alerts.flatMap((alert) => subjectOf(alert) ?? []);
  const named = asked.map((target) => namespaceOf(target, subject));
  const all = [...named, ...findings.map(({ object }) => object.namespace)];
  return [...new Set(all)].filter((name) => /^[a-z\d-]{1,63}$/.test(name)).slice(0, MAX_NAMESPACES);
}

/**
 * One line for each object around a report's subject, the troubled first: a model cannot ask about what it cannot
 * name. Most of the reads repeat the investigation's, and cost nothing. Empty once the signal aborts.
 */
export async function survey(gate: Gate, request: Request, report: Report, signal: AbortSignal): Promise<Sighting[]> {
  const namespaces = namespacesOf(request, report);
  const wide = namespaces.length === 0 || request.targets.some(({ type }) => type === 'cluster');
  const seen = await unlessAborted(signal, () =>
    Promise.all([
      ...namespaces.flatMap((namespace) => [
        sightingOf(gate, ['Deployment', 'StatefulSet', 'DaemonSet', 'CronJob', 'Service'], namespace),
        sightingOf(gate, ['Pod'], namespace),
      ]),
      ...(wide ? [sightingOf(gate, ['Namespace'], ''), sightingOf(gate, ['Node'], '')] : []),
    ]),
  );
  return gate.redactor.value((seen ?? []).flat());
}
