import type { Located, Origin, Worktree } from '../../domain/gitops.ts';
import { describeRef, type KubeObject, refOf } from '../../domain/objects.ts';
import { clip } from '../../domain/text.ts';
import { plainAddress } from './addresses.ts';
import { controllerKinds, type Delivery, deliveriesOf, type Remote } from './controllers.ts';
import { typeAt } from './layout.ts';
import type { ClusterReads, Refusal } from './reads.ts';
import { folderOf, joined, Snapshot } from './snapshot.ts';

export interface Survey {
  cluster: string;
  worktrees: readonly Worktree[];
  read: ClusterReads;
  signal: AbortSignal;
}

/** A repository at its newest commit. */
export interface Tip {
  snapshot: Snapshot;
  base: Located['base'];
}

export interface Place extends Tip {
  origin: Origin;
  /** The Application, Kustomization or HelmRelease that applies it. */
  owner?: KubeObject;
}

/** `unmatched`: the controller's repository is none of the configured ones, so other means may still find the source. */
export type Unplaced = Refusal & { unmatched?: boolean };

export async function tipOf(worktree: Worktree, signal: AbortSignal): Promise<Tip | Refusal> {
  const tip = await worktree.tip(signal);
  if (tip.state === 'unknown') return { refused: tip.reason, passing: true };
  if (!tip.value) return { refused: `Repository ${worktree.name} has no commit on its branch. Check its "branch".` };
  const snapshot = new Snapshot(worktree, tip.value.commit, signal);
  await snapshot.files();
  return snapshot.failure ? { refused: snapshot.failure.reason, passing: true } : { snapshot, base: tip.value };
}

