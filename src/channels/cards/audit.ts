import type { Card } from '../../domain/chat.ts';
import type { Report } from '../../domain/report.ts';
import { clip, count, listOf } from '../../domain/text.ts';
import { auditRows, ruleGroups } from '../render/audit-rows.ts';
import { plainLine } from '../render/plain.ts';
import { partOf, rank, said } from './parts.ts';

const rulesShown = 6;
const ranks: Record<string, number> = { Resolved: rank.memory, Note: rank.context, 'Not seen': rank.change };

/** One line for each rule, those with news first: an audit can have thousands of findings. */
export function auditCard(report: Report): Card {
  const { findings, summary, subject, status, audit } = report;
  const groups = ruleGroups(report);
  const rules = groups.slice(0, rulesShown).map(({ headline, rows: [first] }, at) => {
    const { spans } = first ? partOf(first, 0, { most: 1 }) : { spans: [] };
    const label = first?.label ?? 'Found';
    return { label, spans: [`${headline.text}. `, spans[0] ?? ''], expendable: at < 3 ? rank.fix : rank.caveat };
  });
  const others = groups.slice(rulesShown).map(({ example }) => example.cause);
  const excepted = audit?.excepted.length ?? 0;
  const fresh = findings.filter(({ sweep }) => sweep?.state === 'new').length;
  const tally = findings.some(({ sweep }) => sweep)
    ? `${fresh} new, ${findings.length - fresh} still open`
    : count(findings.length, 'finding');
  const parts = [
    said('Summary', summary, rank.core),
    ...rules,
    ...(others.length > 0 ? [said('Also', listOf(others), rank.caveat)] : []),
    ...auditRows(report).flatMap((row) => (row.label in ranks ? [partOf(row, ranks[row.label] ?? 0)] : [])),
    ...(excepted > 0 ? [said('Excepted', `${count(excepted, 'finding')}.`, rank.context)] : []),
  ];
  const grave = findings.some(({ severity }) => severity === 'critical');
  const tone = status === 'healthy' ? 'good' : grave ? 'critical' : 'warning';
  return { tone, headline: `Audit of ${clip(plainLine(subject), 160)}: ${tally}`, parts, links: [], actions: [] };
}
