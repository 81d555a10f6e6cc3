import type { CardPart, Span } from '../../domain/chat.ts';
import type { Evidence, ModelPart } from '../../domain/report.ts';
import { clip } from '../../domain/text.ts';
import { plain, plainLine, spelledOut } from '../render/plain.ts';
import type { Item, Row } from '../render/rows.ts';

/** What goes first when a card is too large has the highest number. */
export const rank = { core: 0, fix: 1, change: 2, caveat: 3, memory: 4, evidence: 5, context: 6 } as const;

const longestProse = 600;
const failure = /error|fatal|panic|exception|fail|denied|refused|forbidden|timed? ?out|oom|not found|cannot|unable/i;

export function said(label: string, text: string, expendable: number): CardPart {
  return { label, spans: [clip(plainLine(text), longestProse)], expendable };
}

function spansOf(item: Item, cited: boolean): Span[] {
  if (item.type === 'command') return [];
  if (item.type === 'field') return [`${item.path}: `, { code: item.from }, ' → ', { code: item.to }];
  const cites = cited && item.cites.length > 0 ? ` [${item.cites.join(', ')}]` : '';
  return [clip(item.text, longestProse) + cites];
}

/** The first `most` items of a row as one paragraph, with its commands below. */
export function partOf({ label, items }: Row, expendable: number, { most = 3, cited = false } = {}): CardPart {
  const words = items.filter(({ type }) => type !== 'command').map((item) => spansOf(item, cited));
  const shown = [...words.slice(0, most), ...(words.length > most ? [[`and ${words.length - most} more`]] : [])];
  const spans = shown.flatMap((each, at) => {
    const before = shown[at - 1]?.at(-1);
    if (before === undefined) return each;
    return [typeof before === 'string' && /[.!?\]]$/.test(before) ? ' ' : ' · ', ...each];
  });
  const block = items.flatMap((item) => (item.type === 'command' ? [item.text] : [])).join('\n');
  return { label, spans, ...(block && { block }), expendable };
}

/** The line that holds most of what `claim` quotes or names, or else one that tells of a failure. */
export function decisiveLine(
  evidence: readonly Evidence[],
  claim: string,
): { source: Evidence; line: string } | undefined {
  const words = new Set(claim.toLowerCase().match(/[\w./:-]{4,}/g));
  let best: { source: Evidence; line: string; score: number } | undefined;
  for (const source of evidence) {
    for (const line of plain(source.excerpt).split('\n').map(plainLine).filter(Boolean)) {
      const shared = new Set(
        line
          .toLowerCase()
          .match(/[\w./:-]{4,}/g)
          ?.filter((word) => words.has(word)),
      );
      const score = shared.size + (failure.test(line) ? 2 : 0);
      if (!best || score > best.score) best = { source, line: clip(line, 240), score };
    }
  }
  return best;
}

/** Each piece that a verified claim cites: how to see it, and the line that the claim rests on. */
export function citationParts({ claims }: ModelPart, evidence: readonly Evidence[]): CardPart[] {
  return evidence.flatMap((item) => {
    const citing = claims.filter((claim) => claim.verified && claim.evidence.includes(item.id));
    if (citing.length === 0) return [];
    const block = decisiveLine([item], citing.map(({ text }) => text).join(' '))?.line;
    const spans = [{ code: clip(plainLine(item.query), 200) }];
    return [{ label: `[${plainLine(item.id)}]`, spans, ...(block && { block }), expendable: rank.evidence }];
  });
}

/** The call in full, with every character that would not show as an escape. */
export function callPart({ name, run, waitingFor }: ModelPart): CardPart[] {
  if (!waitingFor) return [];
  const block = spelledOut(`${waitingFor.tool} ${waitingFor.arguments}`);
  const spans = [`${plainLine(name)} may make this call only if a person approves it (run `, { code: run }, ').'];
  return [{ label: 'Waiting', spans, block, expendable: rank.core }];
}
