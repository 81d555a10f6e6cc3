import { LookoutError } from '../../domain/errors.ts';
import { type Fields, isFields } from '../../domain/json.ts';
import type { Recording } from '../../domain/recording.ts';

const newestVersion = 1;

export function claimsToBeRecording(value: unknown): value is Fields {
  return isFields(value) && value.format === 'lookout-recording';
}

/** Checks what replay relies on. Fields and types of read that this release does not know are kept. */
export function checkRecording(value: Fields, label: string): Recording {
  if (typeof value.version === 'number' && value.version > newestVersion) {
    throw new LookoutError('input', {
      message: `${label} is a version ${value.version} recording, and this Lookout reads up to version ${newestVersion}.`,
      hint: 'Upgrade Lookout.',
    });
  }
  const field = damagedField(value);
  if (!field) return value as unknown as Recording;
  throw new LookoutError('input', {
    message: `${label} is a damaged recording: ${field} is missing or malformed.`,
    hint: 'Record it again with --record.',
  });
}

function damagedField({ version, at, cluster, request, skipped = [], reads }: Fields): string | undefined {
  if (version !== newestVersion) return 'version';
  if (typeof at !== 'string' || Number.isNaN(Date.parse(at))) return 'at';
  if (typeof cluster !== 'string') return 'cluster';
  if (!isFields(request) || !isListOf(request.targets, isTarget)) return 'request.targets';
  if (!isListOf(request.alerts, (alert) => isFields(alert.labels))) return 'request.alerts';
  if (!Array.isArray(skipped) || skipped.some((reason) => typeof reason !== 'string')) return 'skipped';
  if (!Array.isArray(reads)) return 'reads';
  const index = reads.findIndex((entry) => !isRecordedRead(entry));
  return index < 0 ? undefined : `reads[${index}]`;
}

function isListOf(value: unknown, accepts: (item: Fields) => boolean): boolean {
  return Array.isArray(value) && value.every((item) => isFields(item) && accepts(item));
}

function hasText(value: Fields, ...fields: string[]): boolean {
  return fields.every((field) => typeof value[field] === 'string');
}

function isTarget(target: Fields): boolean {
  if (target.type === 'object') return hasText(target, 'kind', 'name');
  return target.type === 'namespace' ? hasText(target, 'namespace') : target.type === 'cluster';
}

function isRecordedRead(entry: unknown): boolean {
  if (!isFields(entry) || !isFields(entry.query) || !isFields(entry.read) || !isQuery(entry.query)) return false;
  const { query, read } = entry;
  if (read.state === 'present') return isAnswer(query.type, read.value);
  return (
    read.value === undefined &&
    (read.state === 'unknown' ? hasText(read, 'obstacle', 'reason') : read.state === 'absent')
  );
}

function isQuery(query: Fields): boolean {
  switch (query.type) {
    case 'get':
      return hasText(query, 'group', 'kind', 'namespace', 'name');
    case 'list':
      return hasText(query, 'group', 'kind', 'namespace') && isFieldSelector(query.fields) && isSelector(query.labels);
    case 'logs':
      return hasText(query, 'namespace', 'pod', 'container') && typeof query.previous === 'boolean';
    default:
      return hasText(query, 'type');
  }
}

function isFieldSelector(fields: unknown = {}): boolean {
  return isFields(fields) && hasText(fields, ...Object.keys(fields));
}

function isSelector(labels: unknown = {}): boolean {
  return isFields(labels) && isListOf(labels.matchExpressions ?? [], ({ values = [] }) => Array.isArray(values));
}

function isObject(value: Fields): boolean {
  return isFields(value.metadata) && typeof (value.apiVersion ?? '') === 'string';
}

function isAnswer(type: unknown, value: unknown): boolean {
  switch (type) {
    case 'get':
      return isFields(value) && isObject(value);
    case 'list':
      return isListOf(value, isObject);
    case 'logs':
      return isFields(value) && isListOf(value.lines, (line) => hasText(line, 'text'));
    case 'kinds':
      return isListOf(value, (kind) => hasText(kind, 'group', 'kind', 'plural') && Array.isArray(kind.shortNames));
    default:
      return true;
  }
}
