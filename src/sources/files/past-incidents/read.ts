import { stat } from 'node:fs/promises';
import type { PastRecord } from '../../../domain/past-incidents.ts';
import { filesUnder } from '../folder.ts';
import { readText, unreadable } from '../text.ts';
import { fromCsv, headerOf } from './csv.ts';
import { fromJson } from './json-lines.ts';
import { fromPostmortem } from './postmortem.ts';
import { broken, checkCount } from './refusals.ts';

const limits = { what: 'file of past incidents', maxBytes: 4 * 2 ** 20, whenTooLarge: 'Import it in parts.' };
const largestImportMiB = 64;
const readers = [
  { ending: /\.(jsonl|ndjson|json)(\.gz)?$/i, read: fromJson },
  { ending: /\.(csv|tsv)(\.gz)?$/i, read: fromCsv },
  { ending: /\.(md|markdown)(\.gz)?$/i, read: fromPostmortem },
];
const anyEnding = new RegExp(readers.map(({ ending }) => ending.source).join('|'), 'i');

function readerByContent(text: string): typeof fromJson {
  if (/^(\{|\[\s*[{\]])/.test(text.trimStart())) return fromJson;
  return /^(#|---)/.test(text.trimStart()) || !headerOf(text) ? fromPostmortem : fromCsv;
}

/** The name's ending tells the format, or else the content does. It throws if the file as a whole is unusable. */
export function parsePastIncidents(text: string, file: string): PastRecord[] {
  if (text.includes('\0')) throw broken(file, 'is not text', 'Save it as JSON lines, CSV or Markdown.');
  const read = readers.find(({ ending }) => ending.test(file))?.read ?? readerByContent(text);
  const records = text.trim() ? read(text.replace(/\r+\n|\r/g, '\n'), file) : [];
  return records.length > 0 ? records : [{ file, line: 1, reason: 'the file holds no records' }];
}

async function filesAt(path: string): Promise<string[]> {
  try {
    if (path === '-' || !(await stat(path)).isDirectory()) return [path];
  } catch (error) {
    throw unreadable(path, error, limits);
  }
  const files = await filesUnder(path, anyEnding).catch((error: unknown) => {
    throw unreadable(path, error, limits);
  });
  if (files.length > 0) return files;
  throw broken(path, 'holds no .md, .csv or .jsonl file', 'Check the path.');
}

/** Reads all before it returns any, so that a broken file stops an import before it starts. */
export async function readPastIncidents(paths: readonly string[]): Promise<PastRecord[]> {
  const files = new Set((await Promise.all(paths.map(filesAt))).flat());
  checkCount(files.size);
  const records: PastRecord[] = [];
  let size = 0;
  for (const file of files) {
    const text = await readText(file, limits);
    size += text.length;
    if (size > largestImportMiB * 2 ** 20) {
      throw broken('the import', `is larger than the limit of ${largestImportMiB} MiB`, limits.whenTooLarge);
    }
    checkCount(records.push(...parsePastIncidents(text, file === '-' ? 'standard input' : file)));
  }
  return records;
}
