import { posix } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { MAX_RUNBOOK_BYTES, type Runbook, type RunbookProblem } from '../../domain/runbooks.ts';
import { clip, count } from '../../domain/text.ts';
import { checksOf, conclusionOf } from './checks.ts';
import { type Field, keyed, listOfText, Mistake } from './fields.ts';
import { splitFrontMatter } from './front-matter.ts';

/** One file. It has no runbook when it is broken, or is a folder's introduction. */
export interface Parsed {
  runbook?: Runbook;
  text: string;
  problems: RunbookProblem[];
}

const spellings = {
  title: [],
  alerts: ['alert', 'alertname', 'alertnames'],
  labels: ['label', 'matchLabels', 'matchers'],
  causes: ['cause'],
  priority: [],
  checks: ['check'],
  conclusion: ['conclude'],
};
const priorityWords = new Map(
  Object.entries({ critical: 20, high: 10, medium: 0, normal: 0, low: -10, p0: 20, p1: 10, p2: 0, p3: -10, p4: -20 }),
);
const introduction = /^(readme|_?index)$/i;

function priorityOf(field: Field | undefined): number {
  if (!field) return 0;
  const priority = priorityWords.get(field.text?.toLowerCase() ?? '') ?? Number(field.text);
  if (Number.isFinite(priority)) return priority;
  throw new Mistake(field.line, 'The priority is not a number.', 'Write one such as 10. The higher comes first.');
}

function labelsOf(field: Field): Runbook['labels'] {
  if (field.items) return field.items.flatMap(labelsOf);
  if (field.entries) return field.entries.map((entry) => ({ name: entry.key, values: listOfText(entry) }));
  return listOfText(field).map((pair) => {
    const [, name, value] = /^([\w./-]+)\s*[=:]\s*["']?([^~=].*?)["']?$/.exec(pair) ?? [];
    if (name && value) return { name, values: [value] };
    throw new Mistake(field.line, 'A label needs a name and a value.', 'Write "labels: {namespace: shop-*}".');
  });
}

function headingOf(body: string): string | undefined {
  const prose = stripVTControlCharacters(body)
    .replaceAll('\u00a0', ' ')
    .replace(/^(```|~~~)[\s\S]*?^\1/gm, '');
  const [, hashed, underlined] = /^ {0,3}# +(.+)$|^(\S.*)\n=+[ \t]*$/m.exec(prose) ?? [];
  return (hashed ?? underlined)?.trimEnd().replace(/ #+$/, '');
}

/** `KubeJobFailed/README.md` goes by its folder's name. */
function nameOf(path: string): string | undefined {
  const { name, dir } = posix.parse(path);
  return introduction.test(name) ? posix.basename(dir) || undefined : name;
}

function capped(body: string): string {
  const bytes = Buffer.from(body);
  if (bytes.length <= MAX_RUNBOOK_BYTES) return body;
  // Whole lines only: half of a secret might not be recognised as one.
  const kept = bytes.toString('utf8', 0, MAX_RUNBOOK_BYTES - 32);
  return `${kept.slice(0, kept.lastIndexOf('\n') + 1)}[cut at 8 KiB]`;
}

function parse(path: string, source: string): Parsed {
  const { entries, body } = splitFrontMatter(source);
  const flat = entries.flatMap((entry) => (/^(match(es)?|when)$/i.test(entry.key) && entry.entries) || entry);
  const keys = keyed(flat, spellings, true);
  const selects = keys.alerts ?? keys.causes ?? keys.labels;
  const name = nameOf(path);
  if (!selects && !name) return { text: '', problems: [] };
  if (source.trim() === '') throw new Mistake(1, 'The file is empty.', 'Write the runbook, or remove the file.');
  const checks = checksOf(keys.checks);
  if (keys.conclusion && checks.length === 0)
    throw new Mistake(keys.conclusion.line, 'The conclusion has no checks to prove it.', 'Add "checks", or remove it.');
  const runbook: Runbook = {
    path,
    title: clip(keys.title?.text || headingOf(body) || name || path, 120),
    alerts: keys.alerts ? listOfText(keys.alerts) : [],
    causes: keys.causes ? listOfText(keys.causes) : [],
    labels: keys.labels ? labelsOf(keys.labels) : [],
    named: selects ? undefined : name,
    priority: priorityOf(keys.priority),
    checks,
    conclusion: keys.conclusion && conclusionOf(keys.conclusion),
    lines: { alerts: keys.alerts?.line, causes: keys.causes?.line, labels: keys.labels?.line },
  };
  const size = Buffer.byteLength(source);
  const detail = `It has ${count(size, 'byte')}, and a runbook is capped at 8 KiB.`;
  const fix = 'Shorten or split it, or link to the rest.';
  const problems: RunbookProblem[] = size > MAX_RUNBOOK_BYTES ? [{ path, line: 1, status: 'failed', detail, fix }] : [];
  return { runbook, text: capped(body.trim()), problems };
}

export function parseRunbook(path: string, source: string): Parsed {
  try {
    return parse(path, source);
  } catch (error) {
    if (!(error instanceof Mistake)) throw error;
    return {
      text: '',
      problems: [{ path, line: error.line, status: 'failed', detail: error.message, fix: error.fix }],
    };
  }
}
