import { type Fields, isFields } from '../../domain/json.ts';
import { describeRef, type KubeObject, nameOf, namespaceOf, type Ref, refOf } from '../../domain/objects.ts';
import { fieldAt } from '../../domain/queries.ts';
import { absent, present, type Read } from '../../domain/reads.ts';
import type { ClusterReads } from './reads.ts';
import { documentsIn, joined } from './snapshot.ts';

/** A repository as a controller names it. The address is only ever compared, never contacted. */
export interface Remote {
  address: string;
  /** A branch, a tag or a commit. Empty or `HEAD` for the default branch. */
  revision: string;
}

/** What a controller says about one source of its objects. */
export interface Delivery {
  /** Undefined for a chart from a registry. */
  remote: Remote | undefined;
  path: string;
  chart?: string | undefined;
  namespace: string | undefined;
  recurse: boolean;
  release: string | undefined;
  valuesFiles: { remote: Remote | undefined; path: string }[];
  values: Fields;
}

export const controllerKinds = {
  application: { group: 'argoproj.io', kind: 'Application' },
  kustomization: { group: 'kustomize.toolkit.fluxcd.io', kind: 'Kustomization' },
  release: { group: 'helm.toolkit.fluxcd.io', kind: 'HelmRelease' },
};

export function textAt(value: unknown, path: string): string | undefined {
  const found = fieldAt(value, path);
  return typeof found === 'string' && found !== '' ? found : undefined;
}

function listAt(value: unknown, path: string): unknown[] {
  const found = fieldAt(value, path);
  return Array.isArray(found) ? found : [];
}

function fieldsAt(value: unknown, path: string): Fields | undefined {
  const found = fieldAt(value, path);
  return isFields(found) ? found : undefined;
}

/** An id that was copied from another object does not count. Helm charts set the instance label too. */
async function applicationOf(live: KubeObject, read: ClusterReads): Promise<Read<KubeObject>> {
  const { annotations = {}, labels = {} } = live.metadata ?? {};
  const ref = refOf(live);
  const [, app, type, namespace, name] =
    /^([^:]+):([^:]+):([^/]*)\/(.+)$/.exec(annotations['argocd.argoproj.io/tracking-id'] ?? '') ?? [];
  const tracked = type === `${ref.group}/${ref.kind}` && name === ref.name && ['', namespace].includes(ref.namespace);
  const id = tracked ? app : (labels['argocd.argoproj.io/instance'] ?? labels['app.kubernetes.io/instance']);
  if (!id) return absent;
  const [appName = '', appNamespace] = id.split(/[_/]/).reverse();
  const lists = (application: KubeObject): boolean =>
    listAt(application, 'status.resources').some(
      (each) =>
        textAt(each, 'kind') === ref.kind &&
        textAt(each, 'name') === ref.name &&
        (textAt(each, 'namespace') ?? '') === ref.namespace,
    );
  const usual = await read.get({ ...controllerKinds.application, namespace: appNamespace ?? 'argocd', name: appName });
  if (usual.value && (tracked || lists(usual.value))) return usual;
  const all = appNamespace ? usual : await read.list(controllerKinds.application);
  const named = Array.isArray(all.value) ? all.value.filter((each) => nameOf(each) === appName) : [];
  const [only, other] = tracked && named.length === 1 ? named : named.filter(lists);
  if (only && !other) return present(only);
  return tracked && all.state === 'unknown' ? all : absent;
}

/** The Application, HelmRelease or Kustomization that applies the object. */
export async function controllerOf(live: KubeObject, read: ClusterReads): Promise<Read<KubeObject>> {
  for (const type of [controllerKinds.release, controllerKinds.kustomization]) {
    const [name, namespace] = ['name', 'namespace'].map((key) => live.metadata?.labels?.[`${type.group}/${key}`]);
    if (name && namespace) return read.get({ ...type, namespace, name });
  }
  return applicationOf(live, read);
}

