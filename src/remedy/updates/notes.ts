import { plain } from './renovate.ts';

export interface Remark {
  topic: 'security' | 'breaking';
  text: string;
  /** CVE and GHSA ids, also those that are only in a link's target. */
  ids: string[];
}

interface Heading {
  level: number;
  topics: Remark['topic'][];
}

const advisory = /\bCVE-\d{4}-\d{4,8}\b|\bGHSA(?:-[a-z\d]{4}){3}\b/gi;
const denial =
  /\b(?:no|not|non|without|zero|never)[ -](?:(?:a|an|any|known|new|major|other|contain|introduce|include|require|have) ){0,3}(?:breaking|security|migrations?|action|vulnerabilit\w{1,3}|incompatible)\b|\b(?:breaking|security)[a-z ]{0,12}[:?-] ?(?:none|no|n\/a)\W{0,3}$/gi;
const nothing = /^(?:none|n\/a|nothing|no changes?)\b.{0,24}$|^\W*$|^full changelog/i;

const headings: Record<Remark['topic'], RegExp> = {
  security: /\bsecurity\b(?! ?context)|vulnerabilit/i,
  breaking:
    /\bbreaking\b|incompatib|\bremov(?:ed|als?)\b|\bmigrati(?:on|ng)|\bupgrad(?:e|ing) (?:notes?|guide|from|to)|^\W*upgrading\W*$|action required/i,
};

const statements: Record<Remark['topic'], RegExp[]> = {
  security: [/\bsecurity (?:fix|issue|patch|update|release|advisor)|vulnerabilit|^\W?security[\]:]|\(security\)/i],
  breaking: [
    /\bbreaking[ -]changes?\b|^\W{0,4}breaking\b|[[(]breaking[\])]|\bbackwards?[ -]incompatible|action required/i,
    /\bBREAKING\b|^(?:[\da-f]{7,40}:? )?[a-z]{2,12}(?:\([^()]{0,60}\))?!:/,
    /\b(?:has|have) been removed\b|\b(?:is|are|was|were) (?:now )?removed\b|\bno longer (?:supported|supports?|available)\b/i,
    /\b(?:remove[ds]?|drop(?:ped|s)?)\b.{0,60}\b(?:support|deprecated|flags?|options?|endpoints?|settings?|metrics?)\b/i,
    /\bmigration (?:guide|notes?|steps?|(?:is )?required)|\bmust (?:be )?migrate|\bbefore (?:you )?upgrad/i,
  ],
};

const topics = ['security', 'breaking'] as const;

/** A line that is all bold serves as the lowest heading. */
function levelOf(line: string): number | undefined {
  return /^#{1,6}(?= )/.exec(line)?.[0].length ?? (/^\*\*[^*]{1,60}\*\*:?$/.test(line) ? 7 : undefined);
}

function idsIn(line: string): string[] {
  const ids = (line.match(advisory) ?? []).map((id) => id.slice(0, 4).toUpperCase() + id.slice(4).toLowerCase());
  return [...new Set(ids)];
}

/** What one release's notes say of security and of breaking changes, by their headings and their wording. */
export function remarksIn(lines: readonly string[]): Remark[] {
  const remarks: Remark[] = [];
  let above: Heading[] = [];
  let inCode = false;
  for (const line of lines.map((each) => each.trim())) {
    if (/^(```[^`]*$|~~~)/.test(line)) {
      inCode = !inCode;
      continue;
    }
    const text = plain(line.replace(/^(?:[>#]+ ?|[-*+] +|\d{1,3}\. ){1,4}/, ''));
    const claimed = text.replace(denial, '');
    const ids = idsIn(line);
    const level = inCode ? undefined : levelOf(line);
    if (level) above = above.filter((heading) => heading.level < level);
    const isContent = !inCode && !nothing.test(text) && !(claimed !== text && /^(no|there|this)\b/i.test(text));
    // A heading that only names the topic says nothing by itself: what is below it may be "None".
    const isLabel = level !== undefined && text.split(' ').length <= 4;
    for (const topic of topics) {
      const headed = isContent && above.some((heading) => heading.topics.includes(topic));
      const stated = !isLabel && statements[topic].some((pattern) => pattern.test(claimed));
      const named = topic === 'security' ? ids : [];
      if (headed || stated || named.length > 0) remarks.push({ topic, text, ids: named });
    }
    if (level) above.push({ level, topics: topics.filter((topic) => headings[topic].test(claimed)) });
  }
  return remarks;
}
