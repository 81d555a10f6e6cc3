import { formatPath, isWithin, type Segment } from '../../../domain/field-paths.ts';
import { type Fields, isFields } from '../../../domain/json.ts';
import { type KubeObject, nameOf, refOf } from '../../../domain/objects.ts';
import { fieldAt } from '../../../domain/queries.ts';
import type { Drift } from './compare.ts';

/** An entry of Argo CD's `ignoreDifferences`, or of a HelmRelease's `driftDetection.ignore`. */
interface Ignored {
  group?: string;
  kind?: string;
  name?: string;
  namespace?: string;
  jsonPointers?: string[];
  jqPathExpressions?: string[];
  managedFieldsManagers?: string[];
}

export interface Circumstances {
  wanted: KubeObject;
  live: KubeObject;
  /** The controller that applies it. */
  owner: KubeObject | undefined;
  /** Undefined if the autoscalers could not be read. */
  autoscaled: boolean | undefined;
  /** In a recording, placeholders were numbered by another run. */
  samePlaceholders: boolean;
}

const BOOKKEEPING =
  /(^|\.)metadata\.(labels|annotations)\.(kubectl\.kubernetes\.io\/restartedAt|kubernetes\.io\/(change-cause|metadata\.name)|(deployment|([\w.]+\.)?config)\.kubernetes\.io\/|deprecated\.daemonset\.|meta\.helm\.sh\/|argocd\.argoproj\.io\/|[\w.]+\.fluxcd\.io\/|applyset\.kubernetes\.io\/)|^metadata\.labels\.app\.kubernetes\.io\/(instance|managed-by)$/;
/** Filled in by others whatever Git says, or only a second name for another field. */
const NOT_GITS = /\.caBundle$|\.serviceAccount$|\.(creationTimestamp|status\.phase)$|^secrets\b/;
const TIME = /^\d{4}-?\d\d-?\d\d[T ]?\d\d:?\d\d/;

function listAt(value: unknown, path: string): Fields[] {
  const found = fieldAt(value, path);
  return Array.isArray(found) ? found.filter(isFields) : [];
}

/** Hooks come and go, a finished Job may be cleaned up, and a controller can be told to leave an object alone. */
export function isTransient(object: KubeObject): boolean {
  const notes = object.metadata?.annotations ?? {};
  return (
    ['helm.sh/hook', 'argocd.argoproj.io/hook'].some((key) => key in notes) ||
    String(notes['config.kubernetes.io/local-config']) === 'true' ||
    /^(ignore|ifnotpresent)$/i.test(notes['kustomize.toolkit.fluxcd.io/ssa'] ?? '') ||
    notes['kustomize.toolkit.fluxcd.io/reconcile'] === 'disabled' ||
    notes['helm.toolkit.fluxcd.io/driftDetection'] === 'disabled' ||
    (object.kind === 'Job' && fieldAt(object, 'spec.ttlSecondsAfterFinished') !== undefined)
  );
}

function rulesFor({ owner, live }: Circumstances): Ignored[] {
  const flux = listAt(owner, 'spec.driftDetection.ignore').map(({ paths, target }) => ({
    group: '*',
    ...(isFields(target) && target),
    jsonPointers: paths,
  }));
  const ref = refOf(live);
  return ([...listAt(owner, 'spec.ignoreDifferences'), ...flux] as Ignored[]).filter(
    (rule) =>
      ['*', ref.group].includes(rule.group ?? '') &&
      (['kind', 'name', 'namespace'] as const).every((key) => ['*', '', ref[key]].includes(rule[key] ?? '')),
  );
}

function isUnderPointer(pointer: string, { segments }: Drift, { wanted, live }: Circumstances): boolean {
  const steps = pointer.split('/').slice(1);
  return [live, wanted].some((object) => {
    let value: unknown = object;
    return steps.every((step, depth) => {
      const [key, segment] = [step.replaceAll('~1', '/').replaceAll('~0', '~'), segments[depth]];
      value = (value as Fields | undefined)?.[key];
      if (typeof segment !== 'object') return segment === key;
      return String(segment.key ? (value as Fields | undefined)?.[segment.key] : key) === String(segment.value);
    });
  });
}

