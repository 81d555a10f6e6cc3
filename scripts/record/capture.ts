import { builtInKinds, type Kind } from '../../src/domain/kinds.ts';
import { nameOf, namespaceOf, type Pod } from '../../src/domain/objects.ts';
import type { ClusterSource } from '../../src/domain/ports.ts';
import type { LogsQuery } from '../../src/domain/queries.ts';
import type { RecordedRead, Recording } from '../../src/domain/recording.ts';
import type { Request } from '../../src/domain/request.ts';
import { Gate } from '../../src/evidence/gate.ts';
import { investigateThrough } from '../../src/incidents/investigate.ts';
import type { Scenario } from '../../src/incidents/scenarios/schema.ts';
import { containersOf, unmetered } from './wait.ts';

async function customKinds(cluster: ClusterSource, served: Kind[]): Promise<Kind[]> {
  const query = {
    type: 'list',
    group: 'apiextensions.k8s.io',
    kind: 'CustomResourceDefinition',
    namespace: '',
  } as const;
  const { value: names = [] } = await cluster.list(query, nameOf, unmetered());
  return served.filter(({ plural, group }) => names.includes(`${plural}.${group}`));
}

function logsOf(pod: Pod): LogsQuery[] {
  return containersOf(pod).flatMap(({ name: container = '' }) =>
    [false, true].map((previous) => ({
      type: 'logs',
      namespace: namespaceOf(pod),
      pod: nameOf(pod),
      container,
      previous,
    })),
  );
}

/** Drops reads that a whole list of their kind answers: they would add bytes and a second moment in time. */
function withoutCovered(reads: RecordedRead[]): RecordedRead[] {
  const isWhole = ({ query }: RecordedRead): boolean =>
    query.type === 'list' && !query.namespace && !query.labels && !query.fields;
  const kindOf = ({ query }: RecordedRead): string => ('kind' in query ? `${query.group}/${query.kind}` : '');
  const whole = new Set(reads.filter(isWhole).map(kindOf));
  return reads.filter((read) => isWhole(read) || !whole.has(kindOf(read)));
}

/** Records all that is visible, not only what today's analyzers ask for, so that new ones need no new recording. */
export async function capture(cluster: ClusterSource, scenario: Scenario, request: Request): Promise<Recording> {
  const gate = new Gate({ cluster, record: true });
  const served = await gate.read({ type: 'kinds' });
  const kinds = [...builtInKinds, ...(await customKinds(cluster, served.value ?? []))];
  const logged = [...scenario.namespace, ...scenario.include, ...(scenario.exclusive ? ['kube-system'] : [])];

  async function readLogs(): Promise<void> {
    const { value = [] } = await gate.read({ type: 'list', group: '', kind: 'Pod', namespace: '' });
    const pods = value.filter((pod) => logged.includes(namespaceOf(pod))) as Pod[];
    await Promise.all(pods.flatMap(logsOf).map((query) => gate.read(query)));
  }

  await Promise.all([
    readLogs(),
    ...kinds.map(({ group, kind }) => gate.read({ type: 'list', group, kind, namespace: '' })),
  ]);
  // A failing investigation must not cost the recording. The replay that scores it meets the same error.
  await investigateThrough(gate, request).catch(() => undefined);
  const recording = gate.recording(request);
  for (const { read } of recording.reads) {
    if (read.state === 'unknown' && ['failed', 'over-budget'].includes(read.obstacle)) throw new Error(read.reason);
  }
  return { ...recording, reads: withoutCovered(recording.reads) };
}
