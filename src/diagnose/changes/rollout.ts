import { type Difference, diff } from '../../domain/field-paths.ts';
import { nameOf, qualifiedName } from '../../domain/objects.ts';
import type { FieldChange } from '../../domain/report.ts';
import { clip, listOf } from '../../domain/text.ts';
import type { Citation } from '../../evidence/book.ts';
import { citeObject } from '../cite.ts';
import { compact } from '../collections.ts';
import type { Blame, Fault } from '../fault.ts';
import { isWorkload, type Workload, workloadAt } from '../graph/workloads.ts';
import { kubectlOn } from '../kubectl.ts';
import { HOUR, stamp, timeOf } from '../time.ts';
import type { World } from '../world.ts';
import { managerOf } from './managers.ts';
import { type Revision, revisionsOf } from './revisions.ts';
import { describeField, rankFields, shortPath } from './touches.ts';

/** Labels that controllers put into the templates they copy. */
const generated =
  /\.labels\.(.*pod-template-hash|(batch\.kubernetes\.io\/)?(controller-uid|job-name))$|\.creationTimestamp$|\.\$patch$/;

/** The rollout that brought in what fails: the failing template against the last one without the guilty field. */
export function rolloutChange(fault: Fault, world: World): Blame | undefined {
  const { touches, site } = fault;
  const workload = site?.workload ?? (isWorkload(fault.object) ? workloadAt(world, fault.object) : undefined);
  if (!touches || !workload) return undefined;
  const revisions = revisionsOf(world, workload);
  const failing = new Set((site?.pods ?? compact([site?.pod])).map(nameOf));
  // If pods of an older revision fail in the same way, what came after it is innocent.
  const oldest = Math.max(
    0,
    revisions.findLastIndex(({ pods }) => pods.some((pod) => failing.has(nameOf(pod)))),
  );
  const broken = revisions[oldest];
  if (!broken) return undefined;

  let best: Blame | undefined;
  for (let index = oldest; index + 1 < revisions.length; index += 1) {
    const [after, before] = revisions.slice(index, index + 2) as [Revision, Revision];
    if (!before.works && !followsClosely(fault, after)) break;
    const stillThere = new Set(differences(workload, before, broken).map(({ path }) => path));
    const { fields, weight } = rankFields(
      differences(workload, before, after).filter(({ path }) => stillThere.has(path)),
      touches,
    );
    if (weight > (best?.weight ?? 0)) best = blame(workload, before, after, fields, weight);
    if (before.works) break;
  }
  return best;
}

/** Every rollout that the workload's history still holds, newest first, guilty or not. */
export function rolloutsOf(world: World, workload: Workload): Blame[] {
  const revisions = revisionsOf(world, workload);
  return revisions.flatMap((after, index) => {
    const before = revisions[index + 1];
    const fields = before ? differences(workload, before, after) : [];
    return before && fields.length > 0 ? [blame(workload, before, after, fields, 0)] : [];
  });
}

/** For a fault that no rollout explains: why the latest one, if it is recent, is not blamed. */
export function innocentRollout(fault: Fault, world: World): string | undefined {
  const workload = fault.site?.workload;
  if (!workload || !fault.touches) return undefined;
  const [after, before] = revisionsOf(world, workload);
  if (!before || after?.number === undefined || world.now - (after.at ?? 0) > HOUR) return undefined;
  const fields = differences(workload, before, after);
  if (fields.length === 0 || fields.some((field) => fault.touches?.(field))) return undefined;
  const names = listOf(
    fields.map(({ path }) => shortPath(path)),
    3,
  );
  const what = fields.every(({ path }) => path.endsWith('/restartedAt'))
    ? 'only restarted the pods'
    : `changed only ${names}, which does not touch what failed`;
  return `Rollout ${after.number} of ${qualifiedName(workload.ref)} ${what}.`;
}

/** A revision that ran well for long is not what broke. Running out of memory may take a day to show. */
function followsClosely({ since, cause }: Fault, { at }: Revision): boolean {
  return since === undefined || at === undefined || since - at <= (/oom|memory/.test(cause) ? 24 * HOUR : HOUR);
}

function differences({ ref }: Workload, before: Revision, after: Revision): Difference[] {
  const path = ref.kind === 'CronJob' ? ['spec', 'jobTemplate', 'spec', 'template'] : ['spec', 'template'];
  return diff(before.template, after.template, path).filter((field) => !generated.test(field.path));
}

function blame(workload: Workload, before: Revision, after: Revision, found: Difference[], weight: number): Blame {
  const manager = managerOf(workload.object, found[0]?.segments ?? [], after.at);
  const fields = found.map(({ path, from, to }) => ({ path, from, to }));
  const unproven = weight < 2 && !before.works && !fields.some(({ path }) => /\.(image|command|args)\b/.test(path));
  const common = { object: workload.ref, author: manager?.manager, fields, weight, unproven };
  const evidence = [citeRevision(workload, before, after, fields, manager?.manager)];
  if (after.number === undefined) {
    // The edit lies between two runs; the manager's stamp dates it if that does too.
    const edited = timeOf(manager?.time) ?? 0;
    const at = edited >= (before.at ?? 0) && edited <= (after.at ?? 0) ? edited : (after.at ?? 0);
    return { ...common, at, via: 'edit', label: 'an edit of the Job template', evidence };
  }
  const [cause, earlier] = [after, before].map(changeCause);
  // The annotation is copied from revision to revision until somebody sets it anew.
  const why = cause && cause !== earlier ? ` "${clip(cause, 80)}"` : '';
  const via = after.rollback ? 'rollback' : 'rollout';
  const undo = isWorkload(workload.ref)
    ? kubectlOn(workload.ref, 'rollout undo', `--to-revision=${before.number}`)
    : undefined;
  return {
    ...common,
    at: after.at ?? 0,
    via,
    label: `${via} ${after.number}${why}`,
    revision: String(after.number),
    evidence,
    undo,
  };
}

function changeCause({ record }: Revision): string | undefined {
  return record.metadata?.annotations?.['kubernetes.io/change-cause'];
}

function citeRevision(
  workload: Workload,
  before: Revision,
  after: Revision,
  fields: FieldChange[],
  manager?: string,
): Citation {
  const name = ({ number, record }: Revision): string => (number === undefined ? nameOf(record) : `revision ${number}`);
  const cause = changeCause(after);
  const lines = [
    `${name(before)} -> ${name(after)}`,
    ...fields.map(describeField),
    manager && `field manager: ${manager}`,
    cause && `change-cause: ${cause}`,
  ];
  const history = after.number !== undefined && isWorkload(workload.ref);
  return {
    source: 'kubernetes',
    query: history
      ? kubectlOn(workload.ref, 'rollout history', `--revision=${after.number}`)
      : citeObject(after.record, {}).query,
    at: after.at === undefined ? undefined : stamp(after.at),
    excerpt: compact(lines).join('\n'),
  };
}
