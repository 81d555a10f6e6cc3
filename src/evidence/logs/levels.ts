import type { LogLevel } from '../../domain/logs.ts';
import { type Fields, fieldsOf, firstField, isStructured } from './fields.ts';

const NAMES: Record<LogLevel, string> = {
  debug: 'trace trce trc debug dbug dbg verbose fine finer finest',
  info: 'info information inf notice note log',
  warn: 'warn warning wrn',
  error: 'error err erro eror severe fail',
  fatal: 'fatal fata ftl critical crit panic dpanic emerg emergency alert',
};
const BY_NAME = new Map(
  Object.entries(NAMES).flatMap(([level, names]) => names.split(' ').map((name) => [name, level as LogLevel] as const)),
);
const BY_LETTER: Record<string, LogLevel> = { D: 'debug', I: 'info', W: 'warn', E: 'error', F: 'fatal' };
const REDIS_MARKS: Record<string, LogLevel> = { '.': 'debug', '-': 'debug', '*': 'info', '#': 'warn' };
const PINO: readonly LogLevel[] = ['debug', 'debug', 'debug', 'info', 'warn', 'error', 'fatal'];
const LEVEL_KEYS = 'level lvl severity levelname level_name loglevel log_level log.level @level @l severitytext s'
  .split(' ')
  .concat('severity_text', 'level.name', 'record.level.name', 'fields.level');

const ANY_NAME = [...BY_NAME.keys()].join('|');
const KLOG = /^([IWEF])\d{4} [\d:.]+ +\d+ [^\s\]]+\] /;
const REDIS = /^\d+:[MSCX] \d\d \w{3} [\d :.]{8,20} ([.*#-]) /;
const MARKED = new RegExp(`(?:^|[\\s[<|(:])(${ANY_NAME})(?=$|[\\s\\]>|):[])`, 'gi');
/** Dates, times, process ids and bracketed thread names: what may stand before a level or a message. */
const PREAMBLE =
  /^(?:[\d\s:.,/+|#-]|(?<=\d)[TZ]|\[[^\]]{0,60}\]|[DIWEF], |(?:UTC|GMT|[AP]M|Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\b)*/;
const TIME = /^\[?(?:\d{4}[-/]\d\d[-/]\d\d|\d\d:\d\d:\d\d|\w{3} +\d+ \d\d:\d\d)/;
const TIMESTAMP =
  /^\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ]|\w{3} +\d+ )?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d| UTC)?/;
/** Closing marks, then the process or thread as PostgreSQL, nginx and Spring Boot print it. */
const AFTER_PREFIX = /^[\]>|):\s]*(?:\[\d+\] |\d+#\d+: (?:\*\d+ )?|\d+ --- .{0,120}? : |-+ (?:: )?|ERROR: )?/;
const PREFIX_LENGTH = 120;

/** The level that a line declares. A level's name in the middle of a sentence declares nothing. */
export function levelOf(text: string, fields: Fields = fieldsOf(text)): LogLevel | undefined {
  const plain = isStructured(text) ? undefined : plainPrefix(text)?.level;
  if (plain) return plain;
  const value = firstField(fields, LEVEL_KEYS);
  if (value === undefined || (!isStructured(text) && !TIME.test(text))) return undefined;
  if (/^[1-6]0$/.test(value)) return PINO[Number(value) / 10];
  return BY_NAME.get(value.toLowerCase()) ?? (value.length === 1 ? BY_LETTER[value] : undefined);
}

/** A plain line without its timestamp and level. */
export function withoutPrefix(text: string): string {
  const end = plainPrefix(text)?.end ?? TIMESTAMP.exec(text)?.[0].length ?? 0;
  const rest = end > 0 ? text.slice(end).replace(AFTER_PREFIX, '') : text;
  return rest.trim() || text.trim();
}

/** The line was written by a logger, so it is no part of the message before it. */
export function startsRecord(text: string): boolean {
  return TIME.test(text) || text.startsWith('{"') || levelOf(text) !== undefined;
}

function plainPrefix(text: string): { level?: LogLevel; end: number } | undefined {
  const klog = KLOG.exec(text);
  if (klog) return { level: BY_LETTER[klog[1] ?? ''], end: klog[0].length };
  const redis = REDIS.exec(text);
  if (redis) return { level: REDIS_MARKS[redis[1] ?? ''], end: redis[0].length };
  const head = text.slice(0, PREFIX_LENGTH);
  for (const match of head.matchAll(MARKED)) {
    const name = match[1] ?? '';
    const end = match.index + match[0].length;
    if (declares(name, head.slice(0, end - name.length), text[end] ?? '')) {
      return { level: BY_NAME.get(name.toLowerCase()), end };
    }
  }
  return undefined;
}

function declares(name: string, before: string, after: string): boolean {
  const rest = before.replace(PREAMBLE, '').trim();
  const words = rest === '' ? 0 : rest.split(/\s+/).filter((word) => /[a-z]/i.test(word)).length;
  if (before.endsWith('[') && after === ']') return words <= 2;
  if (name === name.toUpperCase())
    return words <= (TIME.test(before) ? 2 : 0) || /^\S+(?:: )?$/.test(before) || rest === '';
  return words === 0 && (after === ':' || after === '\t' || (before !== '' && /^(?:info|debug|warn)$/.test(name)));
}
