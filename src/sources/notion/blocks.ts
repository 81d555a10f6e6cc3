import type { BlockObjectRequest } from '@notionhq/client';
import type { Block } from '../../domain/postmortems.ts';

const mostPerRequest = 100;
/** Of the 500 KB that a request may have, with room for the page's properties. */
const bytesPerRequest = 400_000;

export const blockTypes = { heading: 'heading_2', paragraph: 'paragraph', item: 'bulleted_list_item', code: 'code' };

/** In pieces of at most 2,000 UTF-16 units, none of which ends within a character. */
export function richText(text: string): { type: 'text'; text: { content: string } }[] {
  const pieces = text.match(/[\s\S]{1,2000}(?![\udc00-\udfff])/g) ?? [];
  return pieces.slice(0, mostPerRequest).map((content) => ({ type: 'text', text: { content } }));
}

function toNotion(block: Block): BlockObjectRequest {
  const content = { rich_text: richText(block.text) };
  switch (block.type) {
    case 'heading':
      return { heading_2: content };
    case 'paragraph':
      return { paragraph: content };
    case 'item':
      return { bulleted_list_item: content };
    case 'code':
      return { code: { ...content, language: block.language === 'diff' ? 'diff' : 'plain text' } };
  }
}

/** The blocks, in as few requests as Notion's limits allow. None is nested. */
export function batchesOf(blocks: readonly Block[]): BlockObjectRequest[][] {
  const batches: BlockObjectRequest[][] = [];
  let bytes = 0;
  for (const block of blocks.map(toNotion)) {
    const size = Buffer.byteLength(JSON.stringify(block));
    const last = batches.at(-1);
    const fits = last && last.length < mostPerRequest && bytes + size <= bytesPerRequest;
    if (fits) last.push(block);
    else batches.push([block]);
    bytes = fits ? bytes + size : size;
  }
  return batches;
}
