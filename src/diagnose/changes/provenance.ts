import type { KubeObject } from '../../domain/objects.ts';
import type { Citation } from '../../evidence/book.ts';
import { citeObject } from '../cite.ts';
import { compact, maxBy } from '../collections.ts';
import type { Blame } from '../fault.ts';
import { MINUTE, timeOf } from '../time.ts';
import type { World } from '../world.ts';
import { argoSync } from './argo-sync.ts';

export interface Provenance {
  /** What delivered the change: "Argo CD sync abc1234". */
  origin?: string;
  commit?: string;
  author?: string;
  /** How to take it back, where a kubectl command would not last. */
  revert?: string;
  evidence?: Citation;
}

export type Traced = Blame & Pick<Provenance, 'origin' | 'commit' | 'revert'>;

interface FluxStatus {
  lastAppliedRevision?: string;
  lastAttemptedRevision?: string;
  history?: {
    firstReconciled?: string;
    metadata?: { revision?: string };
    lastDeployed?: string;
    version?: number;
    chartVersion?: string;
  }[];
}

/** Adds what delivered the change. One made by hand or by an autoscaler did not come from Git or a chart. */
export function trace(blame: Blame, world: World): Traced {
  if (/^(kubectl|kube-controller-manager|HorizontalPodAutoscaler)/.test(blame.author ?? '')) return blame;
  const object = world.peek({ type: 'get', ...blame.object }).value;
  const found =
    object &&
    (argoSync(world, object, blame) ??
      fluxRelease(world, object, blame) ??
      fluxRevision(world, object, blame) ??
      helmRelease(object));
  if (!found) return blame;
  return {
    ...blame,
    ...found,
    author: found.author ?? blame.author,
    evidence: compact([...blame.evidence, found.evidence]),
    undo: found.revert ? undefined : blame.undo,
  };
}

export function fluxOwner(
  world: World,
  { metadata }: KubeObject,
  group: string,
  kind: string,
): { name: string; owner?: KubeObject; status: FluxStatus } | undefined {
  const [name, namespace] = ['name', 'namespace'].map((key) => metadata?.labels?.[`${group}/${key}`]);
  if (!name || !namespace) return undefined;
  const owner = world.peek({ type: 'get', group, kind, namespace, name }).value;
  return { name, owner, status: (owner?.status ?? {}) as FluxStatus };
}

function fluxRevision(world: World, object: KubeObject, { at }: Blame): Provenance | undefined {
  const flux = fluxOwner(world, object, 'kustomize.toolkit.fluxcd.io', 'Kustomization');
  if (!flux) return undefined;
  const { name, owner, status } = flux;
  const distance = (time: string | undefined): number => Math.abs((timeOf(time) ?? 0) - at);
  const closest = maxBy(status.history ?? [], ({ firstReconciled }) => -distance(firstReconciled));
  const dated = distance(closest?.firstReconciled) <= 10 * MINUTE ? closest?.metadata?.revision : undefined;
  const revision = dated ?? status.lastAttemptedRevision ?? status.lastAppliedRevision;
  const commit = /(?:sha1:|\/)([\da-f]{7,40})$/.exec(revision ?? '')?.[1];
  const short = commit?.slice(0, 7) ?? revision;
  // Without a dated entry, only the newest revision is known, and later commits may have followed the guilty one.
  const what = commit
    ? `commit ${short}${dated ? '' : ', or the earlier one that made this change'}`
    : 'it at its source';
  return {
    origin: `Flux Kustomization ${name}${short ? ` ${dated ? 'at' : 'now at'} ${short}` : ''}`,
    commit: dated && commit,
    revert: `Revert ${what}: Flux would sync a kubectl undo away.`,
    evidence: owner && citeObject(owner, { revision }),
  };
}

function fluxRelease(world: World, object: KubeObject, { at }: Blame): Provenance | undefined {
  const flux = fluxOwner(world, object, 'helm.toolkit.fluxcd.io', 'HelmRelease');
  if (!flux) return undefined;
  const { name, owner, status } = flux;
  const release = status.history?.find(({ lastDeployed }) => Math.abs((timeOf(lastDeployed) ?? 0) - at) <= MINUTE);
  const chart = release?.chartVersion ?? object.metadata?.labels?.['helm.sh/chart'];
  return {
    origin: `Flux HelmRelease ${name}${chart ? `, chart ${chart}` : ''}`,
    revert: `Revert the chart version or values of HelmRelease ${name} in Git, or the next upgrade brings this back.`,
    evidence: owner && citeObject(owner, { release: release?.version, chart }),
  };
}

function helmRelease({ metadata }: KubeObject): Provenance | undefined {
  const { annotations = {}, labels = {} } = metadata ?? {};
  const labelled = labels['app.kubernetes.io/managed-by'] === 'Helm' ? labels['app.kubernetes.io/instance'] : undefined;
  const release = annotations['meta.helm.sh/release-name'] ?? labelled;
  const chart = labels['helm.sh/chart'];
  return release ? { origin: `Helm release ${release}${chart ? `, chart ${chart}` : ''}` } : undefined;
}