/** Reads paths, `[]` and `select(.name == "x")`. Any other condition counts as true, which ignores more. */
function isUnderJq(expression: string, segments: readonly Segment[]): boolean {
  const steps: (string | { name?: string })[] = [];
  const tokens =
    /select\((?:\s*\.name\s*==\s*"([^"]*)"\s*\)|(?:[^()]|\([^()]*\))*\))|\.?\["([^"]*)"\]|\."([^"]*)"|\.([\w-]+)|\[\d*\]/g;
  for (const [token, name, ...keys] of expression.matchAll(tokens)) {
    if (!token.startsWith('select(')) steps.push(keys.find((key) => key !== undefined) ?? {});
    else if (typeof steps.at(-1) === 'object') steps[steps.length - 1] = { name };
  }
  const fits = (step: (typeof steps)[number], depth: number): boolean => {
    const segment = segments[depth];
    if (typeof step === 'string' || typeof segment !== 'object') return step === segment;
    return step.name === undefined || segment.key !== 'name' || segment.value === step.name;
  };
  return steps.length > 0 && steps.every(fits);
}

function isIgnored(drift: Drift, rule: Ignored, all: Circumstances): boolean {
  return (
    (rule.jsonPointers ?? []).some((pointer) => isUnderPointer(pointer, drift, all)) ||
    (rule.jqPathExpressions ?? []).some((expression) => isUnderJq(expression, drift.segments)) ||
    (rule.managedFieldsManagers ?? []).includes(drift.by?.manager ?? '')
  );
}

function isExcused(drift: Drift, { wanted, live, owner, autoscaled, samePlaceholders }: Circumstances): boolean {
  const { path, git, by } = drift;
  if (BOOKKEEPING.test(path) || (NOT_GITS.test(path) && !path.startsWith('data.'))) return true;
  if (path === 'spec.replicas') {
    const scaledByProgram = by?.subresource === 'scale' && !by.manager?.startsWith('kubectl');
    if (autoscaled || (scaledByProgram && (autoscaled === undefined || /keda/.test(by.manager ?? '')))) return true;
  }
  // Istio points a pod's probes at the sidecar that it injects.
  const meshed = live.kind === 'Pod' && live.metadata?.annotations?.['sidecar.istio.io/status'] !== undefined;
  if (meshed && /Probe\.(httpGet|tcpSocket|grpc)\b/.test(path)) return true;
  if (isWithin(path, 'rules') && 'aggregationRule' in live) return true;
  // The server has converted the object, so a field may now have another name.
  if (wanted.apiVersion !== live.apiVersion && (git === null || drift.live === null) && !isWithin(path, 'metadata')) {
    return true;
  }
  if (git === null || drift.live === null) return false;
  if (fieldAt(owner, 'spec.postBuild') && git.includes('${')) return true;
  if (formatPath(drift.segments.slice(-2, -1)) === 'annotations' && TIME.test(git) && TIME.test(drift.live))
    return true;
  const unnumbered = (text: string): string => text.replace(/\[redacted-\d+\]/g, '');
  return !samePlaceholders && unnumbered(git) === unnumbered(drift.live);
}

/** Without the differences that are meant to be. */
export function unexcused(drifts: readonly Drift[], circumstances: Circumstances): Drift[] {
  const rules = rulesFor(circumstances);
  return drifts.filter(
    (drift) => !isExcused(drift, circumstances) && !rules.some((rule) => isIgnored(drift, rule, circumstances)),
  );
}

export function scales(autoscaler: KubeObject, live: KubeObject): boolean {
  const target = fieldAt(autoscaler, 'spec.scaleTargetRef');
  return isFields(target) && target.kind === live.kind && target.name === nameOf(live);
}

/** The setting with which a controller changes what Git yields, in a way that is not rendered here. */
export function rewriteBy(owner: KubeObject | undefined): string | undefined {
  const isSet = (value: unknown): boolean => value !== undefined && !(Array.isArray(value) && value.length === 0);
  const ofFlux = ['patches', 'images', 'components', 'namePrefix', 'nameSuffix', 'valuesFrom', 'postRenderers'];
  const ofArgo = [
    'plugin',
    'helm.fileParameters',
    'directory.include',
    'directory.exclude',
    'directory.jsonnet.extVars',
  ];
  const ofKustomize = ['images', 'patches', 'replicas', 'components', 'namePrefix', 'nameSuffix', 'namespace'];
  const sources = [fieldAt(owner, 'spec.source'), ...listAt(owner, 'spec.sources')];
  return (
    ofFlux.find((key) => isSet(fieldAt(owner, `spec.${key}`))) ??
    [...ofArgo, ...ofKustomize.map((key) => `kustomize.${key}`)].find((key) =>
      sources.some((source) => isSet(fieldAt(source, key))),
    )
  );
}
