import { advisoryIds, plain } from './markup.ts';

export interface Remark {
  topic: 'security' | 'breaking';
  text: string;
  /** Of advisories, such as CVEs. */
  ids: string[];
}

interface Heading {
  level: number;
  topics: Remark['topic'][];
  text: string;
  /** What has come below it so far. */
  holds: 'nothing' | 'code' | 'text';
}

const denial =
  /\b(?:no|not|non|without|zero|never)[ -](?:(?:a|an|any|known|new|major|other|contain|introduce|include|require|have) ){0,3}(?:breaking|security|migrations?|action|vulnerabilit\w{1,3}|incompatible)\b(?![^.]{0,40}\b(?:except|other than|apart from|unless)\b)|\b(?:breaking|security)[a-z ]{0,12}[:?-] ?(?:none|no|n\/a)\W{0,3}$/gi;
const nothing = /^(?:none(?! of)|n\/a|nothing|no changes?)\b.{0,24}$|^full changelog/i;
const pointer =
  /^\W*(?:full changelog|https?:\S*$|(?:(?:please|for [\w ]{1,40},?) )?(?:see|refer to|read|check|view)\b.{0,80}(?:change ?log|changes|release notes|what's new|http)|download page|what's new highlights)/i;
/** The usual parts of a changelog, which end the part before them. */
const part =
  /^\W*(?::\w+: )?(?:(?:new|other|bug|minor|patch|all|what's|notable) ?)?(?:features?|fix(?:es|ed)?|bugs|added|change[ds]|changelog|improvements?|enhancements?|deprecat\w+|dependenc\w+|doc\w*|performance|chores?|misc\w*|other|contributors|maintenance|refactor\w*|commits)\b.{0,16}$/i;
const warning = /^> ?\[!(?:WARNING|CAUTION)\]$/i;

const headings: Record<Remark['topic'], RegExp> = {
  security: /\bsecurity\b(?! ?context)|vulnerabilit/i,
  breaking:
    /\bbreaking\b|incompatib|\bremov(?:ed|als?)\b|\bmigrati(?:on|ng)|\bupgrad(?:e|ing) (?:notes?|guide|from|to)|^\W*(?:upgrading|major changes)\W*$|action required/i,
};

const statements: Record<Remark['topic'], RegExp[]> = {
  security: [
    /\bsecurity (?:fix|issue|patch|update|release|advisor)|vulnerabilit|^\W?security[\]:]|\(security\)/i,
    /\b(?:XSS|CSRF|SSRF|RCE|ReDoS)\b/,
    /\b(?:sql|command|code|header) injection|\b(?:path|directory) traversal|\bdenial.of.service|\bprivilege escalation|\bremote code execution|\bauth\w{0,12} bypass|\brequest smuggling/i,
  ],
  breaking: [
    /\bbreaking[ -]changes?\b|^\W{0,4}breaking\b|[[(]breaking[\])]|\bbreaking {0,2}:|\bbackwards?[ -]incompatible|action required/i,
    /\bBREAKING\b|^\[CHANGE\]|(?:^| )[a-z]{2,12}(?:\([^()]{0,60}\))?!:/,
    /\b(?:not|no longer) (?:backwards?[ -])?compatible|\bnow requires?\b|\bminimum\b.{0,40}\bversion\b/i,
    /\b(?:has|have) been removed\b|\b(?:is|are|was|were) (?:now )?removed\b|\bno longer (?:supported|supports?|available)\b/i,
    /\b(?:remove[ds]?|drop(?:ped|s)?)\b.{0,60}\b(?:support|deprecated|flags?|options?|endpoints?|settings?|metrics?|APIs?|CRDs?)\b/i,
    /\bmigration (?:guide|notes?|steps?|(?:is )?required)|\bmust (?:be )?migrate|\bbefore (?:you )?upgrad/i,
  ],
};

const topics = ['security', 'breaking'] as const;

function isTopic(label: string): boolean {
  return label.split(' ').length <= 3 && topics.some((topic) => headings[topic].test(label));
}

/** A line that is all bold serves as a low heading, and a bare label such as `BREAKING CHANGES:` as the lowest. */
function levelOf(line: string, text: string): number | undefined {
  const marked = /^#{1,6}(?= )/.exec(line)?.[0].length ?? Number(/^<h([1-6])\b/.exec(line)?.[1]);
  if (marked) return marked;
  if (/^\*\*[^*]{1,60}\*\*:?$|^(?:<details>)?<summary>/.test(line)) return 7;
  const isLabel =
    /^[A-Z][A-Za-z ]{1,30}:?$/.test(line) && !line.includes(' is ') && !/^(?:No|Remove|Fix|Add)\w* [a-z]/.test(line);
  return isLabel && (part.test(text) || isTopic(text)) ? 8 : undefined;
}

/** Joins the lines of a sentence that was wrapped. */
function unwrapped(lines: readonly string[]): string[] {
  const whole: string[][] = [];
  let isOpen = false;
  for (const line of lines.map((each) => each.trim())) {
    if (isOpen && /^`?[a-z]/.test(line) && !/^\S{1,60}: /.test(line)) whole.at(-1)?.push(line);
    else whole.push([line]);
    isOpen = /[\w,]`?$/.test(line.slice(-2)) && !/^(?:#|```|~~~)/.test(line);
  }
  return whole.map((parts) => parts.join(' '));
}

function textOf(line: string): string {
  return plain(line.replace(/^(?:[>#]+ ?|[-*+] +|\d{1,3}\. ){1,4}/, ''));
}

/** Whether the notes say anything themselves, and do not only point to somewhere else. */
export function hasSubstance(lines: readonly string[]): boolean {
  return lines.some((line) => {
    const text = textOf(line.trim());
    return !line.startsWith('#') && /\p{L}{2}/u.test(text) && !pointer.test(text);
  });
}

/**
 * Renovate gives the third and fourth levels the same depth. So a heading directly below one on a topic belongs to it,
 * as do its siblings, up to the next usual part of a changelog.
 */
function levelBelow(above: readonly Heading[], level: number, text: string): number {
  const parent = above.findLast((heading) => heading.level === level && heading.topics.length > 0);
  const isNested = parent && (parent.holds === 'nothing' || above.some((each) => each.level === level + 0.5));
  return isNested && !part.test(text) && !isTopic(text) ? level + 0.5 : level;
}

/** What one release's notes say of security and of breaking changes, by their headings and their wording. */
export function remarksIn(lines: readonly string[]): Remark[] {
  const remarks = new Map<string, Remark>();
  const all: Heading[] = [];
  let above: Heading[] = [];
  let [inCode, warned] = [false, false];
  for (const line of unwrapped(lines)) {
    if (/^(```[^`]*$|~~~)/.test(line)) {
      inCode = !inCode;
      for (const heading of above) if (heading.holds === 'nothing') heading.holds = 'code';
      continue;
    }
    warned = warning.test(line) || (warned && line.startsWith('>'));
    const text = textOf(line);
    if (warning.test(line) || !/[\p{L}\d]/u.test(line) || !text) continue;
    const spaced = text.replaceAll('_', ' ').trim();
    const claimed = spaced.replace(denial, '');
    const marked = inCode ? undefined : levelOf(line, text);
    const level = marked && levelBelow(above, marked, text);
    if (level) above = above.filter((heading) => heading.level < level);
    const isDenial = claimed !== spaced && /^(?:no|there|this)\b[^:;,]{0,60}$/i.test(text);
    const isContent = !inCode && !nothing.test(text) && !isDenial;
    if (!inCode) for (const heading of above) heading.holds = 'text';
    // A heading that only names the topic says nothing by itself: what is below it may be "None".
    const isLabel = level !== undefined && text.split(' ').length <= 4;
    for (const topic of topics) {
      const isUnder = above.some((heading) => heading.topics.includes(topic)) || (warned && topic === 'breaking');
      const stated = !isLabel && statements[topic].some((pattern) => pattern.test(claimed));
      const ids = topic === 'security' ? advisoryIds(line) : [];
      if ((isContent && isUnder) || stated || ids.length > 0) {
        remarks.set(`${topic} ${text} ${ids}`, { topic, text, ids });
      }
    }
    if (!level) continue;
    const heading: Heading = {
      level,
      text,
      topics: topics.filter((topic) => headings[topic].test(claimed)),
      holds: 'nothing',
    };
    above.push(heading);
    all.push(heading);
  }
  // Code is not quoted, so a heading with only code below it stands for that code.
  const bare = all.filter(({ holds }) => holds === 'code');
  return [
    ...remarks.values(),
    ...bare.flatMap(({ text, topics: named }) => named.map((topic) => ({ topic, text, ids: [] }))),
  ];
}
