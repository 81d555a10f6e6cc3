import type { Worktree } from '../../domain/gitops.ts';
import { refKey, refOf } from '../../domain/objects.ts';
import type { ClusterSource } from '../../domain/ports.ts';
import type { DraftOrder, Proposal } from '../../domain/proposals.ts';
import type { Report } from '../../domain/report.ts';
import type { Request } from '../../domain/request.ts';
import { clip, listOf, sentence } from '../../domain/text.ts';
import type { Gate } from '../../evidence/gate.ts';
import { resolveTarget } from '../../incidents/targets.ts';
import type { Sign } from '../../incidents/verify/signs.ts';
import { type AuditOrder, auditCluster, scopeOf } from './audit.ts';
import { gitCheck, ruleNamed } from './catalog.ts';
import { auditChecks } from './checks/registry.ts';
import { fingerprintOf } from './findings.ts';
import { clustersOf } from './history.ts';
import { observe, runCheck, runGitCheck, unreadOf } from './run-checks.ts';
import type { AuditSettings } from './settings.ts';

type FixOrder = Extract<DraftOrder, { report: Report }>;

/** These judge an object by its own namespace alone. */
const localChecks = ['pod-security', 'hygiene'];

/** The order that mends one finding of an audit. Its values are those of the first cluster that has it. */
export function orderFromAudit(report: Report, fingerprint: string): FixOrder | { refused: string; missing?: true } {
  const finding = report.findings.find((each) => each.fingerprint === fingerprint);
  if (!finding) return { refused: 'The audit has no finding with that fingerprint.', missing: true };
  if (finding.remedy.edit) return { cluster: finding.object.cluster, report, finding };
  const where = listOf(clustersOf(finding));
  return { refused: `This ${finding.cause} in ${where} has no mechanical fix. ${finding.remedy.summary}` };
}

/** One order for each cluster that has the finding, with the values in its `own` report. The first needs none. */
export function ordersFromAudit(first: FixOrder, own: readonly Report[]): FixOrder[] {
  const others = own
    .map((report) => orderFromAudit(report, first.finding.fingerprint))
    .filter((order): order is FixOrder => 'finding' in order && order.cluster !== first.cluster);
  return [first, ...others];
}

/** The mechanical fixes that an audit has for the objects that the request names, gravest first. */
export async function auditFixesFor(
  gate: Gate,
  { targets }: Request,
  order: Pick<AuditOrder, 'settings' | 'redact'> & { cluster: ClusterSource },
): Promise<FixOrder[]> {
  const named = targets.filter(({ type }) => type === 'object');
  const { value: objects = [] } = await observe(gate, 'audit', (world) =>
    named.flatMap((target) => resolveTarget(world, target).objects.map(refOf)),
  );
  const [first] = objects;
  if (!first) return [];
  const { signal } = new AbortController();
  const { report } = await auditCluster({ ...order, namespace: first.namespace, checks: localChecks, signal });
  const keys = objects.map(refKey);
  return report.findings
    .filter(({ remedy, object }) => remedy.edit && keys.includes(refKey(object)))
    .map((finding) => ({ cluster: order.cluster.name, report, finding }));
}

/** A diagnosis cannot see what an audit found, so a proposal that mends such a finding is judged by its own check. */
export function auditSigns(
  settings: AuditSettings,
  worktrees: readonly Worktree[],
): (gate: Gate, proposal: Proposal, signal: AbortSignal) => Promise<Sign[]> {
  return async (gate, { cause, incident, fingerprint, patch }, signal) => {
    const name = cause !== null && incident === null ? ruleNamed(cause)?.check : undefined;
    if (name === undefined) return [];
    const check = auditChecks.find((each) => each.name === name);
    if (!check && name !== gitCheck) {
      return [{ state: 'unknown', reason: `The check ${name} needs more than one cluster.`, lasting: true }];
    }
    const [only, another] = new Set(patch.effects.map(({ object }) => object.namespace));
    const namespace = localChecks.includes(name) && another === undefined ? (only ?? '') : '';
    const scope = scopeOf(gate.cluster.name, namespace, settings);
    const result = await (check ? runCheck(gate, check, scope) : runGitCheck(gate, scope, worktrees, signal));
    const still = result.lapses.find((lapse) => fingerprintOf(lapse) === fingerprint);
    if (still) {
      const reason = `A new audit still finds it: ${sentence(clip(gate.redactor.text(still.title), 300))}`;
      return [{ state: 'ill', reason, graceMs: 0 }];
    }
    const unread = unreadOf(result).map((each) => clip(gate.redactor.text(each), 100));
    if (unread.length > 0) return [{ state: 'unknown', reason: sentence(`The audit has gaps: ${listOf(unread, 3)}`) }];
    return [{ state: 'well', basis: `a new audit finds this ${cause} gone` }];
  };
}
