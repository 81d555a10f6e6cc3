import { z } from 'zod';
import { logsCommand } from '../../diagnose/cite.ts';
import { collect } from '../../diagnose/collect.ts';
import { compact } from '../../diagnose/collections.ts';
import { containerSpecs } from '../../diagnose/graph/containers.ts';
import { controllerOf, ownerOf } from '../../diagnose/graph/owners.ts';
import { isReady } from '../../diagnose/graph/workloads.ts';
import { shellWord } from '../../diagnose/kubectl.ts';
import { World } from '../../diagnose/world.ts';
import type { LogDigest, LogLine, LogMatches } from '../../domain/logs.ts';
import { didYouMean } from '../../domain/near.ts';
import { nameOf, namespaceOf, type Pod } from '../../domain/objects.ts';
import type { LogsQuery } from '../../domain/queries.ts';
import { absent, mapRead, present, type Read, unknown } from '../../domain/reads.ts';
import { count, listOf } from '../../domain/text.ts';
import type { Sighting } from '../../domain/tools.ts';
import type { Gate } from '../../evidence/gate.ts';
import { defineTool, namespaceFor, namespaceName, objectName, plainText, type Seen, type ToolMaker } from './tool.ts';

const MAX_LOGS = 4;
const MAX_TEMPLATES = 25;
const TAIL = 15;

/** The pod of that name, or the pods of the workload of that name: those that are not ready first. */
function podsNamed(world: World, namespace: string, name: string): Read<Pod[]> {
  const one = namespace ? world.get('Pod', namespace, name).value : undefined;
  if (one) return present([one]);
  const all = world.list('Pod', namespace);
  if (all.state !== 'present') return all;
  const pods = all.value.filter((pod) =>
    [nameOf(pod), controllerOf(pod)?.name, ownerOf(world, pod).name].includes(name),
  );
  if (pods.length) return present(pods.toSorted((a, b) => Number(isReady(a)) - Number(isReady(b))));
  const hint = didYouMean(
    name,
    all.value.map((pod) => ownerOf(world, pod).name),
  );
  return unknown(
    'unavailable',
    `No pod has that name or belongs to a workload of that name. ${hint ?? 'List the pods.'}`,
  );
}

function timed({ at, text }: LogLine): string {
  return at ? `${at.replace(/\.\d+Z$/, 'Z')} ${text}` : text;
}

function digestLines({ lines, templates, tail, cut }: LogDigest): string[] {
  const last = tail.slice(-TAIL);
  const grave = ({ level, trace }: (typeof templates)[number]): number =>
    Number(trace || /warn|error|fatal/.test(level ?? ''));
  const earlier = templates.filter(({ first }) => first.line < (last[0]?.line ?? 0));
  const shown = earlier.toSorted((a, b) => grave(b) - grave(a) || a.count - b.count).slice(0, MAX_TEMPLATES);
  return compact([
    `${count(lines, 'line')}${shown.length ? '. The first of each kind:' : ''}`,
    ...earlier
      .filter((each) => shown.includes(each))
      .map(({ first, count }) => `${timed(first)}${count > 1 ? ` (x${count})` : ''}`),
    earlier.length > shown.length && `[${earlier.length - shown.length} more kinds: search]`,
    shown.length > 0 && 'The last lines:',
    ...last.map(timed),
    cut && `[${cut}]`,
  ]);
}

export function matchLines({ lines, count: found, shown, cut }: LogMatches): string[] {
  const part = found > shown.length ? '; the first and the last are' : '';
  return compact([`Matches: ${found} of ${count(lines, 'line')}${part}`, ...shown.map(timed), cut && `[${cut}]`]);
}

async function readLog(gate: Gate, query: LogsQuery, text: string | undefined): Promise<Read<Sighting>> {
  const read = text
    ? mapRead(await gate.read({ ...query, type: 'log-search', text }), matchLines)
    : mapRead(await gate.read(query), digestLines);
  return mapRead(read, (lines) => ({
    source: 'kubernetes',
    query: `${logsCommand(query)}${text ? ` | grep -iF -- ${shellWord(text)}` : ''}`,
    excerpt: `Pod ${query.namespace}/${query.pod}, container ${query.container}. ${lines.join('\n')}`,
  }));
}

async function readLogs(gate: Gate, queries: LogsQuery[], text: string | undefined): Promise<Seen> {
  const reads = await Promise.all(queries.slice(0, MAX_LOGS).map((query) => readLog(gate, query, text)));
  const seen = reads.flatMap(({ value }) => value ?? []);
  const last = seen.at(-1);
  if (!last) return reads.find((read) => read.state === 'unknown') ?? (queries.length > MAX_LOGS ? tooMany : absent);
  const unread = queries.filter((_, index) => (reads[index]?.state ?? 'unknown') === 'unknown');
  if (unread.length)
    last.excerpt += `\n[not read: ${listOf(unread.map(({ pod, container }) => `${pod}/${container}`))}]`;
  return present(seen);
}

const tooMany = unknown(
  'over-budget',
  `The first ${MAX_LOGS} containers have no such log. Name a pod and a container.`,
);

export const logsTool: ToolMaker = (context) =>
  defineTool({
    name: 'logs',
    description:
      'Logs of a pod or workload, summarised. search: plain text, no regex. previous: the run before a restart.',
    shape: {
      name: z.preprocess((name) => (typeof name === 'string' ? name.replace(/^[\w.-]+\//, '') : name), objectName),
      namespace: namespaceName,
      container: objectName.optional(),
      search: plainText.optional(),
      previous: z.boolean().optional(),
    },
    async run({ name, namespace, container, search, previous = false }) {
      const { gate } = context;
      const world = new World(gate.now);
      const pods = await collect(world, gate, () => podsNamed(world, namespaceFor(namespace, context), name));
      if (pods.state !== 'present') return pods;
      const all = pods.value.flatMap((pod) =>
        containerSpecs(pod.spec)
          .toSorted((a, b) => Number(pod.spec?.containers?.includes(b)) - Number(pod.spec?.containers?.includes(a)))
          .map(
            (spec): LogsQuery => ({
              type: 'logs',
              namespace: namespaceOf(pod),
              pod: nameOf(pod),
              container: spec.name ?? '',
              previous,
            }),
          ),
      );
      const queries = all.filter((query) => !container || query.container === container);
      if (queries.length) return readLogs(gate, queries, search);
      return unknown(
        'unavailable',
        `Its containers are ${listOf([...new Set(all.map((query) => query.container))], 10)}.`,
      );
    },
  });
