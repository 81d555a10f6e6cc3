import type { Report } from '../../domain/report.ts';
import { type Exhibit, type Headline, labelOf, outline } from './outline.ts';
import type { Item, Row } from './rows.ts';

/** More backticks than any run in the text. */
function fenceFor(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(least, longest + 1));
}

function code(text: string): string {
  const fence = fenceFor(text, 1);
  return fence.length > 1 ? `${fence} ${text} ${fence}` : `${fence}${text}${fence}`;
}

function block(language: string, lines: readonly string[]): string {
  const body = lines.join('\n');
  const fence = fenceFor(body, 3);
  return `${fence}${language}\n${body}\n${fence}`;
}

const entities: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

/** Viewers turn a URL into a link and an @name into a page, escaped or not; only a code span stops that. */
function escapeWord(word: string): string {
  if (/:\/\/|www\.|@/i.test(word)) return code(word);
  return word
    .replace(/[\\`*[\]|~#$]|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&')
    .replace(/[&<>]/g, (sign) => entities[sign] ?? sign);
}

/** One plain line, as Markdown that shows exactly that line. */
export function literal(text: string): string {
  const escaped = text.split(' ').map(escapeWord).join(' ');
  return escaped.replace(/^[-+=]/, '\\$&').replace(/^(\d+)([.)])/, '$1\\$2');
}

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
