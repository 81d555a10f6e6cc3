import type { Span, Taught } from '../../domain/lessons.ts';
import type { TriedFix } from '../../domain/memory.ts';
import { describeRef, type Ref, refKey } from '../../domain/objects.ts';
import type { FieldChange, Finding } from '../../domain/report.ts';
import { clip, duration, listOf } from '../../domain/text.ts';

/** A change to the faulty object, or to one that it depends on. */
export interface SeenChange {
  at: number;
  object: Ref;
  action: 'created' | 'changed' | 'deleted' | 'restarted';
  /** The likeliest to matter first. None when nothing records what changed. */
  fields: FieldChange[];
}

export type Outcome = Omit<Taught, 'fingerprint'>;

/** A back-off, a rollout and a rule's window all pass within it. A later recovery is not the change's doing. */
const takesEffectMs = 1_800_000;
/** Too short a time to have shown that the earlier of two changes failed. */
const oneFixMs = 60_000;
/** The cluster stamps changes in whole seconds. */
const stampMs = 1000;
const fieldsShown = 2;
const keptFixes = 6;
const nouns = { created: 'the creation', changed: 'an edit', deleted: 'the deletion', restarted: 'a restart' };

function valuesOf({ from, to }: FieldChange): string {
  return `${clip(from ?? '(not set)', 80)} -> ${clip(to ?? '(removed)', 80)}`;
}

function pathOf({ path }: FieldChange): string {
  return path.replace(/^spec\.(jobTemplate\.spec\.)?template\.(spec\.)?/, '');
}

function nameOf(field: FieldChange): string {
  const [, bound, resource] = /resources\.(limit|request)s\.([\w-]+)$/.exec(field.path) ?? [];
  if (bound) return `the ${resource} ${bound}`;
  return field.path.endsWith('].image') ? 'the image' : pathOf(field).replace(/^containers\[[^\]]+\]\./, '');
}

function elsewhere({ object }: SeenChange, faulty: Ref): string {
  return refKey(object) === refKey(faulty) ? '' : ` in ${describeRef(object)}`;
}

export function summaryOf(change: SeenChange, faulty: Ref): string {
  const { fields, action, object } = change;
  if (fields.length === 0) return `${nouns[action]} of ${describeRef(object)}`;
  const shown = fields.slice(0, fieldsShown).map((field) => `${pathOf(field)}: ${valuesOf(field)}`);
  return `${shown.join(', ')}${elsewhere(change, faulty)}`;
}

function clauseOf(change: SeenChange, faulty: Ref): string {
  if (change.fields.length === 0) return summaryOf(change, faulty);
  const shown = change.fields.slice(0, fieldsShown).map((field) => `${nameOf(field)} went ${valuesOf(field)}`);
  return `${listOf(shown)}${elsewhere(change, faulty)}`;
}

function isPartOf(earlier: SeenChange, last: SeenChange, later: readonly SeenChange[]): boolean {
  const redone = later.some(
    ({ object, fields }) =>
      refKey(object) === refKey(earlier.object) &&
      fields.some(({ path }) => earlier.fields.some((field) => field.path === path)),
  );
  // Most programs read their configuration only when they start.
  const awaitedRestart = last.action === 'restarted' && earlier.object.kind === 'ConfigMap';
  return !redone && earlier.action !== 'restarted' && (awaitedRestart || last.at - earlier.at <= oneFixMs);
}

function blamedFields({ object, fields }: SeenChange, { change }: Finding): FieldChange[] {
  if (!change || refKey(object) !== refKey(change.object)) return [];
  return change.fields.filter(({ path }) => fields.some((field) => field.path === path));
}

/** An alert ends some time after its fault, so the next break can come before that. */
function breaksAgain(seen: SeenChange, finding: Finding): boolean {
  const blamed = blamedFields(seen, finding);
  const isGuilty = ({ path, from, to }: FieldChange): boolean =>
    from !== to && blamed.some((field) => field.path === path && field.to === to);
  return blamed.length > 0 && seen.fields.every(isGuilty);
}

/** Where the blamed field was mended, what was done to other objects at the same time shows nothing either way. */
function bystanders(together: readonly SeenChange[], finding: Finding): SeenChange[] {
  const mend = together.find((each) => blamedFields(each, finding).length > 0);
  if (!mend) return [];
  return together.filter(({ object, action }) => action !== 'restarted' && refKey(object) !== refKey(mend.object));
}

/** Which of the changes made during the span ended it, and which did not. Without `standing`, it cleared by itself. */
export function judge(changes: readonly SeenChange[], { from, to }: Span, finding: Finding): Outcome {
  const { object, change } = finding;
  const guilty = change ? Date.parse(change.at) + stampMs : 0;
  const made = changes
    .filter((each) => each.at > from - stampMs && each.at >= guilty && each.at <= to && !breaksAgain(each, finding))
    .sort((a, b) => a.at - b.at);
  const final = made.findLast(({ at }) => to - at <= takesEffectMs);
  const together = made.filter((each, at) => final && (each === final || isPartOf(each, final, made.slice(at + 1))));
  const aside = bystanders(together, finding);
  const tried = made.filter((each) => !aside.includes(each));
  const fix = together.filter((each) => !aside.includes(each));
  const last = fix.at(-1);
  const byFix = new Map(tried.map((each) => [summaryOf(each, object), fix.includes(each)]));
  const verdicts = [...byFix].map(([summary, worked]) => ({ summary, worked }));
  if (!last) return { verdicts };
  const clauses = fix.map((each) => clauseOf(each, object));
  const recovery = `Recovered ${duration(to - last.at)} after ${listOf(clauses, 3)}`;
  return {
    verdicts,
    standing: { at: (final ?? last).at, summaries: fix.map((each) => summaryOf(each, object)), recovery },
  };
}

/** Whether something else was changed between a fix and the next failure, which then is not the fix's fault. */
export function wasBrokenAgain(
  changes: readonly SeenChange[],
  fix: NonNullable<Taught['standing']>,
  reopenedAt: number,
  faulty: Ref,
): boolean {
  return changes.some(
    (each) => each.at > fix.at && each.at <= reopenedAt && !fix.summaries.includes(summaryOf(each, faulty)),
  );
}

/** The tallies after one incident's verdicts went from `before` to `after`. What works most often comes first. */
export function tally(fixes: readonly TriedFix[], before: Taught['verdicts'], after: Taught['verdicts']): TriedFix[] {
  const tallies = new Map(fixes.map((fix) => [fix.summary, { ...fix }]));
  function add({ summary, worked }: Taught['verdicts'][number], step: number): void {
    const known = tallies.get(summary) ?? { summary, worked: 0, failed: 0 };
    const side = worked ? 'worked' : 'failed';
    tallies.set(summary, { ...known, [side]: Math.max(0, known[side] + step) });
  }
  for (const verdict of before) add(verdict, -1);
  for (const verdict of after) add(verdict, 1);
  const isLatest = ({ summary }: TriedFix): number => Number(after.some((each) => each.summary === summary));
  return [...tallies.values()]
    .filter(({ worked, failed }) => worked + failed > 0)
    .sort((a, b) => b.worked - a.worked || isLatest(b) - isLatest(a) || b.failed - a.failed)
    .slice(0, keptFixes);
}
