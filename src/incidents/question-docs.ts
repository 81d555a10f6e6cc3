import type { DocPassage, DocsAnswer } from '../domain/docs.ts';
import type { Gap, Report } from '../domain/report.ts';
import { clip, listOf } from '../domain/text.ts';
import type { Sighting } from '../domain/tools.ts';
import { addressesModel } from '../engines/claims/orders.ts';
import { capText } from '../evidence/book.ts';
import type { Gate } from '../evidence/gate.ts';
import { highestNumber, renumber, shiftPlaceholders } from '../evidence/redact/placeholders.ts';
import { inventoryIn } from './question-inventory-words.ts';
import { asEvidence, type Reply } from './question-reply.ts';

const passageBytes = 6000;
const quotedCharacters = 400;
const mostOfIt = 0.75;
const howTo =
  /\b(?:how (?:do|does|should|can|would) (?:we|i|you|one)|how to|how often|who|our|docs?|documentation|handbook|wiki|procedure|what (?:is|are) the (?:steps|process|policy|rules?))\b/i;
const supposed = /\b(?:(?:do|should) (?:we|i) do|how .*|who .*) (?:when|if)\b|\b(?:docs?|handbook|wiki) says?\b/i;
const aboutNow =
  /^\s*(?:is|are|did|has|have)\b|\b(?:why|fail(?:ing|ed|s)|crash\w*|wrong|broken?|down|now|currently|today|status|(?:un)?healthy|running|pending|stuck|restart(?:ing|ed|s)|errors?|slow|how many|happen\w*|changed|firing)\b/i;

function placeOf({ source, path, heading, lines }: DocPassage): string {
  return `${source}: ${clip(path)}${lines ? `:${lines.join('-')}` : ''}${heading ? ` (${clip(heading)})` : ''}`;
}

export function sightingOf(passage: DocPassage): Sighting {
  return { source: 'docs', query: placeOf(passage), excerpt: capText(passage.text, passageBytes) };
}

/** Redacted. Empty when no docs are configured. */
export async function lookUp(gate: Gate, question: string): Promise<DocsAnswer> {
  if (!gate.services.includes('docs')) return { passages: [], problems: [] };
  const read = await gate.read({ type: 'docs', question: gate.redactor.text(question) });
  return read.value ?? { passages: [], problems: read.state === 'unknown' ? [read.reason] : [] };
}

/** Whether they answer it, and nothing in a cluster could add to that. */
export function answerAlone(question: string, { passages: [best] }: DocsAnswer): boolean {
  if (!best || inventoryIn(question)?.sure || (aboutNow.test(question) && !supposed.test(question))) return false;
  return howTo.test(question) || supposed.test(question) || best.coverage >= mostOfIt;
}

function gapsOf({ problems }: DocsAnswer): Gap[] {
  return problems.map((reason) => ({ source: 'docs', reason }));
}

/** A model sees the docs' words only as evidence, where each line is marked as quoted. */
function inWords({ passages }: DocsAnswer, quoting: boolean): string {
  const [best] = passages;
  if (!best || !quoting) return `The docs have ${passages.length === 1 ? 'a passage' : 'passages'} on this.`;
  const said = best.text.split('\n').filter((line) => !addressesModel(line) && !/^\s*(?:```|~~~)/.test(line));
  const others = passages.slice(1).map(placeOf);
  return `From ${placeOf(best)}: "${clip(said.join(' '), quotedCharacters)}"${others.length ? ` See also ${listOf(others)}.` : ''}`;
}

export function replyFrom(docs: DocsAnswer, quoting: boolean): Reply {
  const seen = docs.passages.map(sightingOf);
  return {
    subject: 'the docs',
    summary: inWords(docs, quoting),
    seen,
    gaps: gapsOf(docs),
    proven: true,
    failed: false,
  };
}

/** The report, with the passages as evidence and what could not be read as gaps. */
export function withDocs(report: Report, docs: DocsAnswer, question: string, quoting: boolean): Report {
  const silent = docs.passages.length === 0;
  if (silent && docs.problems.length === 0 && !howTo.test(question)) return report;
  // The report has numbered its placeholders afresh, so the same number here would be another secret.
  const apart: DocsAnswer = JSON.parse(shiftPlaceholders(JSON.stringify(docs), highestNumber(JSON.stringify(report))));
  const nothing = silent && docs.problems.length === 0 ? [{ source: 'docs', reason: 'No passage is about this.' }] : [];
  return renumber({
    ...report,
    summary: silent ? report.summary : `${report.summary} ${inWords(apart, quoting)}`,
    evidence: [...report.evidence, ...asEvidence(apart.passages.map(sightingOf), report)],
    gaps: [...report.gaps, ...gapsOf(apart), ...nothing],
  });
}
