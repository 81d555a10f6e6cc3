import { CsvError, parse } from 'csv-parse/sync';
import { mostPastRecords, type PastRecord } from '../../../domain/past-incidents.ts';
import { fieldsOf, isField } from './fields.ts';
import { broken, checkCount } from './refusals.ts';

const delimiters = [',', ';', '\t', '|'];
/** A spreadsheet may have a title and notes above its header. */
const headerWithin = 20;

/** The first line that names a cause and something else. */
export function headerOf(text: string): { at: number; delimiter: string } | undefined {
  for (const [at, line] of text.split('\n', headerWithin).entries()) {
    for (const delimiter of delimiters) {
      const cells = line.split(delimiter, 500);
      if (cells.length > 1 && cells.some((cell) => isField(cell, 'cause'))) return { at, delimiter };
    }
  }
  return undefined;
}

function rowsOf(text: string, file: string, { at, delimiter }: { at: number; delimiter: string }) {
  const rows: { cells: string[]; line: number }[] = [];
  let line = at + 1;
  try {
    parse(text.split('\n').slice(at).join('\n'), {
      delimiter,
      record_delimiter: '\n',
      relax_column_count: true,
      relax_quotes: true,
      ltrim: delimiter !== '\t',
      on_record(cells: string[], { lines }) {
        if (cells.some((cell) => cell.trim())) rows.push({ cells, line });
        if (rows.length > mostPastRecords) checkCount(rows.length - 1);
        line = at + lines + 1;
        return null;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw broken(file, `has a misplaced or unclosed quote in the row at line ${line}`, 'Mend it, or export it again.');
  }
  return rows;
}

export function fromCsv(text: string, file: string): PastRecord[] {
  const found = headerOf(text);
  if (!found) throw broken(file, 'has no header with a cause column', 'Name the columns, such as title,cause,fix.');
  const [first, ...rows] = rowsOf(text, file, found);
  const header = first?.cells ?? [];
  return rows
    .filter(({ cells }) => cells.join() !== header.join())
    .map(({ cells, line }) =>
      cells.slice(header.length).some((cell) => cell.trim())
        ? { file, line, reason: 'it has more cells than the header; quote the text that holds the separator' }
        : { file, line, fields: fieldsOf(header.map((label, at) => [label, cells[at]])) },
    );
}
