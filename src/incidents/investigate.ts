import { randomUUID } from 'node:crypto';
import { collect } from '../diagnose/collect.ts';
import { uniqueBy } from '../diagnose/collections.ts';
import { type Diagnosis, diagnose, type Foresee } from '../diagnose/diagnose.ts';
import { inContext } from '../diagnose/kubectl.ts';
import { loadPromql } from '../diagnose/promql/parse.ts';
import { type Blindspot, World } from '../diagnose/world.ts';
import { LookoutError } from '../domain/errors.ts';
import { refKey } from '../domain/objects.ts';
import type { Outage } from '../domain/ports.ts';
import type { Recording } from '../domain/recording.ts';
import type { Report } from '../domain/report.ts';
import type { Request } from '../domain/request.ts';
import { listOf } from '../domain/text.ts';
import { EvidenceBook } from '../evidence/book.ts';
import { Gate, type GateOptions } from '../evidence/gate.ts';
import { renumber } from '../evidence/redact/placeholders.ts';
import { recallFor } from './recalled.ts';
import { toFinding } from './report-findings.ts';
import { gapsOf, skippedGaps } from './report-gaps.ts';
import { verdictOf } from './report-verdict.ts';
import { skim, skimGap } from './skim.ts';
import { resolveTarget, type Scope } from './targets.ts';
import { scopesOfAlerts } from './targets-of-alerts.ts';

export interface Investigation {
  report: Report;
  recording?: Recording;
  /** Set when the cluster answered nothing at all. */
  outage?: Outage;
}

/**
 * The one way from a question or an alert to a report. It throws only when a target that a person named
 * does not exist; trouble with a source is in the report.
 */
export async function investigate(request: Request, options: GateOptions): Promise<Investigation> {
  const gate = new Gate(options);
  const report = await investigateThrough(gate, request);
  return { report, recording: options.record ? gate.recording(request) : undefined, outage: gate.outage() };
}

export async function investigateThrough(gate: Gate, request: Request): Promise<Report> {
  return (await inquire(gate, request)).report;
}

/** The report, and what could not be seen. The workloads whose keys are in `revisit` have their logs read in any scope. */
export async function inquire(
  gate: Gate,
  request: Request,
  revisit: ReadonlySet<string> = new Set(),
  foresee?: Foresee,
): Promise<{ report: Report; blindspots: Blindspot[] }> {
  const started = performance.now();
  if (request.alerts.length > 0) await loadPromql();
  const alerts = gate.redactor.value(request.alerts);
  const world = new World(
    gate.now,
    alerts.filter(({ status }) => status === 'firing'),
  );
  world.partial = !gate.cluster.live;
  const { scopes, diagnoses } = await collect(world, gate, () =>
    think(world, { targets: request.targets, alerts }, revisit, foresee),
  );
  const missing = request.targets.length ? scopes.find((scope) => scope.missing)?.missing : undefined;
  if (missing) throw new LookoutError('input', missing);

  const at = new Date(gate.now).toISOString();
  const book = new EvidenceBook(at);
  const findings = diagnoses.map((diagnosis) => toFinding(diagnosis, gate.cluster.name, book));
  const blames = gate.services.includes('git') && findings.some(({ change }) => change);
  const gitGaps = blames ? await (await import('./blame-commit.ts')).blameCommits(gate, findings, book) : [];
  const { context } = gate.cluster;
  for (const finding of findings) {
    finding.remedy = { ...finding.remedy, commands: finding.remedy.commands.map((each) => inContext(each, context)) };
  }
  const evidence = book.entries().map((entry) => ({ ...entry, query: inContext(entry.query, context) }));
  const subject = listOf([...new Set(scopes.map(({ label }) => label))], 3);
  const blindspots = world.blindspots();
  const objects = scopes.flatMap((scope) => scope.objects);
  const { summary, status } = verdictOf({
    subject,
    findings,
    blindspots,
    objects,
    firing: world.alerts,
    live: gate.cluster.live,
  });
  const ruledOut = [...new Set(diagnoses.slice(0, 3).flatMap(({ fault }) => fault.ruledOut ?? []))];
  const found = { subject, alerts, summary, status, findings, evidence, runbooks: [], ruledOut };
  const runbooks = gate.services.includes('runbooks')
    ? await (await import('./runbooks.ts')).applyRunbooks(gate, world, found)
    : { told: {}, gaps: [], blindspots: [] };
  const memory = await recallFor(gate, { ...found, ...runbooks.told }, scopes);
  const told = { ...found, ...runbooks.told, recalled: memory.recalled };
  const report: Report = {
    schema: 1,
    id: randomUUID(),
    at,
    revision: 1,
    final: true,
    // Reads arrive in any order, so a secret that a later one revealed may still stand bare in an earlier one.
    ...renumber(
      gate.redactor.value({
        ...told,
        gaps: [
          ...skippedGaps(gate.cluster),
          ...skimGap(world),
          ...gapsOf(blindspots),
          ...gitGaps,
          ...runbooks.gaps,
          ...memory.gaps,
        ],
      }),
    ),
    cost: {
      ms: Math.round(performance.now() - started),
      apiCalls: gate.calls,
      modelCalls: 0,
      inputTokens: 0,
      outputTokens: 0,
    },
  };
  return { report, blindspots: [...blindspots, ...runbooks.blindspots] };
}

function think(
  world: World,
  { targets, alerts }: Request,
  revisit: ReadonlySet<string>,
  foresee: Foresee | undefined,
): { scopes: Scope[]; diagnoses: Diagnosis[] } {
  const { scopes, subjects } = world.memo('scopes', () => {
    const found = targets.length
      ? targets.map((target) => resolveTarget(world, target))
      : scopesOfAlerts(world, alerts);
    world.skimmed = skim(
      world,
      found.flatMap(({ objects }) => objects),
      revisit,
    );
    return {
      scopes: found,
      subjects: uniqueBy(
        found.flatMap((scope) => scope.subjects),
        refKey,
      ),
    };
  });
  const whole = targets.length > 0 && targets.every(({ type }) => type !== 'object');
  return { scopes, diagnoses: diagnose(world, subjects, whole, foresee) };
}
