import type { Excepted } from '../../domain/audits.ts';
import { describeRef } from '../../domain/objects.ts';
import { type Finding, type Report, severities } from '../../domain/report.ts';
import { compareText, count, listOf } from '../../domain/text.ts';
import type { Headline } from './outline.ts';
import { plainLine } from './plain.ts';
import { gapText, type Item, type Row } from './rows.ts';

/** All findings of one rule. `example` is the one that is explained. */
interface RuleGroup {
  headline: Headline;
  rows: Row[];
  example: Finding;
}

const maxLines = 8;
const maxGaps = 20;

function prose(text: string, cites: readonly string[] = []): Item {
  return { type: 'prose', text: plainLine(text), cites: cites.map(plainLine) };
}

function row(label: string, lines: readonly string[], limit = maxLines): Row[] {
  const shown = lines.length > limit ? [...lines.slice(0, limit - 1), `and ${lines.length - limit + 1} more`] : lines;
  return shown.length > 0 ? [{ label, items: shown.map((line) => prose(line)) }] : [];
}

function groups<T>(items: readonly T[], keyOf: (item: T) => string): [T, ...T[]][] {
  const found = new Map<string, [T, ...T[]]>();
  for (const item of items) if (!found.get(keyOf(item))?.push(item)) found.set(keyOf(item), [item]);
  return [...found.values()];
}

function lineOf({ title, clusters, file, severity }: Finding, level: Finding['severity']): string {
  const source = file && `${file.path}${file.line ? `:${file.line}` : ''}`;
  const places = [severity !== level && severity, clusters && `in ${listOf(clusters)}`, source].filter(Boolean);
  return places.length > 0 ? `${title} (${places.join('; ')})` : title;
}

function ruleGroup(findings: [Finding, ...Finding[]]): RuleGroup {
  const [example] = findings;
  const level = severities.find((each) => findings.some(({ severity }) => severity === each)) ?? example.severity;
  const inState = (state?: string): string[] =>
    findings.filter(({ sweep }) => sweep?.state === state).map((each) => lineOf(each, level));
  const fresh = inState('new');
  const news = fresh.length > 0 && fresh.length < findings.length ? `, ${fresh.length} new` : '';
  const lead = findings.length > 1 ? `For ${describeRef(example.object)}: ` : '';
  const commands = example.remedy.commands.map((text): Item => ({ type: 'command', text: plainLine(text) }));
  return {
    example,
    headline: { level, text: plainLine(`${example.cause}: ${count(findings.length, 'finding')}${news}`) },
    rows: [
      ...row('New', fresh),
      ...row('Open', inState('open')),
      ...row('Found', inState()),
      { label: 'Why', items: [prose(lead + example.explanation, example.evidence)] },
      { label: 'Fix', items: [prose(example.remedy.summary), ...commands] },
    ],
  };
}

/** An audit can have thousands of findings and has few rules. Those with news come first, then the gravest. */
export function ruleGroups({ findings }: Report): RuleGroup[] {
  const rank = ({ headline, rows }: RuleGroup): number =>
    (rows[0]?.label === 'New' ? 0 : severities.length) + (severities as readonly string[]).indexOf(headline.level);
  return groups(findings, ({ cause }) => cause)
    .map(ruleGroup)
    .sort((a, b) => rank(a) - rank(b) || compareText(a.example.cause, b.example.cause));
}

function inClusters(alike: readonly Pick<Finding, 'object'>[]): string {
  return ` (in ${listOf([...new Set(alike.map(({ object }) => object.cluster))])})`;
}

function exceptedLine(alike: [Excepted, ...Excepted[]], fleet: boolean): string {
  const [{ cause, reason, until }] = alike;
  const objects = listOf([...new Set(alike.map(({ object }) => describeRef(object)))], 3);
  return `${cause} on ${objects}${fleet ? inClusters(alike) : ''}${until ? `, until ${until}` : ''}: ${reason}`;
}

/** What holds for the whole audit. */
export function auditRows({ audit, resolved = [], clusters, ruledOut, gaps }: Report): Row[] {
  const excepted = groups(audit?.excepted ?? [], ({ cause, reason, until }) => `${cause} ${until} ${reason}`);
  const gone = groups(resolved, ({ fingerprint, title }) => `${fingerprint} ${title}`).map(
    (alike) => `${alike[0].title}${clusters ? inClusters(alike) : ''}`,
  );
  return [
    ...row('Resolved', gone),
    ...row(
      'Excepted',
      excepted.map((alike) => exceptedLine(alike, clusters !== undefined)),
      maxGaps,
    ),
    ...row('Note', audit?.notes ?? [], maxGaps),
    ...row('Clean', ruledOut),
    ...row('Not seen', [...new Set(gaps.map(gapText))], maxGaps),
  ];
}
