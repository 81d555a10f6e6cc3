import { collect } from '../../../diagnose/collect.ts';
import { uniqueBy } from '../../../diagnose/collections.ts';
import { faultKey } from '../../../diagnose/fault.ts';
import { World } from '../../../diagnose/world.ts';
import type { Worktree } from '../../../domain/gitops.ts';
import { refKey, refOf } from '../../../domain/objects.ts';
import type { Read } from '../../../domain/reads.ts';
import type { Gap } from '../../../domain/report.ts';
import { count } from '../../../domain/text.ts';
import type { Gate } from '../../../evidence/gate.ts';
import { controllerKinds } from '../../../remedy/locate/controllers.ts';
import { type Place, placesFor, type Survey } from '../../../remedy/locate/origins.ts';
import { type Refusal, readsThrough } from '../../../remedy/locate/reads.ts';
import type { AuditScope, Lapse } from '../check.ts';
import { NEWEST_KNOWN, removalOf } from '../checks/removed-apis-table.ts';
import { type Upgrade, upgradeOf } from '../checks/versions-upgrade.ts';
import { chartPlaces } from './charts.ts';
import { filesOf } from './files.ts';
import { leftoversOf } from './leftovers.ts';
import { outOfSync } from './out-of-sync.ts';
import { type Compared, forThisCluster } from './overlays.ts';
import { isSecret, type Pair, pairsOf } from './pairs.ts';
import { rendersOf } from './renders.ts';
import { driftLapse, missingLapse, removedLapse } from './words.ts';

interface Options {
  gate: Gate;
  scope: AuditScope;
  /** With none, only what Argo CD and Flux say is reported. */
  worktrees: readonly Worktree[];
  signal: AbortSignal;
}

interface Outcome {
  lapses: Lapse[];
  gaps: Gap[];
  /** A repository or the cluster erred or did not answer. */
  failed?: true | undefined;
}

const inGit = (reason: string): Gap => ({ source: 'git', reason });

const hasFailed = (read?: Read<unknown>): boolean => read?.state === 'unknown' && read.obstacle === 'failed';

/** One origin at a time, since each may start a program. */
async function compareAll(found: (Place | Refusal)[], { gate, scope, signal }: Options): Promise<Compared[]> {
  const compared: Compared[] = [];
  for (const place of found) {
    if ('refused' in place || signal.aborted) continue;
    for (const render of await rendersOf(place, signal)) {
      compared.push({ render, pairs: await pairsOf(gate, render, scope.namespace) });
    }
  }
  return compared;
}

async function lapsesOf({ render, pairs }: Compared, { now, target = NEWEST_KNOWN }: Upgrade): Promise<Lapse[]> {
  const lapses: Lapse[] = [];
  let locate: ((pair: Pair) => { file: Lapse['file']; adapts: boolean }) | undefined;
  for (const pair of pairs) {
    const removal = removalOf(pair.wanted.apiVersion, pair.wanted.kind);
    const due = removal && removal.minor <= target ? removal : undefined;
    const missing = pair.live?.state === 'absent';
    if (!due && !missing && pair.drifts.length === 0) continue;
    locate ??= await filesOf(render);
    const { file, adapts } = locate(pair);
    if (due && !adapts) lapses.push({ ...removedLapse(pair, render, due, now), file });
    // That it cannot be applied says why it is missing.
    if (missing && !(due && due.minor <= (now ?? 0))) lapses.push({ ...missingLapse(pair, render), file });
    if (pair.drifts.length > 0) lapses.push({ ...driftLapse(pair, render), file });
  }
  return lapses;
}

function unreadIn(pairs: Pair[]): Gap[] {
  const secrets = new Set(pairs.filter(({ ref }) => isSecret(ref)).map(({ ref }) => refKey(ref))).size;
  return [
    ...pairs.flatMap(({ live }) => (live?.state === 'unknown' ? [{ source: 'kubernetes', reason: live.reason }] : [])),
    ...(secrets > 0
      ? [inGit(`Lookout never reads Secrets, so it did not compare the ${count(secrets, 'Secret')} in Git.`)]
      : []),
  ];
}

