import { alertLabelsOf, clusterOfAlert } from '../domain/alert-cluster.ts';
import type { Alert } from '../domain/alerts.ts';
import { LookoutError } from '../domain/errors.ts';
import type { Gap, Report } from '../domain/report.ts';
import type { Request, Target } from '../domain/request.ts';
import { count, listOf } from '../domain/text.ts';
import type { Gate } from '../evidence/gate.ts';
import { createRedactor } from '../evidence/redact/redactor.ts';
import { mergeReports } from '../fleet/merge-reports.ts';
import { consult, wantsModel } from '../incidents/consult.ts';
import { investigateThrough } from '../incidents/investigate.ts';
import type { Config } from './config/schema.ts';
import { isMissing, type Reading, readFleet } from './fleet.ts';
import { openFleetModel } from './fleet-model.ts';
import { atTerminal } from './runs-attend.ts';
import { type NamedObject, requestFor, type ScopeFlags } from './targets.ts';
import { chooseFleet, openFleet, type SourceFlags } from './wiring.ts';

/** The clusters to investigate, as a configuration and flags that mean just those. */
export interface Chosen<F> {
  config: Config;
  flags: F;
  alertsOf: Map<string, Alert[]>;
  /** The alerts that belong to none of them. */
  gaps: Gap[];
}

/** With alerts, only the clusters that their labels name. */
export async function chooseFor<F extends SourceFlags>(alerts: Alert[], config: Config, flags: F): Promise<Chosen<F>> {
  const choices = await chooseFleet(config, { ...flags, prometheus: undefined });
  const all = choices.map((choice) => ({ ...choice, name: choice.name ?? '' }));
  const addressees = all.map((cluster) => ({ name: cluster.name, alertLabels: alertLabelsOf(cluster) }));
  const redactor = createRedactor(config.redact.patterns);
  const alertsOf = new Map<string, Alert[]>();
  const unplaced = new Set<string>();
  for (const alert of alerts) {
    const placed = clusterOfAlert(alert.labels, addressees);
    if (!placed.cluster) unplaced.add(redactor.text(placed.unknown));
    else if (!alertsOf.get(placed.cluster.name)?.push(alert)) alertsOf.set(placed.cluster.name, [alert]);
  }
  const [message] = unplaced;
  if (message && alertsOf.size === 0) throw new LookoutError('input', { message, hint: 'Or name one with --context.' });
  return {
    config: { ...config, clusters: all.filter(({ name }) => alerts.length === 0 || alertsOf.has(name)) },
    flags: { ...flags, context: undefined, allContexts: undefined, kubeconfig: undefined },
    alertsOf,
    gaps: [...unplaced].map((reason) => ({ source: 'alert', reason })),
  };
}

/** Investigates those of several targets that this cluster has, and says which it lacks. */
async function investigatePresent(gate: Gate, request: Request): Promise<{ report: Report; request: Request }> {
  const attempt = (targets: Target[]): Promise<Report | LookoutError> =>
    investigateThrough(gate, { ...request, targets }).catch((error: unknown) => {
      if (isMissing(error)) return error;
      throw error;
    });
  const whole = await attempt(request.targets);
  if (!isMissing(whole)) return { report: whole, request };
  const each = await Promise.all(request.targets.map((target) => attempt([target])));
  const present = { ...request, targets: request.targets.filter((_, at) => !isMissing(each[at])) };
  if (present.targets.length === 0) throw whole;
  const report = await investigateThrough(gate, present);
  const missing = each.filter(isMissing).map(({ message }) => gate.redactor.text(message));
  return { report: { ...report, summary: [report.summary, ...missing].join(' ') }, request: present };
}

/** One report of the chosen clusters. */
export async function investigateFleet(
  { config, flags, alertsOf, gaps }: Chosen<SourceFlags & ScopeFlags & { record?: string }>,
  objects: NamedObject[],
): Promise<{ report: Report; interrupted: boolean }> {
  const names = config.clusters.map(({ name }) => name);
  if (flags.record !== undefined) {
    throw new LookoutError('input', {
      message: `--record saves one cluster, and this would read ${count(names.length, 'cluster')}.`,
      hint: `Choose one with --context: ${listOf(names, 6)}.`,
    });
  }
  const clusters = await openFleet(config, flags);
  const person = config.model && atTerminal();
  const model = person && (await openFleetModel(config, person));
  const requests = new Map<string, Request>();
  async function read({ gate, defaultNamespace }: Reading): Promise<Report> {
    const alerts = alertsOf.get(gate.cluster.name) ?? [];
    const found = await investigatePresent(gate, requestFor({ ...flags, objects, alerts }, { defaultNamespace }));
    requests.set(gate.cluster.name, found.request);
    return found.report;
  }
  async function amend({ gate }: Reading, report: Report): Promise<Report> {
    const request = requests.get(gate.cluster.name);
    if (!model || !request || !config.model || !wantsModel(config.model, report)) return report;
    return model.run(gate, async (consultant, hooks) => ({
      request,
      ...(await consult(consultant, gate, { ...hooks, report, request, onStep: undefined })),
    }));
  }
  const outcomes = await readFleet(clusters, config, { read, amend, signal: person?.signal }).finally(model?.close);
  const report = mergeReports(outcomes);
  const status = gaps.length > 0 && report.status === 'healthy' ? 'inconclusive' : report.status;
  return {
    report: { ...report, status, gaps: [...gaps, ...report.gaps] },
    interrupted: person?.signal.aborted ?? false,
  };
}
