import type { LogLevel } from '../../domain/logs.ts';
import { errorField, type Fields, fieldsOf, firstField, isStructured, messageField } from './fields.ts';
import { withoutPrefix } from './levels.ts';

/** The words with which a line reports a failure. */
interface Failure {
  words: string;
  /** They name a cause (`connection refused`), not just that something failed. */
  specific: boolean;
}

const CAUSES = [
  'connection (?:refused|reset|timed out)|no route to host|(?:network|host) is unreachable|broken pipe',
  'no such (?:file|host|table|column|device|bucket|key)|name or service not known|bad address|nxdomain',
  'name resolution|unknown host|i/o timeout|timed out|deadline exceeded|(?:address|already) in use',
  'permission denied|access denied|not permitted|read-only file system|forbidden|unauthori[sz]ed|not authori[sz]ed',
  'authentication failed|no space left|quota exceeded|too many (?:open files|connections|clients)',
  'out of memory|cannot allocate|segmentation fault|core dumped|illegal instruction|exec format error|deadlock',
  'not found|does not exist|no module named|cannot find|not (?:set|defined|configured|specified|provided)|is unset',
  'unbound variable|(?:is|are) (?:required|missing|empty|undefined|invalid)|must (?:be (?:set|provided|specified|defined)|specify)',
  'missing (?:required|env\\w*|config\\w*|key|value|setting)|syntax error|did not find expected|unexpected (?:token|end|eof|character)',
  '(?:unknown|unrecognized|invalid|illegal) (?:flag|option|argument|command|directive|field|value|config\\w*)s?',
  'must be [^,;]{1,40}[,;] (?:got|but|not)|^no \\w+(?: \\w+)? (?:configured|specified|provided)',
  'x509|(?:has|is|certificate|token) expired|pool (?:is )?exhausted|corrupt(?:ed|ion)?',
  'checksum mismatch|(?:disk|queue|buffer) (?:is )?full|circuit(?: ?breaker)?(?: \\w+){0,3} open(?:ed)?|too many requests',
];
const CAUSE = new RegExp(`\\b(?:${CAUSES.join('|')})\\b`, 'i');
const ERRNO =
  /\bE(?:CONN[A-Z]+|NOENT|ACCES|PERM|ADDRINUSE|NOTFOUND|TIMEDOUT|NOSPC|ROFS|MFILE|NOMEM|AI_AGAIN|HOSTUNREACH)\b/;
const EXCEPTION = /(?<![\w+-])[A-Z]\w{0,60}(?:Error|Exception)(?::|$)/;
const FAILURE =
  /\b(?:error|fatal|panic|exception|failed|failure|failing|cannot|can't|could not|couldn't|unable to|refus(?:ed|ing)|denied|rejected|invalid|malformed|unsupported|missing|unreachable|unavailable|timeout|abort(?:ed|ing)|crashed|killed|giving up|exhausted|exceeded|died|dropping|throttled|rate.limited|bad gateway)\b/i;

/** Places where a failure's word reports none: a path, a flag, a field's name, a count of zero, a setting. */
const MENTIONS = [
  '(?<![\\w/])/[\\w./?=&%-]+',
  '(?<![\\w-])--[\\w-]+',
  '(?<![\\w.-])[\\w.-]+(?==|":)',
  '\\b(?:0|no|zero|without|on) (?:\\w+ )?(?:error|failure|failed|exception|timeout|missing|invalid|rejected)\\b',
  '\\b(?:error|failure|failed|missing|invalid|rejected|denied): ?(?:0|null|nil|<nil>|none|false)(?![\\w.:/-])',
  '\\blevel(?::| is| set to)? \\w+',
  '\\btimeout(?::| is| of| set to)? \\d',
  '\\b(?:error|exception|failure|panic)[ .-](?:handl|rate|budget|page|log|report|track|count|threshold|recover|html)\\w*',
];
const MENTION = new RegExp(MENTIONS.join('|'), 'gi');
const COPED =
  /\b(?:using (?:the )?default|defaulting to|falling back|skipp(?:ing|ed)|ignor(?:ing|ed)|optional|creating (?:it|one))/i;
const REQUEST =
  /\b(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS) \S+(?: HTTP\/[\d.]+)?"? (?:-> |- |status[=:] ?)?([1-5]\d\d)\b(?! ?ms)/;
