import { block, code, literal } from '../../domain/markdown.ts';
import type { Report } from '../../domain/report.ts';
import { type Exhibit, type Headline, labelOf, outline } from './outline.ts';
import type { Item, Row } from './rows.ts';

export { literal };

function inline(item: Item): string {
  if (item.type === 'field') return `${code(item.path)}: ${code(item.from)} -> ${code(item.to)}`;
  if (item.type === 'command') return code(item.text);
  return `${literal(item.text)} ${item.cites.map((id) => `[${literal(id)}]`).join('')}`.trimEnd();
}

function rowBlocks({ label, items }: Row): string[] {
  const commands = items.flatMap((item) => (item.type === 'command' ? [item.text] : []));
  const rest = items.filter(({ type }) => type !== 'command');
  const leads = rest[0]?.type === 'prose' && (rest.length === 1 || rest[1]?.type === 'field');
  const lines = rest.map(inline);
  return [
    leads ? `**${label}:** ${lines[0]}` : `**${label}:**`,
    lines
      .slice(leads ? 1 : 0)
      .map((line) => `- ${line}`)
      .join('\n'),
    ...commands.map((command) => block('sh', [command])),
  ];
}

function title(headline: Headline): string {
  return `${labelOf(headline)}: ${literal(headline.text)}`;
}

function exhibitBlocks({ id, query, lines }: Exhibit): string[] {
  return [`**[${literal(id)}]** ${code(query)}`, lines.length > 0 ? block('text', lines) : ''];
}

export function renderMarkdown(report: Report): string {
  const { answer, lead, index, night, findings, model, rows, evidence, footer } = outline(report);
  const blocks = [
    ...answer.flatMap(rowBlocks),
    lead ? `**${labelOf(lead)}:** ${literal(lead.text)}` : '',
    index.map((entry) => `- ${title(entry)}`).join('\n'),
    ...night.flatMap(rowBlocks),
    ...findings.flatMap((finding) => [`## ${title(finding.headline)}`, ...finding.rows.flatMap(rowBlocks)]),
    model.length > 0 ? '## From a model' : '',
    ...model.flatMap(rowBlocks),
    (findings.length > (report.morning ? 0 : 1) || model.length > 0) && rows.length > 0 ? '## Context' : '',
    ...rows.flatMap(rowBlocks),
    evidence.length > 0 ? '## Evidence' : '',
    ...evidence.flatMap(exhibitBlocks),
    ...footer.map(literal),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
