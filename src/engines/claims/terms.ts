import { builtInKinds, matchKind } from '../../domain/kinds.ts';
import { inDigits, type Quantity, takeQuantities } from './quantities.ts';

/** Something in a claim that evidence can bear out. A `word` is probably a name, but may be plain English. */
export type Term = { type: 'quote' | 'name' | 'word'; text: string } | ({ type: 'number' } & Quantity);

const QUOTE = /"([^"]+)"|“([^”]+)”|`([^`]+)`|(?<![\p{L}\d])['‘](.+?)['’](?![\p{L}\d])/gu;
const TOKEN =
  /\[redacted-\d+\]|[a-z][a-z\d+]*:\/\/[^\s"'<>]*[\w/]|\/?[\p{L}\p{N}_](?:[\p{L}\p{N}_./:@=-]*[\p{L}\p{N}_])?/giu;

/** English that is spelt like an identifier. */
const PROSE = new RegExp(
  `^(?:${[
    'e\\.g|i\\.e|i/o|n/a|and/or|k8s|ipv[46]|[1-5]xx|(?:liveness|readiness|requests?|read)/(?:liveness|readiness|limits?|write)',
    '(?:non|re|un|mis|self)-[a-z]+(?:ed|ing)|non-(?:zero|existent|empty|root|ready)|not-ready',
    '[a-z]+-(?:related|based|specific|wide|level|only|side|running|lived|looping|killed|limited|scoped|bound|facing)',
    'out-of-(?:memory|date|sync)|up-to-date|crash-loops?|back-off|start-up|time-out|timed-out|roll-(?:out|back)',
    'built-in|third-party|in-cluster|one-off|root-cause|rate-limit(?:ing|s)?|image-pull|health-checks?',
  ].join('|')})$`,
  'i',
);

const UNIT = /^[KMGT]iB$/;

const NOUNS =
  'pod|deployment|statefulset|daemonset|replicaset|service|configmap|secret|node|namespace|job|cronjob|ingress|container|pvc|volume|host|database';
const NAMED_AFTER = new RegExp(String.raw`\b(?:${NOUNS}) (?:named |called )?(?=([a-z]+)(?![\w/-]|\.\w)( \w+)?)`, 'gi');
const NAMED_BEFORE = new RegExp(String.raw`\bthe ([a-z]+) (?:${NOUNS})s?\b`, 'gi');
const COMMON = new Set(
  `a an the and or but so as if of in on at to by per for from with without that which whose when while because since after
  before than then it its this these is are was were be been has have had does do did can cannot could will would may
  might must should not no now never still also only just itself again up down out all both each every other same new
  old first last main init sidecar app application one keeps fails runs uses needs shows says reports logs log exits
  crashes restarts restart returns answers gets lacks selects serves refers references requires requests mounts points
  listens depends starts stays remains exists contains holds sets tries expects indicates appears seems hit hits ran
  became becomes lost name names named called status state spec template image port ports selector label labels events
  limit limits memory cpu disk pressure account key keys connection connections error errors failure failures level
  ready healthy unhealthy endpoints configuration config affinity claim mount current previous only target upstream
  backend kubernetes isn doesn hasn wasn won didn`.split(/\s+/),
);

function isIdentifier(token: string): boolean {
  return /[\d_./:@=-]/.test(token) && !PROSE.test(token);
}

/** `OOMKilled`, `restartCount` and `PGHOST`, but neither a kind nor a short acronym. */
function isCoined(token: string): boolean {
  return /^[A-Z]{6,}$|[a-z][A-Z]|[A-Z]{2}[a-z]{2}/.test(token) && !matchKind(token, builtInKinds);
}

function plainNames(text: string): string[] {
  const inflected = /(?:ed|ing|ly)$/;
  const after = [...text.matchAll(NAMED_AFTER)].flatMap(([, word = '', next = '']) =>
    !inflected.test(word) || /^ (?:is|has|was)$/.test(next) ? [word] : [],
  );
  const before = [...text.matchAll(NAMED_BEFORE)].flatMap(([, word = '']) =>
    /(?:ed|(?:fail|runn|crash|pend|miss|start)ing)$/.test(word) ? [] : [word],
  );
  return [...after, ...before].filter((word) => !COMMON.has(word.toLowerCase()) && !matchKind(word, builtInKinds));
}

export function termsOf(claim: string): Term[] {
  const terms: Term[] = [];
  const unquoted = claim.normalize('NFKC').replace(QUOTE, (_, ...groups: unknown[]) => {
    const quote = String(groups.slice(0, 4).find(Boolean));
    for (const part of quote.split(/\.{3}/)) {
      const text = part.trim().replace(/[.,;:]$/, '');
      if (/[\p{L}\d]/u.test(text))
        terms.push({ type: /\s/.test(text) || !isIdentifier(text) ? 'quote' : 'name', text });
    }
    return ' , ';
  });
  // What holds a number and more, such as `db:5432`, `0/3` or `/v1/7`, must stand whole.
  const loose = inDigits(unquoted.replace(/[\u2010\u2011]/g, '-')).replace(TOKEN, (token) => {
    if (/^[\d.]+(?:-?[a-z]+)?$/i.test(token) && takeQuantities(token).rest.trim() === '') return token;
    if (UNIT.test(token)) return token;
    if (isIdentifier(token)) terms.push({ type: 'name', text: token });
    else if (isCoined(token)) terms.push({ type: 'word', text: token });
    else return token;
    return ',';
  });
  return [
    ...terms,
    ...takeQuantities(loose).quantities.map((quantity): Term => ({ type: 'number', ...quantity })),
    ...plainNames(loose).map((text): Term => ({ type: 'word', text })),
  ];
}