const ANSWER = /\b(?:HTTP(?:\/[\d.]+)?|status(?: code)?:?|returned|responded(?: with)?|answered) (5\d\d)\b(?! ?[a-z])/;
/** Gin's access log. */
const COLUMN = /\| ([1-5]\d\d) \| +[\d.]+[nµm]?s \|/;
/** The gRPC codes that stand for a 5xx. */
const GRPC_FAILURE = /\bgrpc[._](?:code|status)"?[=:] ?"?(?:Unavailable|Internal|Unknown|DeadlineExceeded|DataLoss)\b/i;
const STATUS_KEYS = ['status', 'status_code', 'statuscode', 'res.statuscode', 'http.status_code', 'http_status'];
/** The help text that a program prints after a wrong flag. */
const USAGE = /^(?:\s+--?[a-z]|Usage\b.*:$| +\t)/m;
const BLUNT = /^(?:\S+(?::| -) )?(?:failed to|cannot|could not|unable to|error:) /i;
/** A wait for something that should be there, as opposed to a wait for work or for an order. */
const WAITING =
  /^(?:\S+: )?(?:still )?waiting (?:for|on) (?!.*\b(?:connections?|requests?|messages?|jobs?|tasks?|work|events?|input|changes?|signals?|clients?|next|new|more|caches?|leader\w*|lease|traffic|orders?|items?|files?|data|\d+ ?m?s\w*)(?![\w:-]))\S|\bnot (?:yet )?(?:ready|reachable|available|responding)\b/i;
const FAILED_COUNT = /(?<![\w.-])(?:failed|failures|errors)"?(?:=|: ?)[1-9]/i;
/** The heap before and after a full collection. One that frees almost nothing means that the heap is full. */
const FULL_GC = /\b(?:Pause Full|Full GC)\b(?! \(System\.gc)[^\n]{0,60}?(\d+)[KMG]->(\d+)[KMG]/;
const READ_LENGTH = 1000;

/** The HTTP status that a line reports. */
export function statusIn(text: string, fields: Fields = fieldsOf(text)): string | undefined {
  const said =
    REQUEST.exec(text)?.[1] ?? firstField(fields, STATUS_KEYS) ?? (COLUMN.exec(text) ?? ANSWER.exec(text))?.[1];
  return said ?? (GRPC_FAILURE.test(text) ? '500' : undefined);
}

/** What a line says went wrong, whatever its level. */
export function failureIn(text: string, fields: Fields = fieldsOf(text)): Failure | undefined {
  const error = errorField(fields);
  const status = statusIn(text, fields) ?? '';
  if (!error && /^[1-4]\d\d$/.test(status) && !/\b(?:failed|error:|cannot|could not|unable to)\s/i.test(text))
    return undefined;
  const message = (isStructured(text) ? messageField(fields) : undefined) ?? withoutPrefix(text);
  const said = `${message.slice(0, READ_LENGTH)} ${error?.slice(0, READ_LENGTH) ?? ''}`.replace(MENTION, ' ').trim();
  const cause = CAUSE.exec(said) ?? ERRNO.exec(said) ?? EXCEPTION.exec(said);
  if (cause) return { words: cause[0].toLowerCase(), specific: true };
  const words = /^5\d\d$/.test(status) ? '5xx' : (FAILURE.exec(said)?.[0].toLowerCase() ?? (error && 'error'));
  if (words) return { words, specific: false };
  const [, before, after] = FULL_GC.exec(text) ?? [];
  if (Number(after) > 0.9 * Number(before)) return { words: 'futile collection', specific: true };
  if (WAITING.test(said)) return { words: 'waiting', specific: false };
  return FAILED_COUNT.test(text) ? { words: 'failed count', specific: false } : undefined;
}

/** Weighs a line's level against its words: the lower the level, the plainer the words must be. */
export function reportsTrouble(text: string, level: LogLevel | undefined, failure: Failure | undefined): boolean {
  if (level === 'error' || level === 'fatal') return true;
  if (!failure || level === 'debug' || COPED.test(text)) return false;
  if (level !== 'info') return !USAGE.test(text);
  if (BLUNT.test(messageField(fieldsOf(text)) ?? withoutPrefix(text))) return true;
  return (
    ['5xx', 'waiting'].includes(failure.words) || (failure.specific && !/^not |^is |^does not/.test(failure.words))
  );
}
