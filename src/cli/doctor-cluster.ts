import type { Check, PermissionRow } from '../domain/checks.ts';
import { LookoutError } from '../domain/errors.ts';
import { type Need, neededAccess } from '../domain/needed-access.ts';
import { type Access, allows, barredAccess, resourceText } from '../domain/permissions.ts';
import type { ClusterSource, SelfReviews } from '../domain/ports.ts';
import { mapRead, present, type Read } from '../domain/reads.ts';
import { count, listOf } from '../domain/text.ts';
import { connectCluster } from '../sources/kubernetes/connect.ts';
import { askEach, breachText, type Identity, type Scope, surveyIdentity } from '../sources/kubernetes/identity.ts';
import type { Examination } from './doctor-checks.ts';

const REQUESTS = 5000;

interface Options {
  /** Starts the name of each check. */
  prefix: string;
  timeoutMs: number;
  namespace: string | undefined;
}

type Row = Omit<PermissionRow, 'cluster'>;

interface Judged {
  need: Need;
  row: Row;
}

function barredRows({ everywhere, namespaces }: Identity): Row[] {
  return barredAccess.map((access) => {
    const allowed = everywhere.barred.includes(access);
    const some = namespaces.filter(({ barred }) => barred.includes(access)).map(({ namespace }) => namespace);
    const status = allowed || some.length > 0 ? 'failed' : 'ok';
    return {
      verbs: [access.verb],
      resource: resourceText(access),
      expected: 'denied',
      allowed,
      namespaces: some,
      status,
    };
  });
}

/** `within` is the namespace in which the need must be met, or empty for the whole cluster. */
async function judge(
  need: Need,
  within: string,
  { everywhere, namespaces }: Identity,
  can: (access: Access, namespace: string) => Promise<Read<boolean>>,
): Promise<Read<Judged>> {
  const accesses = need.verbs.map((verb) => ({ verb, group: need.group, resource: need.resource }));
  const granted = ({ rules }: Scope): boolean => accesses.every((access) => allows(rules, access));
  async function holds(namespace: string): Promise<Read<boolean>> {
    const scope = namespaces.find((each) => each.namespace === namespace) ?? everywhere;
    if (granted(scope)) return present(true);
    return mapRead(await askEach(accesses, (access) => can(access, namespace)), (each) => each.every(Boolean));
  }
  const wide = await holds('');
  if (wide.state !== 'present') return wide;
  const allowed = wide.value;
  const met = allowed || !within || need.clusterWide ? wide : await holds(within);
  return mapRead(met, (ok): Judged => {
    const listed = allowed || need.clusterWide ? [] : namespaces.filter(granted).map(({ namespace }) => namespace);
    const row: Row = {
      verbs: need.verbs,
      resource: resourceText(need),
      expected: 'allowed',
      allowed,
      namespaces: ok && !allowed ? [...new Set([within, ...listed])] : listed,
      status: ok ? 'ok' : 'warning',
    };
    return { need, row };
  });
}

function readOnlyCheck(identity: Identity): Omit<Check, 'name'> {
  const breach = breachText(identity);
  if (breach) {
    const fix =
      "Use the chart's ServiceAccount, or remove the binding. To list all its rights: kubectl auth can-i --list -n NAMESPACE";
    return { status: 'failed', detail: breach, fix };
  }
  const detail = `No write, Secret or exec right, cluster-wide or in ${count(identity.namespaces.length, 'namespace')}.`;
  if (identity.limits.length === 0) return { status: 'ok', detail };
  const fix = "Name another namespace with -n, and review any roles in your cloud's IAM.";
  return { status: 'warning', detail: [detail, ...identity.limits].join(' '), fix };
}

/** One warning for each thing that reports will lack. */
function gapChecks(judged: Judged[], within: string): Omit<Check, 'name'>[] {
  const unmet = judged.filter(({ row }) => row.status !== 'ok');
  return [...new Set(unmet.map(({ need }) => need.gap))].map((gap) => {
    const missing = unmet.filter(({ need }) => need.gap === gap).map(({ row }) => row);
    const inSome = missing[0]?.namespaces.filter((name) =>
      missing.every(({ namespaces }) => namespaces.includes(name)),
    );
    const outside = inSome?.length ? `Outside ${listOf(inSome)}, this` : 'This';
    const resources = missing.map(({ resource }) => resource);
    return {
      status: 'warning',
      detail: `${within ? `In ${within}, this` : outside} will be a gap: ${gap}.`,
      fix: `Grant ${listOf(missing[0]?.verbs ?? [])} on ${listOf(resources, 10)}.`,
    };
  });
}