async function againstGit(survey: Survey, options: Options): Promise<Outcome & { chosen: Compared[] }> {
  const { gate, scope, signal } = options;
  const named = await placesFor(survey);
  const first = await compareAll(named, options);
  const claimed = new Set(first.flatMap(({ pairs }) => pairs.map(({ ref }) => refKey(ref))));
  const charts = await chartPlaces(
    survey,
    scope.namespace,
    first.map(({ render }) => render),
    claimed,
  );
  const all = [...first, ...(await compareAll(charts, options))];
  const { chosen, gaps } = forThisCluster(all, scope.cluster);
  const world = new World(gate.now);
  const upgrade = await collect(world, gate, () => upgradeOf(world, scope));
  const lapses: Lapse[] = [];
  for (const each of chosen) lapses.push(...(await lapsesOf(each, upgrade)));
  const reasons = [
    ...[...named, ...charts].flatMap((each) => ('refused' in each ? [each.refused] : [])),
    ...all.flatMap(({ render }) => render.obstacle ?? []),
    ...gaps,
    ...(signal.aborted ? ['The comparison with Git ran out of time.'] : []),
  ];
  const pairs = chosen.flatMap((each) => each.pairs);
  const failed =
    signal.aborted ||
    [...named, ...charts].some((each) => 'refused' in each && each.passing) ||
    all.some(({ render }) => render.failed) ||
    pairs.some(({ live }) => hasFailed(live));
  return { chosen, lapses, gaps: [...reasons.map(inGit), ...unreadIn(pairs)], failed: failed || undefined };
}

async function controllersWord({ read }: Survey, namespace: string, chosen: Compared[]): Promise<Outcome> {
  const shown = chosen.filter(({ pairs }) =>
    pairs.some(({ live, drifts }) => live?.state === 'absent' || drifts.length),
  );
  const explained = new Set(shown.flatMap(({ render }) => (render.owner ? [refKey(refOf(render.owner))] : [])));
  const lists = await Promise.all(
    Object.values(controllerKinds).map(async (kind) => {
      const everywhere = await read.list(kind);
      return everywhere.state === 'unknown' && namespace ? read.list(kind, namespace) : everywhere;
    }),
  );
  const owners = lists.flatMap(({ value = [] }) => value);
  const leftovers = await Promise.all(owners.map((owner) => leftoversOf(owner, namespace, read)));
  const unexplained = owners.filter((owner, at) => !explained.has(refKey(refOf(owner))) && !leftovers[at]?.explain);
  const unlisted = lists.flatMap((list) =>
    list.state === 'unknown' && list.obstacle !== 'left-out' ? [{ source: 'kubernetes', reason: list.reason }] : [],
  );
  return {
    failed: lists.some(hasFailed) || leftovers.some(({ failed }) => failed) || undefined,
    lapses: [
      ...leftovers.flatMap(({ lapses }) => lapses),
      ...unexplained.flatMap((owner) => outOfSync(owner, namespace)),
    ],
    gaps: [...unlisted, ...leftovers.flatMap(({ gaps }) => gaps)],
  };
}

/** The cluster against what its repositories yield. All that it returns is redacted. */
export async function gitDrift(options: Options): Promise<Outcome> {
  const { gate, scope, worktrees, signal } = options;
  const survey = { cluster: scope.cluster, worktrees, read: readsThrough(gate), signal };
  const own =
    worktrees.length > 0 ? await againstGit(survey, options) : { chosen: [], lapses: [], gaps: [], failed: undefined };
  const theirs = await controllersWord(survey, scope.namespace, own.chosen);
  const { text } = gate.redactor;
  return {
    failed: own.failed ?? theirs.failed,
    lapses: uniqueBy([...own.lapses, ...theirs.lapses], faultKey).map((lapse) => ({
      ...lapse,
      title: text(lapse.title),
      explanation: text(lapse.explanation),
      evidence: lapse.evidence.map((each) => ({ ...each, excerpt: text(each.excerpt) })),
    })),
    gaps: uniqueBy([...theirs.gaps, ...own.gaps], ({ reason }) => reason).map((gap) => ({
      ...gap,
      reason: text(gap.reason),
    })),
  };
}
