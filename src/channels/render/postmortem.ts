import { block, literal } from '../../domain/markdown.ts';
import type { Block, Postmortem } from '../../domain/postmortems.ts';

function markdownOf(part: Block): string {
  if (part.type === 'code') return block(part.language, [part.text]);
  return { heading: '## ', item: '- ', paragraph: '' }[part.type] + literal(part.text);
}

export function postmortemMarkdown({ title, blocks }: Postmortem): string {
  const parts = blocks.map((part, at) => {
    const inList = part.type === 'item' && blocks[at - 1]?.type === 'item';
    return `${inList ? '\n' : '\n\n'}${markdownOf(part)}`;
  });
  return `# ${literal(title)}${parts.join('')}\n`;
}
