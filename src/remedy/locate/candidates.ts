import { type Fields, isFields } from '../../domain/json.ts';
import { describeRef, groupOf, type KubeObject, namespaceOf, type Ref } from '../../domain/objects.ts';
import { listOf } from '../../domain/text.ts';
import { textAt } from './controllers.ts';
import { layersOf, manifestsOf } from './layout.ts';
import type { Place } from './origins.ts';
import type { Refusal } from './reads.ts';
import { isManifest, joined } from './snapshot.ts';
import { sameScalar } from './values.ts';

export interface Candidate extends Place {
  rendered: KubeObject | undefined;
  /** Whether it puts the object in its namespace by name, and not merely in none. */
  namesNamespace: boolean;
  /** How many of its values the live object lacks, and how many it has. */
  unlike: number;
  like: number;
}

/** Kustomize ends a generated name with a hash of the content. */
export function withoutHash(name: string): string {
  return name.replace(/-[245-9bcdfghkmt]{10}$/, '');
}

/** The object among what an origin yields. A generated ConfigMap or Secret is the same one under another hash. */
export function findObject(objects: readonly KubeObject[], ref: Ref, namespace?: string): KubeObject | undefined {
  const near = objects.filter(
    (each) =>
      each.kind === ref.kind &&
      groupOf(each.apiVersion) === ref.group &&
      (!ref.namespace || (namespaceOf(each) || namespace || ref.namespace) === ref.namespace),
  );
  const name = (each: KubeObject): string => textAt(each, 'metadata.name') ?? '';
  const generated = ['ConfigMap', 'Secret'].includes(ref.kind) && withoutHash(ref.name) !== ref.name;
  return (
    near.find((each) => name(each) === ref.name) ??
    near.find(
      (each) =>
        generated && withoutHash(name(each)) !== name(each) && withoutHash(name(each)) === withoutHash(ref.name),
    )
  );
}

function leavesOf(value: unknown, path = ''): [string, string][] {
  if (Array.isArray(value))
    return value.flatMap((item, at) => leavesOf(item, `${path}[${textAt(item, 'name') ?? at}]`));
  if (isFields(value)) return Object.entries(value).flatMap(([key, item]) => leavesOf(item, `${path}.${key}`));
  return value === null || value === undefined ? [] : [[path, String(value)]];
}

/** Later documents win, as patches do. Fields that only the live object has are defaults, and do not count. */
export function likeness(documents: unknown[], live: KubeObject | undefined): Pick<Candidate, 'like' | 'unlike'> {
  const actual = new Map(leavesOf(live));
  const wanted = [...new Map(live ? documents.flatMap((each) => leavesOf(each)) : [])].filter(
    ([path]) => !/^\.(apiVersion|metadata\.name(space)?)$/.test(path) && !actual.get(path)?.includes('[redacted'),
  );
  const like = wanted.filter(([path, value]) => sameScalar(value, actual.get(path))).length;
  return { like, unlike: wanted.length - like };
}

type Sketch = Omit<Candidate, keyof Place | 'rendered'>;

/** What the files alone say, where kustomize is missing or fails. */
async function sketchManifests({ snapshot, origin }: Place, ref: Ref, live?: KubeObject): Promise<Sketch | undefined> {
  const layers = origin.type === 'kustomize' ? (await layersOf(snapshot, origin.path)).kustomizations : [];
  const names = new Set([withoutHash(ref.name)]);
  for (const { document } of layers) {
    const [prefix = '', suffix = ''] = ['namePrefix', 'nameSuffix'].map((key) => textAt(document, key));
    for (const name of [...names].filter((each) => each.startsWith(prefix) && each.endsWith(suffix))) {
      names.add(name.slice(prefix.length, name.length - suffix.length));
    }
  }
  const documents = (await snapshot.documents(await manifestsOf(snapshot, origin), ref.kind))
    .map(({ document }) => document)
    .filter((each) => each.kind === ref.kind && names.has(textAt(each, 'metadata.name') ?? ''));
  const generators = layers.flatMap(
    ({ document }) => document[ref.kind === 'ConfigMap' ? 'configMapGenerator' : ''] ?? [],
  );
  if (documents.length === 0 && !generators.some((each) => names.has(textAt(each, 'name') ?? ''))) return undefined;
  const namespace =
    layers.map(({ document }) => textAt(document, 'namespace')).find(Boolean) ??
    documents.map((each) => textAt(each, 'metadata.namespace')).findLast(Boolean) ??
    origin.namespace;
  if (ref.namespace && namespace && namespace !== ref.namespace) return undefined;
  return { namesNamespace: Boolean(namespace), ...likeness(documents, live) };
}

