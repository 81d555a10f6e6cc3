import type { Check, PermissionRow } from '../domain/checks.ts';
import { LookoutError } from '../domain/errors.ts';
import { type Need, neededAccess } from '../domain/needed-access.ts';
import { allows, barredAccess, resourceText } from '../domain/permissions.ts';
import type { ClusterSource, ReadContext, SelfReviews } from '../domain/ports.ts';
import { mapRead, present, type Read } from '../domain/reads.ts';
import { count, listOf } from '../domain/text.ts';
import { connectCluster } from '../sources/kubernetes/connect.ts';
import { askEach, breachText, type Identity, surveyIdentity } from '../sources/kubernetes/identity.ts';
import type { Examination } from './doctor-checks.ts';

const REQUESTS = 5000;

interface Options {
  /** Starts the name of each check. */
  prefix: string;
  timeoutMs: number;
  namespace: string | undefined;
}

type Row = Omit<PermissionRow, 'cluster'>;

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

async function neededRow(
  need: Need,
  identity: Identity,
  reviews: SelfReviews,
  context: ReadContext,
): Promise<Read<Row>> {
  const { everywhere, namespaces } = identity;
  const accesses = need.verbs.map((verb) => ({ ...need, verb }));
  const answers = await askEach(accesses, async (access) =>
    allows(everywhere.rules, access) ? present(true) : reviews.can(access, '', context),
  );
  return mapRead(answers, (each): Row => {
    const allowed = each.every(Boolean);
    const some = allowed ? [] : namespaces.filter(({ rules }) => accesses.every((access) => allows(rules, access)));
    return {
      verbs: need.verbs,
      resource: resourceText(need),
      expected: 'allowed',
      allowed,
      namespaces: some.map(({ namespace }) => namespace),
      status: allowed ? 'ok' : 'warning',
    };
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

/** One warning for each thing that reports will lack. `rows` are in the order of `neededAccess`. */
function readChecks(rows: Row[]): Omit<Check, 'name'>[] {
  const gaps = [...new Set(neededAccess.map(({ gap }) => gap))].flatMap((gap): Omit<Check, 'name'>[] => {
    const missing = rows.filter(({ allowed }, at) => !allowed && neededAccess[at]?.gap === gap);
    if (missing.length === 0) return [];
    const inSome = missing[0]?.namespaces.filter((name) =>
      missing.every(({ namespaces }) => namespaces.includes(name)),
    );
    const where = inSome?.length ? `Outside ${listOf(inSome)}, this` : 'This';
    const fix = `Grant ${listOf(missing[0]?.verbs ?? [])} on ${listOf(
      missing.map(({ resource }) => resource),
      10,
    )}.`;
    return [{ status: 'warning', detail: `${where} will be a gap: ${gap}.`, fix }];
  });
  return gaps.length > 0 ? gaps : [{ status: 'ok', detail: 'It may read all that Lookout needs.' }];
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
  const needed = await askEach(neededAccess, (need) => neededRow(need, identity.value, reviews, context));
  if (needed.state !== 'present') return unanswered(needed);
  return {
    checks: [
      { name, status: 'ok', detail: `The API server of ${cluster.name} answers.` },
      { name: `${prefix}read-only`, ...readOnlyCheck(identity.value) },
      ...readChecks(needed.value).map((check) => ({ name: `${prefix}reads`, ...check })),
    ],
    permissions: [...barredRows(identity.value), ...needed.value].map((row) => ({ cluster: cluster.name, ...row })),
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
