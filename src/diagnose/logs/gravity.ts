import type { LogTemplate } from '../../domain/logs.ts';
import { failureIn } from '../../evidence/logs/trouble.ts';
import { headline, isTrouble } from './telling.ts';

/**
 * How much a kind of entry means in a program that goes on running.
 * - `handled`: healthy programs say it too, so only a sudden flood of it matters.
 * - `plain`: it matters when it is new or frequent.
 * - `blocking`: it does not pass by itself, so it matters whenever it repeats.
 * - `grave`: once is enough.
 */
export type Gravity = 'handled' | 'plain' | 'blocking' | 'grave';

function anyOf(...patterns: string[]): RegExp {
  return new RegExp(patterns.join('|'), 'i');
}

/** What servers, controllers and their libraries say in the ordinary course of things. */
const CHATTER = anyOf(
  'deprecat|will be removed in|no files matching import glob|\\. HINFO: ',
  'the object has been modified|operation cannot be fulfilled|too old resource version|required revision has been compacted',
  'watch (?:of .* )?(?:ended|closed|chan)|client-side throttling|failed to acquire lease|lock is held by|attempting to acquire',
  'tls handshake error from|ssl_do_handshake|open\\(\\) "[^"]*" failed \\(2:|is not found \\(2:|directory index of|access forbidden by rule',
  'buffered to a temporary file|favicon|wp-(?:login|admin)|phpmyadmin|/\\.(?:env|git)\\b',
  'database system is (?:starting|shutting)|due to administrator command|incomplete startup packet|overcommit|transparent huge',
  'connection to client lost|due to idle-(?:session|in-transaction) timeout|could not (?:send|receive) data (?:to|from) client',
  'use of closed network connection|server closed$|could not reliably determine',
);
/** A database's record of its client's mistake. The client's own log tells the story. */
const CLIENTS_MISTAKE =
  /^\S+ \S+ \w+ \[\d+\] (?:\S+ )?(?:ERROR|FATAL|DETAIL|STATEMENT): {2}(?:.*(?:authentication failed|does not exist|violates|syntax error|permission denied for))/;
const CALLERS_FAULT = anyOf(
  'client (?:\\w+ )?(?:error|closed|disconnected|aborted|went away|cancel|timed out)|(?:by|from|to) (?:the )?client|ClientAbort|broken ?pipe|context cancell?ed',
  'validation|invalid (?:\\w+ )?(?:input|request|email|password|credentials for|coupon|promo|json|payload|parameter|token|address)|bad request|malformed',
  'declined|insufficient funds|out of stock|login (?:attempt )?failed|failed (?:login|password)|wrong password|(?:session|token|jwt) (?:has |is )?expired',
  '(?:user|item|product|order|record|key|page|route|resource|session)\\b.{0,40} not found|cache miss|already exists|duplicate|\\b40[049]\\b(?![.:]\\d| ?ms)',
);
/** Losing these costs insight, not work. */
const TELEMETRY =
  /\b(?:telemetry|otlp|otel|statsd|jaeger|zipkin|sentry|analytics|(?:export|push|send|flush|upload)\w* (?:\w+ )?(?:metrics|traces|spans)|(?:metrics?|traces?|spans?) (?:export|push)\w*|check\w* for updates?|update check)\b/i;
const GRAVE = anyOf(
  'corrupt|checksum (?:mismatch|fail)|data loss|\\blost \\d|no space left|disk (?:is )?full|ENOSPC|read-only file system|input/output error',
  'out ?of ?memory|cannot allocate|segmentation fault|split.brain|out of balance|inconsisten|unrecoverable|irrecoverable',
  '(?:thread|worker|consumer|scheduler|loop|listener|writer)\\b.{0,40}\\b(?:died|crashed|terminated unexpectedly|exited unexpectedly)|exception in thread',
  'will not (?:be )?(?:retr|restart)|no longer (?:be )?\\w+ing|permanently',
);
const BLOCKING = anyOf(
  'refused|ECONNREFUSED|no route to host|unreachable|no such host|bad address|name or service not known|name resolution|nxdomain|ENOTFOUND|EAI_AGAIN|unknown ?host|could(?: not|n.t) resolve',
  "(?:can(?:not|'t)|could(?: not|n't)|unable to|failed to) (?:connect|reach)|download timed out|connect\\w* time(?:d )?out|dial tcp",
  'permission denied|EACCES|access ?denied|forbidden|authentication failed|NOAUTH|WRONGPASS|invalid (?:api.?key|credentials)|x509|certificate',
  'too many (?:open files|connections|clients)|EMFILE|pool (?:is )?exhausted|(?:relation|column|table|database|bucket|topic)\\b.{0,60} does not exist|no such (?:table|column|bucket)',
);
const PASSING =
  /\b(?:retry|retries|retrying|attempt|reconnect\w*|temporar\w+|transient|timeout|timed out|reset|EOF|deadlock|try again|handled|recovered|fall(?:ing )?back)\b/i;

/** Undefined for entries that never mean trouble. */
export function gravityOf(template: LogTemplate): Gravity | undefined {
  const { level, last } = template;
  const trouble = isTrouble(template);
  if (!trouble && level !== 'warn') return undefined;
  const said = `${headline(last)}\n${template.trace ? last.text.split('\n', 1)[0] : last.text.slice(0, 600)}`;
  if (CHATTER.test(said) || CLIENTS_MISTAKE.test(last.text)) return undefined;
  if (!trouble) return 'handled';
  if (level === 'fatal' || (GRAVE.test(said) && level !== 'info' && !PASSING.test(said))) return 'grave';
  // A server that refuses a login warns of it; a client that is refused has an error.
  if (TELEMETRY.test(said) || (level === 'warn' && /(?:invalid|wrong|bad|incorrect) password/i.test(said)))
    return 'handled';
  const { words, specific } = failureIn(last.text) ?? {};
  if (BLOCKING.test(said) || GRAVE.test(said) || words === 'waiting') return 'blocking';
  // A program that only warns of input it turns down is doing its job.
  if (level === 'warn' && !specific && /^(?:rejected|invalid|unsupported|missing|denied|malformed)$/.test(words ?? ''))
    return 'handled';
  return CALLERS_FAULT.test(headline(last)) && words !== '5xx' ? 'handled' : 'plain';
}

/** The text speaks of something that may well work the next time. */
export function mayPass(text: string): boolean {
  return PASSING.test(text) || /refused|unreachable|unavailable|waiting|not (?:yet )?ready|\b5\d\d\b/i.test(text);
}

const ROOTS: Record<string, RegExp> = {
  disk: /no space left|disk (?:is )?full|ENOSPC|read-only file system/i,
  permission: /permission denied|EACCES/i,
  certificate: /x509|certificate/i,
  login: /authentication failed|access ?denied|unauthori[sz]ed|forbidden|invalid (?:api.?key|credentials)/i,
  schema: /does not exist|no such (?:table|column)/i,
  name: /no such host|bad address|not known|nxdomain|ENOTFOUND/i,
  connection: /refused|no route to host/i,
};

/** Names the trouble if no other trouble of the program could have led to it, as one could to a timeout or a 500. */
export function rootOf(text: string): string | undefined {
  const root = Object.keys(ROOTS).find((name) => ROOTS[name]?.test(text));
  if (root !== 'connection') return root;
  return `${root} ${/[a-z][\w.-]*:(\d{2,5})\b|\.\d+:(\d{2,5})\b/i.exec(text)?.slice(1).join('') ?? ''}`.trim();
}
