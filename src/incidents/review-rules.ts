import { randomUUID } from 'node:crypto';
import { recordedBy, reviewRules } from '../diagnose/analyzers/rules/review.ts';
import { collect } from '../diagnose/collect.ts';
import type { Fault } from '../diagnose/fault.ts';
import { loadPromql } from '../diagnose/promql/parse.ts';
import { type Blindspot, World } from '../diagnose/world.ts';
import { LookoutError } from '../domain/errors.ts';
import type { Finding, Report } from '../domain/report.ts';
import type { Rule } from '../domain/signals.ts';
import { count, sentence } from '../domain/text.ts';
import { EvidenceBook } from '../evidence/book.ts';
import { Gate, type GateOptions } from '../evidence/gate.ts';
import { renumber } from '../evidence/redact/placeholders.ts';
import { toFinding } from './report-findings.ts';
import { gapsOf } from './report-gaps.ts';

/** Keeps one pass within the collector's budget of reads. */
const RULES_AT_ONCE = 200;

/** Reviews these rules, or without any Prometheus's own. It reads only `cluster.signals`. */
export async function reviewAlertRules(given: readonly Rule[] | undefined, options: GateOptions): Promise<Report> {
  const started = performance.now();
  const gate = new Gate(options);
  const [loaded] = await Promise.all([gate.read({ type: 'rules' }), loadPromql()]);
  if (loaded.state === 'unknown' && loaded.obstacle === 'failed') {
    throw new LookoutError('unreachable', { message: loaded.reason });
  }
  if (!given && loaded.state === 'unknown') {
    throw new LookoutError('input', { message: loaded.reason, hint: 'Name the rule files instead.' });
  }
  const rules = given ?? loaded.value ?? [];
  const recorded = recordedBy([...rules, ...(loaded.value ?? [])]);
  const world = new World(gate.now);
  let faults: Fault[] = [];
  for (let end = RULES_AT_ONCE; end < rules.length + RULES_AT_ONCE; end += RULES_AT_ONCE) {
    faults = await collect(world, gate, () => reviewRules(world, rules.slice(0, end), recorded));
  }

  const at = new Date(gate.now).toISOString();
  const book = new EvidenceBook(at);
  const findings = faults
    .sort((a, b) => Number(a.severity === 'info') - Number(b.severity === 'info'))
    .map((fault) => {
      const { severity, victims: affected = [] } = fault;
      return toFinding({ fault, severity, affected, chain: { steps: [], root: fault } }, gate.cluster.name, book);
    });
  const blindspots = world.blindspots();
  const subject = count(rules.length, 'rule');
  const told = { subject, alerts: [], ...verdictOf(rules.length, findings, blindspots), findings };
  const rest = { evidence: book.entries(), runbooks: [], recalled: [], ruledOut: [], gaps: gapsOf(blindspots) };
  const ms = Math.round(performance.now() - started);
  return {
    schema: 1,
    id: randomUUID(),
    at,
    revision: 1,
    final: true,
    ...renumber(gate.redactor.value({ ...told, ...rest })),
    cost: { ms, apiCalls: gate.calls, modelCalls: 0, inputTokens: 0, outputTokens: 0 },
  };
}

function verdictOf(total: number, findings: Finding[], blindspots: Blindspot[]): Pick<Report, 'status' | 'summary'> {
  const problems = findings.filter(({ severity }) => severity !== 'info');
  const notes = findings.filter(({ severity }) => severity === 'info');
  const idle = new Set(notes.flatMap(({ object, affected }) => [object, ...affected]).map(({ name }) => name)).size;
  const aside = idle ? ` Some of the data for ${count(idle, 'rule')} is not in this Prometheus.` : '';
  const unread = blindspots.find(({ read }) => read.obstacle === 'failed') ?? blindspots.find((spot) => spot.essential);
  const found = `${problems.length ? count(problems.length, 'problem') : 'No problem'} found in ${count(total, 'rule')}.`;
  if (total === 0) return { status: 'inconclusive', summary: 'Prometheus has no rules to review.' };
  if (!unread) return { status: problems.length ? 'concluded' : 'healthy', summary: `${found}${aside}` };
  return {
    status: unread.read.obstacle === 'failed' ? 'degraded' : problems.length ? 'concluded' : 'inconclusive',
    summary: `${found} Not all could be checked. ${sentence(unread.read.reason)}`,
  };
}
