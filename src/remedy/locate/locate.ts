import type { Located } from '../../domain/gitops.ts';
import { describeRef, type KubeObject, type Ref, refKey, refOf } from '../../domain/objects.ts';
import { listOf } from '../../domain/text.ts';
import { type Candidate, candidateAt, choose } from './candidates.ts';
import { controllerOf, deliveriesOf, textAt } from './controllers.ts';
import { manifestsOf } from './layout.ts';
import { mappedPlaces, type Place, placesOf, type Survey, tipOf, type Unplaced } from './origins.ts';
import type { Refusal } from './reads.ts';
import { search } from './search.ts';

type Source = Place & Pick<Located, 'rendered' | 'valuesIn'>;

function isPlace(each: Place | Refusal): each is Place {
  return !('refused' in each);
}

async function among(
  places: Place[],
  ref: Ref,
  live: KubeObject | undefined,
  cluster: string,
): Promise<Candidate | Refusal | undefined> {
  const candidates: Candidate[] = [];
  for (const place of places) {
    const candidate = await candidateAt(place, ref, live);
    if (candidate) candidates.push(candidate);
  }
  return choose(candidates, ref, cluster);
}

/** The files that declare an Application or a HelmRelease, and so hold the values that it sets itself. */
async function declarationOf(owner: KubeObject, survey: Survey): Promise<(Place & { files: string[] }) | undefined> {
  const ref = refOf(owner);
  const source = await sourceOf(ref, owner, survey, false);
  if ('refused' in source) return undefined;
  const files = (await source.snapshot.documents(await manifestsOf(source.snapshot, source.origin), ref.kind))
    .filter(({ document }) => document.kind === ref.kind && textAt(document, 'metadata.name') === ref.name)
    .map(({ path }) => path);
  return files.length ? { ...source, files: [...new Set(files)] } : undefined;
}

async function traced(
  ref: Ref,
  live: KubeObject,
  survey: Survey,
  deep: boolean,
): Promise<Source | Unplaced | undefined> {
  const controller = await controllerOf(live, survey.read);
  const owner = controller.value;
  const deliveries = owner ? await deliveriesOf(owner, survey.read) : controller;
  if (deliveries.state === 'unknown' && deliveries.obstacle === 'failed')
    return { refused: deliveries.reason, passing: true };
  if (!owner || !Array.isArray(deliveries.value)) return undefined;
  const all = await placesOf(deliveries.value, owner, survey);
  const places = all.filter(isPlace);
  const refusals = all.filter((each): each is Unplaced => !isPlace(each));
  const refusal = refusals.find(({ unmatched }) => !unmatched) ?? refusals[0];
  const [only] = all.length === 1 ? places : [];
  // The controller's word stands even where the folder no longer yields the object, or cannot be rendered.
  const chosen = (await among(places, ref, live, survey.cluster)) ?? (only && { ...only, rendered: undefined });
  if (chosen && 'refused' in chosen) return chosen;
  const inline = deliveries.value.find(({ chart, values }) => (chosen ? chosen.origin.values === values : chart));
  const declared =
    inline && deep && refKey(refOf(owner)) !== refKey(ref) ? await declarationOf(owner, survey) : undefined;
  if (!inline || !declared) return chosen ?? refusal;
  if (chosen)
    return declared.snapshot.worktree === chosen.snapshot.worktree ? { ...chosen, valuesIn: declared.files } : chosen;
  if (refusal && !refusal.unmatched) return refusal;
  const { snapshot, base, origin, files } = declared;
  const { chart: foreignChart, release, namespace, values } = inline;
  const path = files.at(-1) ?? origin.path;
  return {
    snapshot,
    base,
    origin: { repository: origin.repository, type: 'helm', path, foreignChart, release, namespace, values },
    rendered: undefined,
    valuesIn: files,
  };
}

async function searched(
  ref: Ref,
  live: KubeObject | undefined,
  survey: Survey,
): Promise<Candidate | Refusal | undefined> {
  const candidates: Candidate[] = [];
  for (const worktree of survey.worktrees) {
    // Origins that are all for other clusters say that nothing in the repository is for this one.
    const { origins } = worktree;
    if (origins.length > 0 && origins.every(({ clusters }) => clusters && !clusters.includes(survey.cluster))) continue;
    const tip = await tipOf(worktree, survey.signal);
    const found = 'refused' in tip ? tip : await search(tip, ref, live);
    if ('refused' in found) return found;
    candidates.push(...found);
  }
  return choose(candidates, ref, survey.cluster);
}

async function sourceOf(
  ref: Ref,
  live: KubeObject | undefined,
  survey: Survey,
  deep: boolean,
): Promise<Source | Refusal> {
  const byController = live && (await traced(ref, live, survey, deep));
  const unmatched = byController && 'refused' in byController && byController.unmatched ? byController : undefined;
  if (byController && !unmatched) return byController;
  const mapped = await mappedPlaces(survey);
  const byConfiguration =
    (await among(mapped.filter(isPlace), ref, live, survey.cluster)) ??
    mapped.find((each): each is Refusal => !isPlace(each));
  if (byConfiguration) return byConfiguration;
  // The controller named another repository, so a look-alike in one of several would be a guess.
  const found = unmatched && survey.worktrees.length > 1 ? undefined : await searched(ref, live, survey);
  const names = listOf(survey.worktrees.map(({ name }) => name));
  const nothing = `Nothing in ${names} yields ${describeRef(ref)}. If it comes from there, name its folder in the repository's "origins".`;
  return found ?? { refused: unmatched?.refused ?? `${nothing}${await firstBroken(mapped.filter(isPlace))}` };
}

/** A file that does not parse may be the one that holds the object. As a sentence with a leading space, or nothing. */
async function firstBroken(places: Place[]): Promise<string> {
  for (const { snapshot, origin } of places.filter((place) => place.origin.type === 'plain')) {
    const read = await snapshot.render(origin);
    if (read.state === 'unknown') return ` Not all could be read: ${read.reason}`;
  }
  return '';
}

/** Where an object comes from: by its controller's word, else by the configured origins, else by a search. */
export async function locate({ object, ...survey }: Survey & { object: Ref }): Promise<Located | Refusal> {
  if (survey.worktrees.length === 0) return { refused: 'No repository is configured. Add one to "repositories".' };
  const live = await survey.read.get(object);
  if (live.state === 'unknown' && live.obstacle === 'failed') return { refused: live.reason, passing: true };
  const source = await sourceOf(object, live.value, survey, true);
  if (survey.signal.aborted)
    return { refused: `Time ran out while finding the source of ${describeRef(object)}.`, passing: true };
  if ('refused' in source) return source;
  const { snapshot, origin, base, rendered, valuesIn } = source;
  return { worktree: snapshot.worktree, origin, base, rendered, ...(valuesIn && { valuesIn }) };
}
