import { isFields, jsonOf } from '../../../domain/json.ts';
import type { PastRecord, Place } from '../../../domain/past-incidents.ts';
import { fieldsOf } from './fields.ts';
import { broken, checkCount } from './refusals.ts';

/** Strings, so that the brackets within them are passed over, and what gives JSON its structure. */
const tokens = /"(?:[^"\\\n]|\\.)*"|[{}[\]\n]/g;

/** Exports often keep fields one level down, under `labels`, `payload` or `fields`. */
function recordOf(value: unknown, place: Place): PastRecord {
  if (!isFields(value)) return { ...place, reason: 'it is not a whole JSON object' };
  const nested = Object.values(value).filter(isFields).flatMap(Object.entries);
  return { ...place, fields: fieldsOf([...Object.entries(value), ...nested]) };
}

/** The objects of an array, or those that follow one another, each over any number of lines. */
function spread(text: string, file: string): PastRecord[] {
  const records: PastRecord[] = [];
  const level = text.trimStart().startsWith('[') ? 1 : 0;
  let [depth, line, start, startLine] = [0, 1, 0, 1];
  for (const { 0: token, index } of text.matchAll(tokens)) {
    if (token === '\n') line++;
    else if ((token === '{' || token === '[') && depth++ === level) [start, startLine] = [index, line];
    else if ((token === '}' || token === ']') && --depth === level) {
      checkCount(records.push(recordOf(jsonOf(text.slice(start, index + 1)), { file, line: startLine })));
    }
  }
  if (depth === 0) return records;
  throw broken(file, `is not whole JSON from line ${startLine} on`, 'Check that it was not cut short.');
}

export function fromJson(text: string, file: string): PastRecord[] {
  const bare = text.replace(/^[ \t]*(#|\/\/).*/gm, '');
  if (/^\s*(\[|\{[ \t]*\n)/.test(bare)) return spread(bare, file);
  const lines = bare.split('\n').flatMap((each, at) => (each.trim() ? [{ json: each.trim(), line: at + 1 }] : []));
  checkCount(lines.length);
  return lines.map(({ json, line }) => recordOf(jsonOf(json.replace(/,$/, '')), { file, line }));
}
