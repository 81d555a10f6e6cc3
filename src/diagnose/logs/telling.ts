import type { LogDigest, LogEntry, LogTemplate } from '../../domain/logs.ts';
import { clip } from '../../domain/text.ts';
import { errorField, fieldsOf, isStructured, messageField } from '../../evidence/logs/fields.ts';
import { withoutPrefix } from '../../evidence/logs/levels.ts';
import { WILDCARD } from '../../evidence/logs/shape.ts';
import { rootCause } from '../../evidence/logs/traces.ts';
import { failureIn, reportsTrouble } from '../../evidence/logs/trouble.ts';

const MAX_ENTRIES = 3;
const LEVEL_WEIGHT = { fatal: 6, error: 4, warn: 1, info: 0, debug: 0 };
/** What a program says on its way out, whatever sent it there, and a logger's prefix with no message. */
const CHATTER =
  /^(?:npm (?:ERR!|error) (?!missing|enoent)|make(?:\[\d+\])?: \*\*\*)| :$|\b(?:context cancell?ed|server closed|use of closed network connection|sigterm|due to administrator command|ELIFECYCLE)\b/i;
/** A message made of these words alone says that something failed, but not what. */
const GENERIC_WORDS = new Set(
  `a an the to of in on with due during while and is has was be will now see above below for details logs log
   app application server service process program worker main command container child boot run running start startup
   starting up init initialize initialization error errors fatal critical unrecoverable unexpected occurred failed
   failure fail cannot could not unable continue exit exits exited exiting code status non zero shutdown shutting shut
   down stop stopping stopped terminating terminated abort aborted aborting giving bye goodbye crashed pid root`.split(
    /\s+/,
  ),
);

/**
 * The few entries that best explain why a run ended or is failing, the most telling first. None when nothing looks
 * wrong. What the `baseline`, a healthy sibling's log, says too explains nothing.
 */
export function tellingEntries(digest: LogDigest, options: { baseline?: LogDigest } = {}): LogEntry[] {
  const usual = options.baseline?.templates ?? [];
  const suspects = digest.templates.filter(
    (template) => isTrouble(template) && !usual.some((other) => isSameTemplate(template, other)),
  );
  const causes = suspects.filter((template) => !CHATTER.test(headline(template.last)) || template.trace);
  const ranked = (causes.length > 0 ? causes : suspects)
    .map((template) => ({ entry: template.last, weight: weightOf(template, digest) }))
    .sort((a, b) => b.weight - a.weight || b.entry.line - a.entry.line)
    .map(({ entry }) => ({ entry, title: headline(entry) }));
  return ranked
    .filter(({ title }, n) => ranked.findIndex((other) => other.title === title) === n)
    .slice(0, MAX_ENTRIES)
    .map(({ entry }) => entry);
}

/** The entries report a failure, as opposed to mentioning one. */
export function isTrouble({ trace, level, last }: LogTemplate): boolean {
  if (trace) return level !== 'debug';
  return reportsTrouble(last.text, level, failureIn(last.text));
}

/** What an entry says, as one line for a title. */
export function headline({ text }: LogEntry): string {
  if (text.includes('\n')) return clip(withoutPrefix(gist(text)));
  // Structured klog is logfmt whose message has no key.
  const plain = isStructured(text) ? text : withoutPrefix(text).replace(/^(?="[^"]*" \w+=)/, 'msg=');
  if (!isStructured(plain)) return clip(plain);
  const fields = fieldsOf(plain);
  const message = messageField(fields);
  const error = errorField(fields);
  if (!message || !error) return clip(gist(message ?? error ?? plain));
  const [said, cause] = [clip(gist(message)), clip(gist(error))];
  if (cause.includes(said)) return cause;
  return said.includes(cause) ? said : clip(`${clip(said, 100).replace(/[.:]$/, '')}: ${cause}`);
}

function gist(text: string): string {
  if (!text.includes('\n')) return text;
  const root = rootCause(text);
  return /^\w{4}: \S+\[\d+\]$/.test(root) ? (text.split('\n')[1] ?? root) : root;
}

function weightOf(template: LogTemplate, digest: LogDigest): number {
  const { level, trace, last } = template;
  const title = headline(last);
  const gravity = level ? LEVEL_WEIGHT[level] + Number(trace ?? false) : trace ? 6 : 3;
  const precision = isGeneric(title) ? -8 : failureIn(title)?.specific ? 2 : 0;
  return gravity + precision + closeness(last, digest) - (isHabitual(template) ? 5 : 0);
}

function isGeneric(title: string): boolean {
  return (title.toLowerCase().match(/\p{L}+/gu) ?? []).every((word) => GENERIC_WORDS.has(word));
}

/** How near the end of the log an entry stands. A program that went on for long after it survived it. */
function closeness(entry: LogEntry, { tail, lines }: LogDigest): number {
  const after = tail.filter(({ line }) => line > entry.line).length;
  if (after === tail.length) return lines - entry.line <= 200 ? 1 : 0;
  const silence = Date.parse(tail.at(-1)?.at ?? '') - Date.parse(entry.at ?? '');
  if (silence > 60_000) return 1;
  return after === 0 ? 5 : after <= 5 ? 4 : 3;
}

/** It is said all through the log, so the program lives with it. */
function isHabitual({ count, spread = [] }: LogTemplate): boolean {
  return count >= 10 && spread.filter(Boolean).length > spread.length / 2;
}

export function isSameTemplate(a: LogTemplate, b: LogTemplate): boolean {
  if (a.level !== b.level || a.trace !== b.trace) return false;
  if (a.pattern === b.pattern) return true;
  // One log may have shown enough different words in a place to mask it, and the other not.
  const [ours = [], theirs = []] = [a, b].map(({ pattern }) => pattern.match(/<\*>|[\w.-]+|\S/g) ?? []);
  return (
    ours.length === theirs.length &&
    ours.every((word, n) => word === theirs[n] || word === WILDCARD || theirs[n] === WILDCARD) &&
    failureIn(a.last.text)?.words === failureIn(b.last.text)?.words
  );
}
