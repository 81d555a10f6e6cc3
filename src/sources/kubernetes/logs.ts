import { builtIn } from '../../domain/kinds.ts';
import type { LogLine } from '../../domain/logs.ts';
import type { ReadContext } from '../../domain/ports.ts';
import type { LogsQuery } from '../../domain/queries.ts';
import { absent, present, type Read, unknown } from '../../domain/reads.ts';
import { count } from '../../domain/text.ts';
import type { Client, Reply } from './client.ts';
import { Failure, quotable } from './failures.ts';
import { LineSplitter } from './lines.ts';
import { logRefusal, parseLogLine } from './log-text.ts';
import { isName, resourcePath, withQuery } from './paths.ts';
import { notRead, type Permission, serverMessage } from './replies.ts';

const MiB = 2 ** 20;
const tailLines = 200_000;
// The API's own `limitBytes` keeps the oldest lines, so the bound on bytes is applied here.
const limits = { lineBytes: 65_536, headBytes: 24 * MiB, tailBytes: 8 * MiB };

export async function streamLogs(
  client: Client,
  query: LogsQuery,
  onLine: (line: LogLine) => void,
  context: ReadContext,
): Promise<Read<{ cut?: string }>> {
  if (!isName(query.namespace) || !isName(query.pod)) return absent;
  const permission: Permission = { verb: 'get', resource: 'pods/log', namespace: query.namespace };
  const path = withQuery(resourcePath(builtIn.Pod, query.namespace, query.pod, 'log'), {
    container: query.container,
    previous: query.previous ? 'true' : '',
    timestamps: 'true',
    tailLines: String(tailLines),
  });
  let lines = 0;
  // A first line with no timestamp may be the kubelet's own word, so it waits to see whether more follows.
  let opening: LogLine | undefined;
  const splitter = new LineSplitter((raw) => {
    const line = parseLogLine(raw);
    if (opening) onLine(opening);
    opening = lines++ === 0 && line.at === undefined ? line : undefined;
    if (!opening) onLine(line);
  }, limits);

  const reply = await client.get({ path, accept: '*/*', stream: (chunk) => splitter.write(chunk) }, context);
  if (reply instanceof Failure) return notRead(reply, permission);
  if (reply.status !== 200) return noLog(reply, permission);
  splitter.end();
  const refusal = opening && logRefusal(opening.text);
  if (refusal) return refusal;
  if (opening) onLine(opening);
  const cut = describeCut(lines, splitter);
  return present(cut ? { cut } : {});
}

function noLog(reply: Reply, permission: Permission): Read<never> {
  // The answer for a pod that has no node yet.
  if (reply.status === 204) return absent;
  const message = serverMessage(reply);
  const refusal = logRefusal(message);
  if (refusal) return refusal;
  // A 404 that names pods/log comes from the kubelet: the pod exists, and its node does not know it.
  const unavailable = reply.status === 400 || (reply.status === 404 && message.includes('pods/log'));
  if (unavailable) return unknown('unavailable', `The log is not available (${quotable(message) || reply.status}).`);
  return notRead(reply, permission);
}

function describeCut(lines: number, { skippedBytes, shortenedLines }: LineSplitter): string {
  const cuts = [
    lines >= tailLines && `only the newest ${count(tailLines, 'line')} were read`,
    skippedBytes > 0 &&
      `${Math.ceil(skippedBytes / MiB)} MiB before the newest ${limits.tailBytes / MiB} MiB were skipped`,
    shortenedLines > 0 && `${count(shortenedLines, 'line')} cut at ${limits.lineBytes / 1024} KiB`,
  ];
  return cuts.filter(Boolean).join('; ');
}
