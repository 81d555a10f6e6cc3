import { type KubeObject, nameOf, type Ref, refOf } from '../../domain/objects.ts';
import { citeObject } from '../cite.ts';
import { compact } from '../collections.ts';
import type { Blame } from '../fault.ts';
import { SECOND, timeOf } from '../time.ts';
import type { World } from '../world.ts';
import type { Provenance } from './provenance.ts';

interface Revisions {
  revision?: string;
  /** One for each source of a multi-source Application. */
  revisions?: string[];
}

interface Sync extends Revisions {
  deployStartedAt?: string;
  deployedAt?: string;
  initiatedBy?: { username?: string };
}

interface Status {
  history?: Sync[];
  resources?: Partial<Ref>[];
  operationState?: {
    startedAt?: string;
    finishedAt?: string;
    syncResult?: Revisions;
    operation?: Pick<Sync, 'initiatedBy'>;
  };
}

const applications = { group: 'argoproj.io', kind: 'Application' };
/** A controller acts on what was synced a moment after the sync ends. */
const SLACK = 15 * SECOND;

function statusOf(application: KubeObject): Status {
  return (application.status ?? {}) as Status;
}

/** An id that was copied from another object does not count. Helm charts set the instance label too. */
export function applicationOf(world: World, object: KubeObject): KubeObject | undefined {
  const { annotations = {}, labels = {} } = object.metadata ?? {};
  const ref = refOf(object);
  const [app, type, place] = annotations['argocd.argoproj.io/tracking-id']?.split(':') ?? [];
  const tracked = type === `${ref.group}/${ref.kind}` && place?.endsWith(`/${ref.name}`);
  const id = tracked ? app : (labels['argocd.argoproj.io/instance'] ?? labels['app.kubernetes.io/instance']);
  if (!id) return undefined;
  const [name = '', namespace] = id.split('_').reverse();
  const query = { type: 'get', ...applications, namespace: namespace ?? 'argocd', name } as const;
  if (world.isPending(query)) return undefined;
  const application =
    world.peek(query).value ??
    world.peek({ type: 'list', ...applications, namespace: '' }).value?.find((each) => nameOf(each) === name);
  const listed = (each: Partial<Ref>): boolean =>
    each.kind === ref.kind && each.name === ref.name && (each.namespace ?? '') === ref.namespace;
  return application && (tracked || statusOf(application).resources?.some(listed)) ? application : undefined;
}

/** Oldest first. The history lacks a sync that failed, is partial or is still running. */
function syncsOf(application: KubeObject): Sync[] {
  const { history = [], operationState: last } = statusOf(application);
  if (!last?.syncResult || history.some(({ deployStartedAt }) => deployStartedAt === last.startedAt)) return history;
  const { startedAt: deployStartedAt, finishedAt: deployedAt, operation } = last;
  return [...history, { ...last.syncResult, deployStartedAt, deployedAt, initiatedBy: operation?.initiatedBy }];
}

function revisionsIn(sync: Sync | undefined): string[] {
  return sync?.revisions?.length ? sync.revisions : compact([sync?.revision]);
}

/** The Argo CD sync during which the change was made. */
export function argoSync(world: World, object: KubeObject, { at }: Blame): Provenance | undefined {
  const application = applicationOf(world, object);
  if (!application) return undefined;
  const syncs = syncsOf(application);
  const index = syncs.findLastIndex(
    (sync) => (timeOf(sync.deployStartedAt ?? sync.deployedAt) ?? at) <= at + 2 * SECOND,
  );
  const sync = syncs[index];
  const owner = `Argo CD Application ${nameOf(application)}`;
  if (!sync || at > (timeOf(sync.deployedAt) ?? world.now) + SLACK) return { origin: `managed by ${owner}` };
  const all = revisionsIn(sync);
  const moved = all.filter((revision, source) => revision !== revisionsIn(syncs[index - 1])[source]);
  const commit = moved.find((revision) => /^[\da-f]{7,64}$/.test(revision));
  const shown = (moved.length ? moved : all).map((revision) => revision.replace(/^([\da-f]{7})[\da-f]{33,}$/, '$1'));
  const where = commit ? `Revert commit ${commit.slice(0, 7)}` : `Revert the change in the source of ${owner}`;
  return {
    origin: `Argo CD sync ${shown.join(', ')}`.trim(),
    commit,
    author: sync.initiatedBy?.username,
    revert: `${where}: Argo CD would sync a kubectl undo away.`,
    evidence: citeObject(application, { synced: all, before: revisionsIn(syncs[index - 1]) }, sync.deployedAt),
  };
}