/** Helm's `--set`: dots nest unless escaped, `[0]` indexes, and whole numbers, booleans and null are typed. */
function setParameter(values: Fields, parameter: unknown): void {
  const keys = (textAt(parameter, 'name')?.match(/\[\d{1,3}\]|(?:\\.|[^.[\\])+/g) ?? []).map((key) =>
    key.startsWith('[') ? Number(key.slice(1, -1)) : key.replace(/\\(.)/g, '$1'),
  );
  if (keys.includes('__proto__')) return;
  const text = textAt(parameter, 'value') ?? '';
  const typed = fieldAt(parameter, 'forceString') !== true && /^(true|false|null|0|-?[1-9]\d{0,14})$/.test(text);
  let node = values;
  for (const [at, key] of keys.entries()) {
    const next = keys[at + 1];
    if (next === undefined) node[key] = typed ? JSON.parse(text) : text;
    else if (typeof node[key] !== 'object' || node[key] === null) node[key] = typeof next === 'number' ? [] : {};
    node = node[key] as Fields;
  }
}

function remoteOf(source: unknown): Remote | undefined {
  const address = textAt(source, 'repoURL');
  if (!address || textAt(source, 'chart') || address.startsWith('oci:')) return undefined;
  return { address, revision: textAt(source, 'targetRevision') ?? '' };
}

function argoDeliveries(application: KubeObject): Delivery[] {
  const several = listAt(application, 'spec.sources');
  const sources = several.length ? several : [fieldAt(application, 'spec.source')];
  return sources.flatMap((source): Delivery[] => {
    const [given, chart] = [textAt(source, 'path'), textAt(source, 'chart')];
    const path = joined(given ?? '');
    if (!isFields(source) || path === undefined || (!given && !chart && source.ref)) return [];
    const valuesFiles = listAt(source, 'helm.valueFiles').flatMap((file) => {
      if (typeof file !== 'string' || file.includes('://')) return [];
      const [, ref, rest = file] = /^\$([^/]+)\/(.*)$/.exec(file) ?? [];
      const remote = remoteOf(ref ? sources.find((each) => textAt(each, 'ref') === ref) : source);
      const place = joined(ref || file.startsWith('/') ? '' : path, rest);
      return remote && place ? [{ remote, path: place }] : [];
    });
    const values = structuredClone(
      fieldsAt(source, 'helm.valuesObject') ?? documentsIn(textAt(source, 'helm.values'))[0] ?? {},
    );
    for (const parameter of listAt(source, 'helm.parameters')) setParameter(values, parameter);
    const namespace = textAt(application, 'spec.destination.namespace');
    const release = textAt(source, 'helm.releaseName') ?? nameOf(application);
    const recurse = fieldAt(source, 'directory.recurse') === true;
    return [{ remote: remoteOf(source), path, chart, namespace, recurse, release, valuesFiles, values }];
  });
}

async function fluxRemote(owner: KubeObject, sourceRef: unknown, read: ClusterReads): Promise<Read<Remote>> {
  if (textAt(sourceRef, 'kind') !== 'GitRepository') return absent;
  const ref: Ref = {
    group: 'source.toolkit.fluxcd.io',
    kind: 'GitRepository',
    namespace: textAt(sourceRef, 'namespace') ?? namespaceOf(owner),
    name: textAt(sourceRef, 'name') ?? '',
  };
  const source = await read.get(ref);
  if (source.state === 'unknown') return source;
  const address = textAt(source.value, 'spec.url');
  if (!address) return { state: 'unknown', obstacle: 'unavailable', reason: `${describeRef(ref)} does not exist.` };
  const pins = ['commit', 'name', 'semver', 'tag', 'branch'].map((key) => textAt(source.value, `spec.ref.${key}`));
  return present({ address, revision: pins.find(Boolean) ?? 'master' });
}

export async function deliveriesOf(owner: KubeObject, read: ClusterReads): Promise<Read<Delivery[]>> {
  if (owner.kind === 'Application') return present(argoDeliveries(owner));
  const isRelease = owner.kind === 'HelmRelease';
  const spec = fieldAt(owner, isRelease ? 'spec.chart.spec' : 'spec');
  const source = await fluxRemote(owner, fieldAt(spec, 'sourceRef'), read);
  if (source.state === 'unknown') return source;
  const remote = source.value;
  const given = textAt(spec, isRelease ? 'chart' : 'path');
  const path = joined(given ?? '');
  if (path === undefined || (!remote && !isRelease)) return present([]);
  const target = textAt(owner, 'spec.targetNamespace');
  const files = remote ? listAt(spec, 'valuesFiles').flatMap((file) => joined(String(file)) ?? []) : [];
  return present([
    {
      remote,
      path,
      chart: remote ? undefined : (given ?? textAt(owner, 'spec.chartRef.name')),
      namespace: target ?? (isRelease ? namespaceOf(owner) : undefined),
      recurse: true,
      release: textAt(owner, 'spec.releaseName') ?? (target ? `${target}-${nameOf(owner)}` : nameOf(owner)),
      valuesFiles: files.map((file) => ({ remote, path: file })),
      values: fieldsAt(owner, 'spec.values') ?? {},
    },
  ]);
}