/** Without helm, a chart is known by the names that it gives its objects, and values by whether they show in one. */
async function sketchChart({ snapshot, origin }: Place, ref: Ref, live?: KubeObject): Promise<Sketch | undefined> {
  if (ref.namespace && origin.namespace && origin.namespace !== ref.namespace) return undefined;
  const read = async (paths: string[]): Promise<Fields[]> =>
    (await snapshot.documents(paths)).map(({ document }) => document);
  const chart = textAt((await read([joined(origin.path, 'Chart.yaml') ?? '']))[0], 'name') ?? origin.foreignChart;
  const label = live?.metadata?.labels?.['helm.sh/chart']?.replace(/-v?\d+\.\d+.*$/, '');
  if (chart && (label ? label !== chart : !`-${ref.name}-`.includes(`-${chart}-`))) return undefined;
  const files = [joined(origin.path, 'values.yaml') ?? '', ...(origin.valuesFiles ?? [])];
  const shown = leavesOf(live).map(([, value]) => value);
  const values = [...new Map((await read(files)).flatMap((each) => leavesOf(each))).values()];
  const like = values.filter((value) => shown.some((each) => sameScalar(value, each) || each.endsWith(`:${value}`)));
  return { namesNamespace: Boolean(origin.namespace), like: like.length, unlike: 0 };
}

/** Undefined if the place does not yield the object. */
export async function candidateAt(
  place: Place,
  ref: Ref,
  live: KubeObject | undefined,
): Promise<Candidate | undefined> {
  const { snapshot, origin } = place;
  const objects = origin.foreignChart ? undefined : (await snapshot.render(origin)).value;
  if (!objects) {
    const sketch = await (origin.type === 'helm' ? sketchChart : sketchManifests)(place, ref, live);
    return sketch && { ...place, ...sketch, rendered: undefined };
  }
  const rendered = findObject(objects, ref, origin.namespace);
  if (!rendered) return undefined;
  // Two environments in one folder: only a search, which takes each file alone, can tell them apart.
  const twin = findObject(
    objects.filter((each) => each !== rendered),
    ref,
    origin.namespace,
  );
  if (twin && origin.type === 'plain' && !isManifest(origin.path)) return undefined;
  const namesNamespace = Boolean(namespaceOf(rendered) || origin.namespace);
  return { ...place, rendered: structuredClone(rendered), namesNamespace, ...likeness([rendered], live) };
}

export function labelOf({ origin: { repository, path, valuesFiles = [] } }: Place): string {
  return `${repository}:${path || '.'}${valuesFiles.length ? ` with ${valuesFiles.join(', ')}` : ''}`;
}

export function isNamedFor({ origin }: Place, name: string): boolean {
  const words = (text: string): string => `/${text.toLowerCase().replace(/[._-]/g, '/')}/`;
  return name !== '' && [origin.path, ...(origin.valuesFiles ?? [])].some((path) => words(path).includes(words(name)));
}

/** The one that the namespace, the cluster's name or the live object singles out. Undefined if there are none. */
export function choose(candidates: Candidate[], ref: Ref, cluster: string): Candidate | Refusal | undefined {
  const tests: ((candidate: Candidate) => number)[] = [
    (each) => Number(isNamedFor(each, cluster)),
    (each) => Number(each.namesNamespace),
    (each) => -each.unlike,
    (each) => each.like,
    (each) => Number(isNamedFor(each, ref.namespace)),
  ];
  const best = tests.reduce((left, score) => {
    const top = Math.max(...left.map(score));
    return left.filter((each) => score(each) === top);
  }, candidates);
  if (best.length < 2) return best[0];
  return {
    refused: `${describeRef(ref)} could come from ${listOf(best.map(labelOf))}, and nothing tells them apart. Name the right one in the repository's "origins", with its "clusters", or give its folder as --repo.`,
  };
}
