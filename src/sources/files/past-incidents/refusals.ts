import { LookoutError } from '../../../domain/errors.ts';
import { mostPastRecords } from '../../../domain/past-incidents.ts';
import { count } from '../../../domain/text.ts';

export function broken(file: string, why: string, hint: string): LookoutError {
  return new LookoutError('input', { message: `Nothing was imported: ${file} ${why}.`, hint });
}

export function checkCount(records: number): void {
  if (records <= mostPastRecords) return;
  throw broken('the import', `has more than the limit of ${count(mostPastRecords, 'record')}`, 'Import it in parts.');
}
