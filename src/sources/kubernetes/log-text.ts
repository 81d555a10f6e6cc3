import type { LogLine } from '../../domain/logs.ts';
import { absent, type Read, unknown } from '../../domain/reads.ts';
import { clip } from '../../domain/text.ts';

const stamp = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:\d\d)(?= |$)/;

/** Splits off the time that `timestamps=true` puts before a line. The kubelet writes it in its own zone; `at` is UTC. */
export function parseLogLine(raw: string): LogLine {
  const line = raw.endsWith('\r') ? raw.slice(0, -1) : raw;
  const at = stamp.exec(line)?.[0];
  if (at === undefined) return { text: line };
  const text = line.slice(at.length + 1);
  if (at.endsWith('Z')) return { at, text };
  const time = Date.parse(at);
  if (Number.isNaN(time)) return { text: line };
  return { at: `${new Date(time).toISOString().slice(0, 19)}${at.slice(19, -6)}Z`, text };
}

/** How kubectl and `cluster-info dump` introduce the server's message. */
const preamble = /^(?:Request log error: |Error from server(?: \(\w+\))?: )/;

const neverRan = [
  /^previous terminated container "[^"]*" in pod "[^"]*" not found/,
  /^container "[^"]*" in pod "[^"]*" is waiting to start/,
  /^container \S+ is not valid for pod /,
  /^pod \S+ does not have a host assigned/,
  /^pods "[^"]*" not found/,
];

const lost = [
  /^unable to retrieve container logs for \S*$/,
  /^container "[^"]*" in pod "[^"]*" is (?:terminated|not available)/,
  /^failed to (?:try resolving symlinks in path|open log file|get container status) "/,
];

/**
 * Recognises what the kubelet or the API server says in place of a log, given the whole text: `absent` when there is
 * no such run, `unavailable` when its log is gone. Anything else, a real log included, yields undefined.
 */
export function logRefusal(text: string): Read<never> | undefined {
  const whole = text.trim();
  if (whole.includes('\n')) return undefined;
  const message = whole.replace(preamble, '');
  if (neverRan.some((pattern) => pattern.test(message))) return absent;
  if (lost.some((pattern) => pattern.test(message))) {
    return unknown('unavailable', `The node no longer has this log (${clip(message, 160)}).`);
  }
  if (!whole.startsWith('Request log error: ')) return undefined;
  return unknown('unavailable', `The log could not be read when the dump was made (${clip(message, 160)}).`);
}
