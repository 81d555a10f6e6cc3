import type { Origin } from '../../domain/gitops.ts';
import type { KubeObject, Ref } from '../../domain/objects.ts';
import { count } from '../../domain/text.ts';
import { type Candidate, candidateAt } from './candidates.ts';
import { textAt } from './controllers.ts';
import { isChart, isKustomization, layersOf } from './layout.ts';
import type { Tip } from './origins.ts';
import type { Refusal } from './reads.ts';
import { folderOf, isManifest, isUnder, type Snapshot } from './snapshot.ts';

const MAX_FILES = 2000;
const MAX_RENDERS = 60;

type Found = Omit<Origin, 'repository'>;

async function mentions(snapshot: Snapshot, files: string[], word: string): Promise<boolean> {
  for (const file of files) if ((await snapshot.text(file))?.toLowerCase().includes(word.toLowerCase())) return true;
  return false;
}

/** A chart with its own values alone, and with each other values file in it. */
async function chartOrigins(snapshot: Snapshot, path: string, ref: Ref, live?: KubeObject): Promise<Found[]> {
  const files = await snapshot.files(path);
  const inside = (file: string): string => file.slice(path ? path.length + 1 : 0);
  const hasDependencies = files.some((file) => /^(charts\/|Chart\.lock$)/.test(inside(file)));
  const templates = files.filter((file) => inside(file).startsWith('templates/'));
  if (!hasDependencies && !(await mentions(snapshot, templates, ref.kind))) return [];
  const { annotations = {}, labels = {} } = live?.metadata ?? {};
  const release = annotations['meta.helm.sh/release-name'] ?? labels['app.kubernetes.io/instance'] ?? ref.name;
  const others = files.filter((file) =>
    /^(?!values\.yaml$|templates\/|charts\/|ci\/).*values.*\.ya?ml$/.test(inside(file)),
  );
  return [[], ...others.map((file) => [file])].map((valuesFiles) => ({
    type: 'helm',
    path,
    release,
    valuesFiles,
    ...(ref.namespace && { namespace: ref.namespace }),
  }));
}

/** Teams also keep an environment's values away from its chart. Such a file counts only if it explains the object better. */
async function withValuesFrom(files: string[], found: Candidate[], ref: Ref, live?: KubeObject): Promise<Candidate[]> {
  const chart = found.find(({ origin }) => origin.type === 'helm');
  const exact = found.some(({ rendered, unlike }) => rendered && unlike === 0);
  if (!chart || exact || files.length > MAX_RENDERS) return [];
  const better: Candidate[] = [];
  for (const file of files) {
    const each = await candidateAt({ ...chart, origin: { ...chart.origin, valuesFiles: [file] } }, ref, live);
    if (each && found.every(({ like, unlike }) => each.like > like && each.unlike <= unlike)) better.push(each);
  }
  return better;
}

/** Everything in one repository that yields the object. A base counts only if no overlay does. */
export async function search(tip: Tip, ref: Ref, live: KubeObject | undefined): Promise<Candidate[] | Refusal> {
  const { snapshot } = tip;
  const repository = snapshot.worktree.name;
  const tooMuch = (what: string): Refusal => ({
    refused: `Repository ${repository} has too much to search: ${what}. Name the object's folder in its "origins".`,
  });
  const files = (await snapshot.files()).filter((file) => isManifest(file) || isKustomization(file));
  if (files.length > MAX_FILES) return tooMuch(`more than ${count(MAX_FILES, 'YAML and JSON file')}`);

  const allCharts = files.filter(isChart).map(folderOf);
  const charts = allCharts.filter((chart) => !allCharts.some((outer) => outer !== chart && isUnder(chart, outer)));
  const outside = files.filter((file) => !charts.some((chart) => isUnder(file, chart)));
  const documents = await snapshot.documents(outside, ref.kind);
  const holders = new Set(documents.filter(({ document }) => document.kind === ref.kind).map(({ path }) => path));
  const [used, bases, overlays] = [new Set<string>(), new Set<string>(), [] as string[]];
  for (const path of outside.filter(isKustomization).map(folderOf)) {
    const layers = await layersOf(snapshot, path);
    const [own, ...below] = layers.kustomizations;
    for (const file of layers.files) used.add(file);
    for (const layer of below) bases.add(folderOf(layer.path));
    const generates = layers.kustomizations.some(({ document }) =>
      Object.keys(document).some((key) =>
        ['helmcharts', `${ref.kind.toLowerCase()}generator`].includes(key.toLowerCase()),
      ),
    );
    const relevant = generates || layers.files.some((file) => holders.has(file));
    if (relevant && own?.document.kind !== 'Component') overlays.push(path);
  }
  const plain = documents
    .filter(
      ({ path, document }) =>
        !used.has(path) && document.kind === ref.kind && textAt(document, 'metadata.name') === ref.name,
    )
    .map(({ path }) => path);
  const kustomized = (paths: string[]): Found[] => paths.map((path) => ({ type: 'kustomize', path }));
  const first: Found[] = [
    ...[...new Set(plain)].map((path): Found => ({ type: 'plain', path })),
    ...kustomized(overlays.filter((path) => !bases.has(path))),
  ];
  for (const chart of charts) first.push(...(await chartOrigins(snapshot, chart, ref, live)));

  const found: Candidate[] = [];
  for (const round of [first, kustomized(overlays.filter((path) => bases.has(path)))]) {
    if (round.length > MAX_RENDERS) return tooMuch(`more than ${MAX_RENDERS} places that may yield a ${ref.kind}`);
    for (const origin of round) {
      const candidate = await candidateAt({ ...tip, origin: { repository, ...origin } }, ref, live);
      if (candidate) found.push(candidate);
    }
    if (found.length > 0) break;
  }
  const values = outside.filter((file) => /values/i.test(file) && !used.has(file));
  found.push(...(await withValuesFrom(values, found, ref, live)));
  return snapshot.failure ? { refused: snapshot.failure.reason, passing: true } : found;
}