function readChecks(judged: Judged[], within: string): Omit<Check, 'name'>[] {
  if (within && judged.every(({ need, row }) => need.clusterWide || row.status !== 'ok')) {
    const fix = "Check the name after -n, or add it to the chart's rbac.namespaces.";
    return [{ status: 'warning', detail: `It may read nothing that Lookout needs in ${within}.`, fix }];
  }
  if (!within && judged.every(({ row }) => !row.allowed)) {
    const fix = "With per-namespace roles, name one with -n. Otherwise bind the chart's ClusterRole to this identity.";
    return [{ status: 'warning', detail: 'It may read nothing that Lookout needs cluster-wide.', fix }];
  }
  const gaps = gapChecks(judged, within);
  if (gaps.length > 0) return gaps;
  const detail = within
    ? `It may read all that Lookout needs in ${within}. Roles cannot cover nodes, other cluster-wide kinds or the journal.`
    : 'It may read all that Lookout needs.';
  return [{ status: 'ok', detail }];
}

async function examineIdentity(cluster: ClusterSource, reviews: SelfReviews, options: Options): Promise<Examination> {
  const { prefix, namespace } = options;
  const context = { signal: new AbortController().signal, onCall() {} };
  const name = `${prefix}kubernetes`;
  function unanswered(read: Read<unknown>): Examination {
    const outage = cluster.outage();
    if (outage)
      return {
        checks: [{ name, status: 'failed', detail: outage.message }],
        error: new LookoutError('unreachable', outage),
      };
    const fix =
      'Check "server" in the kubeconfig, and that the identity has the role system:basic-user, as all do by default.';
    return {
      checks: [{ name, status: 'failed', detail: read.state === 'unknown' ? read.reason : 'It did not answer.', fix }],
    };
  }

  const reach = { requests: REQUESTS, namespaces: namespace ? [namespace] : [] };
  const identity = await surveyIdentity(cluster, reviews, reach, context);
  if (identity.state !== 'present') return unanswered(identity);
  const can = (access: Access, where: string): Promise<Read<boolean>> => reviews.can(access, where, context);
  const listPods = { verb: 'list', group: '', resource: 'pods' };
  const wide = allows(identity.value.everywhere.rules, listPods) ? present(true) : await can(listPods, '');
  if (wide.state !== 'present') return unanswered(wide);
  // An identity with per-namespace roles is held only to what a Role can grant in the namespace named.
  const within = wide.value ? '' : (namespace ?? '');
  const judged = await askEach(neededAccess, (need) => judge(need, within, identity.value, can));
  if (judged.state !== 'present') return unanswered(judged);
  const needed = judged.value.filter(({ need, row }) => !within || !need.clusterWide || row.allowed);
  const rows = [...barredRows(identity.value), ...needed.map(({ row }) => row)];
  return {
    checks: [
      { name, status: 'ok', detail: `The API server of ${cluster.name} answers.` },
      { name: `${prefix}read-only`, ...readOnlyCheck(identity.value) },
      ...readChecks(needed, within).map((check) => ({ name: `${prefix}reads`, ...check })),
    ],
    permissions: rows.map((row) => ({ cluster: cluster.name, ...row })),
  };
}

/** Whether the API server answers, and what it lets the identity do. */
export async function examineCluster(
  choice: { name?: string; context?: string; kubeconfig?: string },
  options: Options,
): Promise<Examination> {
  try {
    const cluster = await connectCluster({ ...choice, timeoutMs: options.timeoutMs });
    return await examineIdentity(cluster, cluster.reviews, options).finally(cluster.close);
  } catch (error) {
    if (!(error instanceof LookoutError)) throw error;
    return { checks: [{ name: `${options.prefix}kubernetes`, status: 'failed', detail: error.message }], error };
  }
}
