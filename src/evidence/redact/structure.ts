import { type Fields, isFields } from '../../domain/json.ts';
import { findSecrets, mayHoldSecret } from './find.ts';
import { holdsSecret, namesSecret, type Secrecy, schemeLength, secrecyOf } from './names.ts';
import { cap, isCopyAnnotation, isSame, reduce } from './reduce.ts';
import type { Scrubber } from './scrubber.ts';
import { type Span, spanOf } from './spans.ts';

/**
 * What the keys of a map are.
 * - `api`: fields of a Kubernetes object. `labels`: labels, which must still match their selectors.
 * - `annotations`: chosen by tools, which often name Secrets. `free`: chosen by anybody.
 * - `secret`: keys of a Secret's data.
 */
type Place = 'api' | 'labels' | 'annotations' | 'free' | 'secret';

const MAX_DEPTH = 100;
const TOO_DEEP = `[cut: nested more than ${MAX_DEPTH} levels deep]`;
/** Fields that tie objects together, or that the API server fills in. A short one is never scanned. */
const STRUCTURAL = new Set(
  `apiVersion kind name namespace generateName uid resourceVersion creationTimestamp nodeName serviceAccount secretName
  serviceAccountName claimName image imageID containerID mountPath type status phase lastTransitionTime startedAt
  finishedAt startTime ip podIP hostIP fieldPath operator effect topologyKey imagePullPolicy restartPolicy dnsPolicy
  schedulerName protocol qosClass terminationMessagePath terminationMessagePolicy preemptionPolicy`.split(/\s+/),
);
const PLACES = new Map<string, Place>([
  ['labels', 'labels'],
  ['matchLabels', 'labels'],
  ['selector', 'labels'],
  ['nodeSelector', 'labels'],
  ['fieldsV1', 'labels'],
  ['annotations', 'annotations'],
]);
/** Parts that neighbours in a list, such as the pods of one workload, have in common. */
const REPEATED = new Set(
  `labels ownerReferences tolerations affinity projected env envFrom ports resources livenessProbe readinessProbe
  startupProbe fieldsV1`.split(/\s+/),
);

/** Every string and key in a JSON value, down to the depth that is copied. */
export function* stringsIn(value: unknown, depth = 0): Iterable<string> {
  if (typeof value === 'string') yield value;
  if (typeof value !== 'object' || value === null || depth > MAX_DEPTH) return;
  for (const [key, item] of Object.entries(value)) {
    yield key;
    yield* stringsIn(item, depth + 1);
  }
}

/**
 * Returns a function that makes a redacted copy. That of an `object` is also reduced, capped and free of nulls, and
 * shares the parts that need no change.
 */