async function tipFor(remote: Remote, owner: string, { worktrees, signal }: Survey): Promise<Tip | Unplaced> {
  const address = plainAddress(remote.address);
  const matching = worktrees.filter(({ addresses }) => addresses.some((each) => plainAddress(each) === address));
  const wanted = remote.revision.replace(/^refs\/heads\//, '');
  let refusal: Unplaced = {
    refused: `${owner} reads ${clip(address)}, which is not a configured repository. Add it to "repositories", or to one's "aliases".`,
    unmatched: true,
  };
  for (const worktree of matching) {
    const tip = await tipOf(worktree, signal);
    if ('refused' in tip || ['', 'HEAD', tip.base.branch].includes(wanted)) return tip;
    refusal = {
      refused: `${owner} follows ${clip(wanted, 80)}, not branch ${tip.base.branch} of ${worktree.name}, so a commit there would not reach the cluster. Change what it follows, or configure that branch.`,
    };
  }
  return refusal;
}

async function placeOf(delivery: Delivery, owner: string, survey: Survey): Promise<Place | Unplaced> {
  const { remote, namespace, release, values, recurse } = delivery;
  const [firstFile] = delivery.valuesFiles;
  let home = remote;
  let found = remote && (await tipFor(remote, owner, survey));
  if (
    firstFile?.remote &&
    (!found || ('refused' in found && !found.passing && firstFile.remote.address !== remote?.address))
  ) {
    home = firstFile.remote;
    found = await tipFor(home, owner, survey);
  }
  if (!found || !home) {
    const refused = `${owner} installs chart ${clip(delivery.chart ?? '', 80)} from a registry, and its values are in no configured repository. Add the one that holds them.`;
    return { refused, unmatched: true };
  }
  const [only, other] = survey.worktrees;
  const unmatched = 'refused' in found && found.unmatched ? found : undefined;
  const tip = unmatched && only && !other ? await tipOf(only, survey.signal) : found;
  if ('refused' in tip) return tip;
  const address = plainAddress(home.address);
  const own = delivery.valuesFiles.filter((file) => plainAddress(file.remote?.address ?? '') === address);
  const present = new Set(await tip.snapshot.files());
  const valuesFiles = own.map(({ path }) => path).filter((path) => present.has(path));
  const foreign = home !== remote;
  const path = foreign ? folderOf(firstFile?.path ?? '') : delivery.path;
  const type = foreign ? valuesFiles.length > 0 && 'helm' : await typeAt(tip.snapshot, path);
  const repository = tip.snapshot.worktree.name;
  if (!type) {
    const missing = clip(foreign ? (firstFile?.path ?? '') : path);
    return unmatched ?? { refused: `${owner} reads ${missing}, which ${repository} does not hold. Check that path.` };
  }
  const origin: Origin = { repository, type, path, ...(namespace && { namespace }) };
  if (type === 'plain') origin.recurse = recurse;
  if (type === 'helm') Object.assign(origin, { release, valuesFiles }, Object.keys(values).length > 0 && { values });
  if (foreign) origin.foreignChart = delivery.chart ?? delivery.path;
  // With some of its values in another repository, what the chart would render here is not what runs.
  else if (type === 'helm' && own.length < delivery.valuesFiles.length) {
    const last = delivery.valuesFiles.findLast((file) => !own.includes(file));
    const rest = delivery.valuesFiles.filter((file) => file.remote?.address === last?.remote?.address);
    return placeOf({ ...delivery, remote: undefined, chart: path, valuesFiles: rest }, owner, survey);
  }
  return { ...tip, origin };
}

/** One entry for each source of an Application, a Kustomization or a HelmRelease. */
export async function placesOf(
  deliveries: Delivery[],
  owner: KubeObject,
  survey: Survey,
): Promise<(Place | Unplaced)[]> {
  return Promise.all(deliveries.map((each) => placeOf(each, describeRef(refOf(owner)), survey)));
}

/** The configuration's `origins` for this cluster. One whose path does not exist is left out. */
export async function mappedPlaces({ cluster, worktrees, signal }: Survey): Promise<(Place | Refusal)[]> {
  const places = worktrees.map(async (worktree): Promise<(Place | Refusal)[]> => {
    const mapped = worktree.origins.filter(({ clusters }) => clusters?.includes(cluster) ?? true);
    if (mapped.length === 0) return [];
    const tip = await tipOf(worktree, signal);
    if ('refused' in tip) return [tip];
    const found: Place[] = [];
    for (const { clusters: _, ...given } of mapped) {
      const path = joined(given.path);
      const type = path === undefined ? undefined : await typeAt(tip.snapshot, path);
      if (path === undefined || !type) continue;
      found.push({ ...tip, origin: { ...given, repository: worktree.name, path, type: given.type ?? type } });
    }
    return found;
  });
  return (await Promise.all(places)).flat();
}

/** Every place in the repositories that a controller or the configuration ties to the cluster, the controllers' first. */
export async function placesFor(survey: Survey): Promise<(Place | Refusal)[]> {
  const found: (Place | Refusal)[] = [];
  for (const kind of Object.values(controllerKinds)) {
    const owners = await survey.read.list(kind);
    if (owners.state === 'unknown' && owners.obstacle !== 'left-out') found.push({ refused: owners.reason });
    for (const owner of owners.value ?? []) {
      const deliveries = await deliveriesOf(owner, survey.read);
      if (deliveries.state === 'unknown') found.push({ refused: deliveries.reason });
      // An Application may deliver to another cluster. Its destination then has a server or a name of its own.
      if (!deliversHere(owner, survey.cluster)) continue;
      const places = await placesOf(deliveries.value ?? [], owner, survey);
      found.push(...places.map((place) => ({ ...place, owner })));
    }
  }
  return [...found, ...(await mappedPlaces(survey))];
}

function deliversHere({ spec }: KubeObject, cluster: string): boolean {
  const { destination, kubeConfig } = (spec ?? {}) as { destination?: Record<string, string>; kubeConfig?: unknown };
  if (destination?.name) return ['in-cluster', cluster].includes(destination.name);
  return !kubeConfig && (destination?.server?.includes('//kubernetes.default.svc') ?? true);
}
