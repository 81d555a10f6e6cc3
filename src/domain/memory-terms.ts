import type { MemoryEntry } from './memory.ts';
import type { ReportObject } from './report.ts';

const mostWords = 80;

const filler = new Set(
  `a about after again ago all also an and any are as at be because been before being between both but by can cannot
  could did do does each every for from had has have how if in into is it its just last may more most must no nor not
  now of off on once one only onto or other our out over own same should since so some still such than that the their
  them then there these they this those through to too two under until up very was we were what when where which while
  didn couldn doesn isn wasn won don who why will with within without would yet you your second sec ms minute min hour day week time`.split(
    /\s+/,
  ),
);

/** What differs between two occurrences of one fault. */
const noise = [
  /\[redacted[^\]]{0,20}\]/gi,
  /\b\d{4}-\d\d-\d\d[T ][\d:.]{5,20}Z?/g,
  /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi,
  // Kubernetes makes the ends of generated names from these characters.
  /-[bcdfghj-np-tv-xz24-9]{8,10}(?:-[bcdfghj-np-tv-xz24-9]{5})?\b/g,
  /-(?!https)[bcdfghj-np-tv-xz24-9]{5}\b/g,
];

function stem(word: string): string {
  const singular = word.replace(/(?<=..)ies$/, 'y').replace(/(?<=..[^sui])s$/, '');
  const root = singular.replace(/(?<=..)ied$/, 'y').replace(/(?<=.{3})(?:ing|ed)$|(?<=.{4})(?:ion|ure)$/, '');
  return root.replace(/(?<=.{4})(?:er|ment)$|(?<=.{3})e$/, '').replace(/(?<=..)([b-df-hj-np-tv-z])\1$/, '$1');
}

/** `x509`, `s3` and `oauth2` are words. `64Mi`, `v2`, `x12` and `7f3a9c` are not. */
function isWord(token: string): boolean {
  if (token.length < 2 || token.length > 32) return false;
  return !/\d/.test(token) || /^(?!v\d|x\d\d?$)\p{L}+\d{1,3}\p{L}?$/u.test(token);
}

export function isFiller(word: string): boolean {
  return filler.has(word);
}

/** Every word in order, as its stem. Of numbers, only the HTTP statuses that name a fault stay. */
export function stemsOf(text: string): string[] {
  const tokens = noise
    .reduce((rest, pattern) => rest.replace(pattern, ' '), text.slice(0, 4000).normalize('NFKC'))
    .replace(/(?<![\w.:=-])(40[134]|413|429|50[234])s?\b/g, 'http$1')
    .replace(/\b\d[\p{L}\d]*/gu, ' ')
    .replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu, ' ')
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u);
  return tokens.filter(isWord).map((token) => (filler.has(token) ? token : stem(token)));
}

/** The distinct words that say what a text is about, as stems, in order. */
export function wordsOf(text: string): string[] {
  return [...new Set(stemsOf(text))].filter((word) => !filler.has(word)).slice(0, mostWords);
}

export function wordsOfEntry({ title, text, evidence }: Omit<MemoryEntry, 'id'>): string[] {
  return wordsOf(`${title}\n${evidence ?? ''}\n${text}`);
}

/** A term that no word equals. It leaves out the cluster and the kind, which people seldom write down alike. */
export function objectTerm({ namespace, name }: ReportObject, about: 'note' | 'incident'): string {
  return `${about}:${namespace ?? ''}/${name}`.toLowerCase().slice(0, 330);
}

/**
 * Causes with one mechanism and one kind of fix, whatever the service runs. Any other cause either has many reasons,
 * as a crash or an OOM kill has, or is about one named thing, such as a Secret or a tag.
 */
const narrowCauses = new Set(
  `wrong-architecture image-registry-rate-limited slow-start-killed security-context-refused read-only-filesystem
  pod-security-denied service-selector-mismatch service-target-port-wrong listens-on-loopback dns-policy-wrong
  conntrack-exhausted pod-ips-exhausted host-port-taken volume-multi-attach volume-placement-conflict
  storage-class-missing no-default-storage-class reference-grant-missing pdb-blocks-eviction hpa-request-missing
  statefulset-rollout-stuck job-sidecar-running cronjob-blocked cpu-throttled webhook-tls-failed`.split(/\s+/),
);

/** Whether what was learnt of this cause on one service holds for another. */
export function isNarrow(cause: string | null): boolean {
  return cause !== null && narrowCauses.has(cause);
}

/** The cause on a service of this name, and a narrow cause anywhere. */
export function causeTerms(cause: string | null, object: ReportObject | null): string[] {
  return [
    ...(cause && object ? [`cause:${cause}/${object.name}`.toLowerCase().slice(0, 330)] : []),
    ...(isNarrow(cause) ? [`cause:${cause}`] : []),
  ];
}

/** Every entry that can be recalled has it, so its frequency is their number. */
export const anyTerm = '*';

/** What the index finds an entry by. */
export function termsOf(entry: Omit<MemoryEntry, 'id'>): string[] {
  if (entry.standing === 'proposed') return [];
  const { object, cause, origin } = entry;
  return [
    anyTerm,
    ...(object ? [objectTerm(object, origin === 'note' ? 'note' : 'incident')] : []),
    ...causeTerms(cause, object),
    ...new Set([...wordsOfEntry(entry), ...wordsOf(`${object?.name ?? ''} ${entry.alerts.join(' ')}`)]),
  ];
}
