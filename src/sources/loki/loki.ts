import { z } from 'zod';
import type { HttpService } from '../../domain/http.ts';
import type { ReadContext, SignalSource } from '../../domain/ports.ts';
import { absent, mapRead, present, type Read, unknown } from '../../domain/reads.ts';
import type { SignalQuery, StreamLine } from '../../domain/signals.ts';
import { count } from '../../domain/text.ts';
import { complaintOf, JsonApi } from '../json-api.ts';

const PAGE = 5000;
const MAX_PAGES = 4;
const MAX_SECONDS = 720 * 3600;
const NS_PER_MS = 1_000_000n;

type Question = Extract<SignalQuery, { type: 'archived-logs' }>;

interface Entry {
  ns: bigint;
  text: string;
  stream: string;
}

/** Newest first. An entry may carry metadata as a third item. */
const streams = z
  .object({
    data: z.object({
      resultType: z.literal('streams'),
      result: z.array(
        z.object({
          stream: z.record(z.string(), z.string()).default({}),
          values: z.array(z.tuple([z.string().regex(/^\d{1,19}$/), z.string()], z.unknown())),
        }),
      ),
    }),
  })
  .transform(({ data }) =>
    data.result
      .flatMap(({ stream: labels, values }) => {
        const stream = nameOfStream(labels);
        return values.map(([ns, text]): Entry => ({ ns: BigInt(ns), text, stream }));
      })
      .sort((a, b) => Number(b.ns - a.ns)),
  );

export function lokiSignals(service: HttpService): SignalSource {
  const api = new JsonApi('Loki', service);
  return (query, now, context) => {
    if (query.type === 'logql') return readLog(api, query, now, context);
    if (query.type !== 'archived-logs') return undefined;
    return readLog(api, { selector: selectorOf(query), seconds: query.seconds }, now, context).then((read) =>
      mapRead(read, (log) => ({ ...log, lines: log.lines.map(({ at, text }) => ({ at, text })) })),
    );
  };
}

/** Loki splits one log into several streams by level, and a secret may span them. */
function nameOfStream({ level, detected_level, ...labels }: Record<string, string>): string {
  return labels.pod ? [labels.pod, labels.container].filter(Boolean).join('/') : JSON.stringify(labels);
}

function selectorOf({ namespace, pod, prefix, container }: Question): string {
  const pods = prefix
    ? `=~${JSON.stringify(`${pod.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}.*`)}`
    : `=${JSON.stringify(pod)}`;
  return `{namespace=${JSON.stringify(namespace)}, pod${pods}${container ? `, container=${JSON.stringify(container)}` : ''}}`;
}

/** Loki has no cursor, and its `end` is exclusive: each page ends just after the oldest time of the one before. */
async function readLog(
  api: JsonApi,
  question: { selector: string; seconds: number },
  now: number,
  context: ReadContext,
): Promise<Read<{ lines: StreamLine[]; cut?: string }>> {
  const start = BigInt(Math.round(now - Math.min(question.seconds, MAX_SECONDS) * 1000)) * NS_PER_MS;
  const fixed = { query: question.selector, start: String(start), direction: 'backward' };
  let end = BigInt(Math.round(now) + 1) * NS_PER_MS;
  let entries: Entry[] = [];
  let limit = PAGE;
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    const page = await readPage(api, { ...fixed, end: String(end) }, limit, context);
    if (page.state !== 'present') {
      if (entries.length === 0) return page;
      break;
    }
    limit = page.value.limit;
    entries = [...entries.filter(({ ns }) => ns >= end), ...page.value.entries];
    const oldest = page.value.entries[limit - 1];
    if (!oldest) return entries.length ? present({ lines: linesOf(entries) }) : absent;
    if (oldest.ns + 1n === end) break;
    end = oldest.ns + 1n;
  }
  return present({
    lines: linesOf(entries),
    cut: `only the last ${count(entries.length, 'line')} were read from Loki`,
  });
}

/** A tenant's limit may be below Loki's default. The refusal names it. */
async function readPage(
  api: JsonApi,
  parameters: Record<string, string>,
  limit: number,
  context: ReadContext,
): Promise<Read<{ entries: Entry[]; limit: number }>> {
  const reply = await api.get('/loki/api/v1/query_range', { ...parameters, limit: String(limit) }, context);
  if (reply.state !== 'present') return reply;
  if (reply.value.status !== 400) return mapRead(api.parse(reply.value, streams), (entries) => ({ entries, limit }));
  const complaint = complaintOf(reply.value);
  const allowed = Number(/max.entries.limit.*> (\d+)\)/.exec(complaint)?.[1]);
  if (allowed > 0 && allowed < limit && limit === PAGE) return readPage(api, parameters, allowed, context);
  return unknown('unavailable', `Loki rejected a query: ${complaint}`);
}

/** Oldest first. A shipper may have joined the lines of a stack trace into one entry. */
function linesOf(entries: Entry[]): StreamLine[] {
  return entries.toReversed().flatMap(({ ns, text, stream }) => {
    const at = new Date(Number(ns / NS_PER_MS)).toISOString();
    return text
      .replace(/\r?\n$/, '')
      .split(/\r?\n/)
      .map((line) => ({ at, text: line, stream }));
  });
}
