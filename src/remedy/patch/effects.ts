import { isDeepStrictEqual } from 'node:util';
import type { FileEdit } from '../../domain/gitops.ts';
import { isFields } from '../../domain/json.ts';
import { type KubeObject, nameOf, type Ref, refKey, refOf } from '../../domain/objects.ts';
import type { Effect } from '../../domain/proposals.ts';
import type { FieldChange } from '../../domain/report.ts';
import type { Redactor } from '../../evidence/redact/redactor.ts';
import { changedFields } from './fields.ts';
import { documentsOf } from './nodes.ts';
import { RANDOM, type Rendering } from './rendering.ts';

/** What happens to one object. Not redacted. */
export interface Outcome {
  /** Under the name that it has afterwards. */
  object: Ref;
  action: Effect['action'];
  fields: FieldChange[];
  before: KubeObject | undefined;
  after: KubeObject | undefined;
}

const CHECKSUM = /(^|\.)metadata\.annotations\..*(checksum|hash|sha\d)/i;
const TIME = /^\d[\d :.TZ+-]{9,}( ?[A-Z]{3,4}.*)?$/;

/** Without the hash that Kustomize puts after a generated name. */
export function stemOf({ kind, name }: Pick<Ref, 'kind' | 'name'>): string {
  return kind === 'ConfigMap' || kind === 'Secret' ? name.replace(/-[2456789bcdfghkmt]{10}$/, '') : name;
}

/** From each generated name after the edit to the one that it replaces. */
function renamesOf(before: KubeObject[], after: KubeObject[]): Map<string, string> {
  const only = (these: KubeObject[], those: KubeObject[]): Ref[] => {
    const others = new Set(those.map((object) => refKey(refOf(object))));
    return these.map(refOf).filter((ref) => stemOf(ref) !== ref.name && !others.has(refKey(ref)));
  };
  const stemKey = (ref: Ref): string => refKey({ ...ref, name: stemOf(ref) });
  const gone = new Map(only(before, after).map((ref) => [stemKey(ref), ref.name]));
  return new Map(only(after, before).map((ref) => [ref.name, gone.get(stemKey(ref)) ?? ref.name]));
}

/** An object that is declared twice is told apart by its turn. */
function byIdentity(objects: KubeObject[]): Map<string, KubeObject> {
  const keyed = new Map<string, KubeObject>();
  for (const object of objects) {
    let key = refKey(refOf(object));
    while (keyed.has(key)) key += '+';
    keyed.set(key, object);
  }
  return keyed;
}

/** Two renderings within one second agree on the time, so it may be masked on one side only. */
function isClock({ from, to }: FieldChange): boolean {
  return (from === RANDOM && TIME.test(to ?? '')) || (to === RANDOM && TIME.test(from ?? ''));
}

function isChecksum({ path, from, to }: FieldChange): boolean {
  return CHECKSUM.test(path) && [from, to].every((value) => value === RANDOM || /^[\da-f]{8,}$/.test(value ?? ''));
}

/** New name hashes and checksums only follow from other changes, and are left out. */
export function outcomesOf({ before, after }: Pick<Rendering, 'before' | 'after'>): Outcome[] {
  const renames = renamesOf(before, after);
  const newNames = new Map([...renames].map(([now, old]) => [old, now]));
  const asBefore: KubeObject[] = JSON.parse(JSON.stringify(after), (_, value) => renames.get(value) ?? value);
  const [old, now] = [byIdentity(before), byIdentity(asBefore)];
  const outcomes = [...new Set([...old.keys(), ...now.keys()])].flatMap((key): Outcome[] => {
    const [a, b] = [old.get(key), now.get(key)];
    if (isDeepStrictEqual(a, b)) return [];
    const object = { ...refOf(b ?? a ?? {}), name: newNames.get(nameOf(b ?? {})) ?? nameOf(b ?? a ?? {}) };
    const action = a && b ? 'change' : b ? 'create' : 'delete';
    const fields = a && b ? changedFields(a, b).filter((field) => !isClock(field)) : [];
    return [{ object, action, fields, before: a, after: b }];
  });
  const isReal = ({ action, fields }: Outcome): boolean => action !== 'change' || fields.length > 0;
  const causes = outcomes.map((each) => ({ ...each, fields: each.fields.filter((field) => !isChecksum(field)) }));
  return (causes.some(isReal) ? causes : outcomes).filter(isReal);
}

function isObject(value: unknown): value is KubeObject {
  return (
    isFields(value) && typeof value.kind === 'string' && isFields(value.metadata) && value.metadata.name !== undefined
  );
}

/** What the edited files themselves declare. */
export function declaredOutcomes(edits: readonly FileEdit[]): Outcome[] {
  const objects = (text: string | null): KubeObject[] =>
    documentsOf(text ?? '')
      .flatMap((value) => (isFields(value) && Array.isArray(value.items) ? value.items : [value]))
      .filter(isObject);
  return outcomesOf({
    before: edits.flatMap((edit) => objects(edit.before)),
    after: edits.flatMap((edit) => objects(edit.after)),
  });
}

/** Changes to files that declare no object, such as Helm values, put down to `object`. The paths are the file's. */
export function valuesOutcomes(edits: readonly FileEdit[], object: Ref): Outcome[] {
  return edits.flatMap((edit): Outcome[] => {
    const [before, after] = [edit.before, edit.after].map((text) => {
      const value = documentsOf(text ?? '').find((each) => !isObject(each) && isFields(each));
      return (value ?? {}) as KubeObject;
    });
    const fields = changedFields(before, after);
    return fields.length > 0 ? [{ object, action: 'change', fields, before, after }] : [];
  });
}

function redactedSides({ before, after }: Outcome, redactor: Redactor): (KubeObject | undefined)[] {
  return [before, after].map((side) => side && redactor.object(side));
}

/** Whether the object gains a secret, as when a harmless name in a chart's values feeds a password. */
export function gainsSecret(outcome: Outcome, redactor: Redactor): boolean {
  const [had = [], has = []] = redactedSides(outcome, redactor).map(
    (side): string[] => JSON.stringify(side ?? {}).match(/\[redacted-\d+\]/g) ?? [],
  );
  return has.some((label) => !had.includes(label));
}

/** Values are clipped after they are redacted, never before. */
export function effectOf(outcome: Outcome, cluster: string, redactor: Redactor): Effect {
  const [before, after] = redactedSides(outcome, redactor);
  const shown = outcome.fields.length > 0 ? changedFields(before, after) : [];
  const fields = outcome.fields.map((field) => {
    const path = redactor.text(field.path);
    return (
      shown.find((each) => each.path === path) ?? {
        path,
        from: field.from && '[withheld]',
        to: field.to && '[withheld]',
      }
    );
  });
  const { namespace, group, kind, name } = outcome.object;
  return { object: { cluster, namespace, group, kind, name }, action: outcome.action, fields };
}