export function createCopier(scrubber: Scrubber, mode: 'object' | 'value'): (value: unknown) => unknown {
  const isObject = mode === 'object';
  const latest = new Map<string, { copied: unknown; knowledge: number }>();

  function text(value: string, known?: Span[]): string {
    const redacted = scrubber.text(value, known);
    const capped = isObject ? cap(redacted) : redacted;
    return capped === redacted ? redacted : scrubber.text(capped);
  }

  function copy(value: unknown, place: Place, secrecy: Secrecy | undefined, depth: number): unknown {
    if (typeof value === 'string') {
      if (place === 'secret') return text(value, [spanOf(value, 0, value.length)]);
      return text(value, secrecy && secretPart(secrecy, value));
    }
    if (typeof value === 'number' && (place === 'secret' || secrecy === 'password')) {
      return copy(String(value), place, secrecy, depth);
    }
    if (typeof value !== 'object' || value === null) return value;
    if (depth > MAX_DEPTH) return TOO_DEEP;
    if (Array.isArray(value)) return copyList(value, place, secrecy, depth + 1);
    if (value instanceof Date) return value.toJSON();
    return copyFields(value as Fields, place, depth + 1);
  }

  function copyList(list: unknown[], place: Place, secrecy: Secrecy | undefined, depth: number): unknown[] {
    const items = isObject ? list.filter((item) => item !== null && item !== undefined) : list;
    const copied = items.map((item) => copy(item, place, secrecy, depth));
    return isObject && list.every((item, at) => item === copied[at]) && list.length === copied.length ? list : copied;
  }

  /** A flag and its value may be two items, and the program may be in `command`, so they are read as one line. */
  function copyArguments(list: unknown[], command: unknown, depth: number): unknown[] {
    const items = list.filter((item) => !isObject || (item !== null && item !== undefined));
    const words = items.map((item) => (typeof item === 'object' ? '' : String(item)));
    const program = Array.isArray(command) ? command.filter((word) => typeof word === 'string').join(' ') : '';
    const line = `${program} ${words.join(' ')}`;
    const starts = new Map((mayHoldSecret(line) ? findSecrets(line) : []).map((span) => [span.start, span]));
    let offset = program.length + 1;
    return items.map((item, index) => {
      const [word = '', previous = ''] = [words[index], words[index - 1]];
      const from = offset;
      offset += word.length + 1;
      const secrecy = /^--?[\w.-]+$/.test(previous) && !word.startsWith('-') ? secrecyOf(previous) : undefined;
      const known = secrecy && !namesSecret(previous, word) ? secretPart(secrecy, word) : assignedPart(word);
      for (let at = 0; starts.size > 0 && at < word.length && !/\s/.test(word.charAt(at)); at++) {
        const span = starts.get(from + at);
        if (span && !secrecy) known.push(spanOf(word, at, Math.min(word.length, span.end - from)));
      }
      return known.length > 0 ? text(word, known) : copy(item, 'free', undefined, depth);
    });
  }

  function copyFields(source: Fields, place: Place, depth: number): Fields {
    const fields = isObject && source.kind !== undefined && source.metadata ? reduce(source) : source;
    // Most parts of an object need no change, so one is copied only from its first difference on.
    let result: Fields | undefined = isObject ? undefined : {};
    for (const key in fields) {
      const value = fields[key];
      if (isObject && (value === null || value === undefined || (place === 'annotations' && isCopyAnnotation(key)))) {
        result ??= fieldsBefore(fields, key);
        continue;
      }
      const repeats = place === 'api' && typeof value === 'object' && REPEATED.has(key);
      const copied = repeats ? copyOrShare(fields, key, depth) : copyField(fields, key, value, place, depth);
      const name = place === 'free' || place === 'annotations' ? scrubber.text(key) : key;
      if (copied !== value || name !== key) result ??= fieldsBefore(fields, key);
      if (result) put(result, name, copied);
    }
    return result ?? fields;
  }

  /** A list has a workload's pods side by side. A part that equals the last one's redacted copy shares that copy. */
  function copyOrShare(fields: Fields, key: string, depth: number): unknown {
    const [last, knowledge] = [latest.get(key), scrubber.knowledge()];
    if (last?.knowledge === knowledge && isSame(last.copied, fields[key])) return last.copied;
    const copied = copyField(fields, key, fields[key], 'api', depth);
    latest.set(key, { copied, knowledge });
    return copied;
  }

  function copyField(fields: Fields, key: string, value: unknown, place: Place, depth: number): unknown {
    if (place === 'secret' || ((key === 'data' || key === 'stringData') && fields.kind === 'Secret')) {
      return copy(value, 'secret', undefined, depth);
    }
    if (typeof value === 'boolean') return value;
    if (typeof value === 'string') {
      if (place === 'api' && STRUCTURAL.has(key) && value.length < 256 && !value.includes(' ')) return value;
      if (place === 'labels' && value.length < 64 && !mayHoldSecret(value)) return value;
      if (place !== 'free' && namesSecret(key, value)) return text(value);
    }
    if (Array.isArray(value)) {
      if (/^(?:args|command|cmd|argv|extraArgs)$/.test(key)) {
        return copyArguments(value, key === 'args' ? fields.command : undefined, depth + 1);
      }
      if (key === 'items' && fields.kind === 'SecretList') {
        return copy(
          value.map((item) => (isFields(item) ? { ...item, kind: 'Secret' } : item)),
          place,
          undefined,
          depth,
        );
      }
    }
    if (isFields(value)) return copy(value, placeOf(fields, key, place), undefined, depth);
    return copy(value, place, place === 'labels' ? undefined : secrecyOfField(fields, key), depth);
  }

  return (value) => {
    if (Array.isArray(value) && value.every((item) => typeof item === 'string'))
      return copyArguments(value, undefined, 1);
    return copy(value, isObject ? 'api' : 'free', undefined, 0);
  };
}

function put(fields: Fields, key: string, value: unknown): void {
  if (key !== '__proto__') fields[key] = value;
  else Object.defineProperty(fields, key, { value, enumerable: true, writable: true, configurable: true });
}

function fieldsBefore(fields: Fields, end: string): Fields {
  const result: Fields = {};
  for (const key in fields) {
    if (key === end) break;
    put(result, key, fields[key]);
  }
  return result;
}

function placeOf(fields: Fields, key: string, place: Place): Place {
  if (place !== 'api') return place;
  if (key === 'data' && fields.kind !== 'ControllerRevision') return 'free';
  return PLACES.get(key) ?? place;
}

function secrecyOfField(fields: Fields, key: string): Secrecy | undefined {
  if (key !== 'value' && key !== 'Value') return secrecyOf(key);
  const name = fields.name ?? fields.Name ?? ('operator' in fields || 'effect' in fields ? undefined : fields.key);
  return typeof name === 'string' ? secrecyOf(name) : undefined;
}

function secretPart(secrecy: Secrecy, value: string, from = 0): Span[] {
  const start = from + schemeLength(value.slice(from));
  const span = spanOf(value, start, value.trimEnd().length);
  return holdsSecret(secrecy, span.secret) ? [span] : [];
}

/** In the single argument `--password=a b`, the value runs to the end. */
function assignedPart(word: string): Span[] {
  const name = /^(--?[\w.-]+)=/.exec(word)?.[1];
  const secrecy = name && secrecyOf(name);
  return name && secrecy && !word.includes(' -') ? secretPart(secrecy, word, name.length + 1) : [];
}
