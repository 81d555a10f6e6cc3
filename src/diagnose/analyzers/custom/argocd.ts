import { describeRef, type KubeObject, type Ref, refOf } from '../../../domain/objects.ts';
import { clip, listOf, sentence } from '../../../domain/text.ts';
import { citeObject } from '../../cite.ts';
import { compact } from '../../collections.ts';
import type { Condition } from '../../conditions.ts';
import type { Fault, Lead, ObjectAnalyzer } from '../../fault.ts';
import { isWorkload } from '../../graph/workloads.ts';
import { kubectlOn } from '../../kubectl.ts';
import { timeOf } from '../../time.ts';
import { isAlertedOn } from '../workloads/alerted.ts';

interface Health {
  status?: string;
  message?: string;
}

interface Resource extends Partial<Ref> {
  status?: string;
  message?: string;
  hookPhase?: string;
  health?: Health;
}

interface Application extends KubeObject {
  spec?: { destination?: { server?: string; name?: string }; source?: object; sources?: object[] };
  status?: {
    conditions?: Condition[];
    health?: Health;
    sync?: { status?: string; revision?: string };
    resources?: Resource[];
    operationState?: {
      phase?: string;
      message?: string;
      finishedAt?: string;
      retryCount?: number;
      syncResult?: { resources?: Resource[] };
    };
  };
}

const MAX_LEADS = 40;

/** An Argo CD Application that cannot be compared or synced, or whose resources are unhealthy. */
export const application: ObjectAnalyzer<Application> = {
  group: 'argoproj.io',
  kind: 'Application',
  analyze(app, world) {
    const faults = compact<Fault>([comparisonError(app) ?? syncFailed(app), unhealthy(app)]);
    if (faults.length || app.status?.sync?.status !== 'OutOfSync') return faults;
    const differing = (app.status.resources ?? []).filter(({ status }) => status === 'OutOfSync').map(label);
    return [
      {
        ...about(app, 'is out of sync', listOf(differing), 'Sync it, or bring Git in line with the cluster.'),
        cause: 'argocd-out-of-sync',
        severity: isAlertedOn(world, refOf(app)) ? 'warning' : 'info',
        evidence: [citeObject(app, { sync: 'OutOfSync', revision: app.status.sync.revision, differing })],
      },
    ];
  },
};

function label({ kind, name }: Resource): string {
  return `${kind} ${name}`;
}

function about(app: Application, symptom: string, said: string, fix: string): Omit<Fault, 'cause' | 'evidence'> {
  const object = refOf(app);
  // The useful part of a gRPC error is its end.
  const gist = said.split(/desc = |reason: /).at(-1) ?? '';
  return {
    object,
    severity: 'warning',
    confidence: 'high',
    title: `${describeRef(object)} ${symptom}${gist ? `: ${clip(gist, 160)}` : ''}`,
    explanation: sentence(`Argo CD says that it ${symptom}${said ? `: ${clip(said, 700)}` : ''}`),
    symptom,
    remedy: { summary: fix, commands: [kubectlOn(object, 'describe')] },
  };
}

/** Resources in another cluster must not be mistaken for their namesakes in this one. */
function leadsTo(app: Application, resources: Resource[]): Lead[] {
  const { server, name } = app.spec?.destination ?? {};
  const local = server ? server.includes('//kubernetes.default') : !name || name === 'in-cluster';
  return (local ? resources : []).slice(0, MAX_LEADS).map(({ group = '', kind = '', namespace = '', name = '' }) => ({
    to: { group, kind, namespace, name },
    link: `manages ${kind} ${name}`,
    accepts: ({ cause }) => cause !== 'scaled-to-zero',
  }));
}

function comparisonError(app: Application): Fault | undefined {
  const error = app.status?.conditions?.find(({ type = '' }) => type.endsWith('Error') && type !== 'SyncError');
  if (!error) return undefined;
  return {
    ...about(
      app,
      `has a ${error.type}`,
      error.message ?? '',
      'Correct the repository, revision, path or manifests that the message names.',
    ),
    cause: 'argocd-comparison-error',
    evidence: [
      citeObject(
        app,
        { [`${error.type}`]: error.message, source: app.spec?.source ?? app.spec?.sources },
        error.lastTransitionTime,
      ),
    ],
    since: timeOf(error.lastTransitionTime),
  };
}

function syncFailed(app: Application): Fault | undefined {
  const { operationState: operation, sync, conditions } = app.status ?? {};
  const refused = (operation?.syncResult?.resources ?? []).filter(
    ({ status, hookPhase }) => status === 'SyncFailed' || hookPhase === 'Failed',
  );
  const failed =
    ['Failed', 'Error'].includes(operation?.phase ?? '') || (operation?.phase === 'Running' && operation.retryCount);
  const said = failed ? operation?.message : conditions?.find(({ type }) => type === 'SyncError')?.message;
  // Once Git and the cluster agree again the failure is history, unless it was a hook's.
  const over = sync?.status === 'Synced' && !refused.some(({ status }) => status !== 'SyncFailed');
  if ((!failed && !said) || over) return undefined;
  const details = refused.slice(0, 3).map((each) => `${label(each)}: ${each.message ?? 'failed'}`);
  return {
    ...about(app, 'failed to sync', details.join('; ') || (said ?? ''), 'Correct the manifest in Git, and sync again.'),
    cause: 'argocd-sync-failed',
    evidence: [
      citeObject(
        app,
        { phase: operation?.phase, message: said, revision: sync?.revision, failed: details },
        operation?.finishedAt,
      ),
    ],
    since: timeOf(operation?.finishedAt),
    leads: leadsTo(
      app,
      refused.filter(({ status }) => status !== 'SyncFailed'),
    ),
  };
}

function unhealthy(app: Application): Fault | undefined {
  const { health, resources = [] } = app.status ?? {};
  if (health?.status !== 'Degraded' && health?.status !== 'Progressing') return undefined;
  const marked = resources.filter((each) => ['Degraded', 'Progressing'].includes(each.health?.status ?? ''));
  // Argo CD 3 no longer stores each resource's health here.
  const suspects = marked.length
    ? marked
    : resources.filter(
        ({ group = '', kind = '' }) =>
          isWorkload({ group, kind, namespace: '', name: '' }) || group.includes('.') || /Claim|Autoscaler/.test(kind),
      );
  const said = marked.slice(0, 3).map((each) => compact([label(each), each.health?.message]).join(': '));
  return {
    ...about(
      app,
      `is ${health.status}`,
      said.join('; ') || (health.message ?? ''),
      'Look at the resources that it manages.',
    ),
    cause: 'argocd-degraded',
    confidence: marked.length ? 'medium' : 'low',
    onlySymptom: health.status === 'Progressing',
    evidence: [citeObject(app, { health: health.status, unhealthy: said.length ? said : undefined })],
    leads: leadsTo(app, suspects),
  };
}
