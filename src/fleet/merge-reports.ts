import { randomUUID } from 'node:crypto';
import { groupBy, uniqueBy } from '../diagnose/collections.ts';
import type { Cost, Finding, Gap, ModelPart, Report, ReportStatus } from '../domain/report.ts';
import { count, iso, listOf, sentence } from '../domain/text.ts';
import { renumber } from '../evidence/redact/placeholders.ts';
import type { ClusterOutcome } from './each-cluster.ts';
import { keptApart, renumbered, uncited } from './merge-reports-evidence.ts';
import { mergeFindings } from './merge-reports-findings.ts';

interface Answer {
  cluster: string;
  value: Report;
}

/** The evidence that nothing cites is kept for this many clusters. */
const maxUncited = 3;
const maxRecalled = 3;
const maxReplies = 6;
const worstFirst: ReportStatus[] = ['degraded', 'concluded', 'inconclusive', 'healthy'];

function namesOf(some: readonly { cluster: string }[]): string {
  return listOf([...new Set(some.map(({ cluster }) => cluster))]);
}

function isAboutMissing({ source }: Gap): boolean {
  return source === 'question';
}

/** The clusters that have what was asked about, or all when none has. */
function concerned(answers: readonly Answer[]): readonly Answer[] {
  const having = answers.filter(({ value }) => !value.gaps.some(isAboutMissing));
  return having.length > 0 ? having : answers;
}

/** What several clusters say in the same words is said once, with their names. */
function saidOnce(answers: readonly Answer[], said: (report: Report) => Gap[]): Gap[] {
  const all = answers.flatMap(({ cluster, value }) => said(value).map((gap) => ({ cluster, gap })));
  return [...groupBy(all, ({ gap }) => `${gap.source}\n${gap.reason}`).values()].flatMap((group) =>
    group.slice(0, 1).map(({ gap }) => ({ source: gap.source, reason: `In ${namesOf(group)}: ${gap.reason}` })),
  );
}

function modelOf(answers: readonly Answer[]): ModelPart | undefined {
  const parts = answers.flatMap(({ cluster, value: { model } }) => (model ? [{ cluster, model }] : []));
  const inState = (state: ModelPart['state']) => parts.find(({ model }) => model.state === state);
  const lead = inState('waiting') ?? inState('answered') ?? parts[0];
  if (!lead) return undefined;
  return {
    ...lead.model,
    claims: parts.flatMap(({ cluster, model }) =>
      model.claims.map((claim) => ({ ...claim, text: `In ${cluster}: ${claim.text}` })),
    ),
    dropped: parts.reduce((sum, { model }) => sum + model.dropped, 0),
  };
}

function costOf(reports: readonly Report[]): Cost {
  const sum = (key: keyof Cost): number => reports.reduce((total, { cost }) => total + cost[key], 0);
  const starts = reports.map(({ at }) => Date.parse(at));
  const first = Math.min(...starts);
  return {
    ms: Math.max(0, ...reports.map(({ cost }, at) => (starts[at] ?? first) - first + cost.ms)),
    apiCalls: sum('apiCalls'),
    modelCalls: sum('modelCalls'),
    inputTokens: sum('inputTokens'),
    outputTokens: sum('outputTokens'),
  };
}

function subjectOf(answers: readonly Answer[], total: number): string {
  const [subject, another] = new Set(answers.map(({ value }) => value.subject));
  const whole = !subject || another !== undefined || /^(the )?cluster\b/.test(subject);
  return `${whole ? '' : `${subject} in `}${count(total, 'cluster')}`;
}

/** A finding that is new in two clusters counts twice, as it would in their own sweeps. */
function tallyOf(reports: readonly Report[]): string[] {
  if (!reports.some(({ resolved }) => resolved)) return [];
  const states = reports.flatMap(({ findings }) => findings.map(({ sweep }) => sweep?.state));
  const fresh = states.filter((state) => state === 'new').length;
  const resolved = reports.flatMap((report) => report.resolved ?? []).length;
  return [`${fresh} new, ${states.length - fresh} still open, ${resolved} resolved.`];
}

/** Code answered the question itself, from the inventory or the docs, so there is no finding to tell it by. */
function isReply({ status, findings, audit, resolved }: Report): boolean {
  return status === 'concluded' && findings.length === 0 && !audit && !resolved;
}

function repliesOf(answers: readonly Answer[]): string[] {
  const replies = answers.filter(({ value }) => isReply(value));
  const groups = [...groupBy(replies, ({ value }) => value.summary)];
  const others = groups.slice(maxReplies).flatMap(([, same]) => same);
  return [
    ...groups
      .slice(0, maxReplies)
      .map(([summary, same]) =>
        same.every(({ value }) => value.evidence.every(({ source }) => source === 'docs'))
          ? summary
          : `In ${namesOf(same)}: ${summary}`,
      ),
    ...(others.length ? [`Other answers came from ${namesOf(others)}.`] : []),
  ];
}

function verdictOf(findings: readonly Finding[], answers: readonly Answer[]): string[] {
  const [first, ...others] = findings.filter(({ severity }) => severity !== 'info');
  const about = concerned(answers);
  const withStatus = (status: ReportStatus): Answer[] => about.filter(({ value }) => value.status === status);
  const say = (lead: string, some: readonly Answer[]): string[] => (some.length ? [`${lead} ${namesOf(some)}.`] : []);
  return [
    ...(first ? [`In ${listOf(first.clusters ?? [])}: ${sentence(first.title)}`] : []),
    ...(others.length ? [`${count(others.length, 'other problem')} found.`] : []),
    ...repliesOf(answers),
    ...say('Nothing is wrong in', withStatus('healthy')),
    ...say('No cause is proven in', withStatus('inconclusive')),
    ...say('Could not finish in', withStatus('degraded')),
    ...say(
      'What was asked about is not in',
      answers.filter((answer) => !about.includes(answer)),
    ),
  ];
}

/** One report of several clusters, as docs/fleet.md describes it. The report of a single cluster stays as it is. */
export function mergeReports(outcomes: readonly ClusterOutcome<Report>[]): Report {
  const [only] = outcomes;
  if (outcomes.length === 1 && only && 'value' in only) return only.value;
  const answers = keptApart(outcomes.filter((outcome) => 'value' in outcome));
  const silent = outcomes.filter((outcome) => 'failed' in outcome);
  const reports = answers.map(({ value }) => value);
  const findings = mergeFindings(
    answers.flatMap(({ cluster, value }) =>
      value.findings.map((finding, rank) => ({ cluster, rank, finding, portable: 'audit' in value })),
    ),
  );
  const proofs = reports.flatMap((report) =>
    report.evidence.filter(({ source }) => source === 'docs' || isReply(report)),
  );
  const proven = new Set(proofs.map(({ id }) => id));
  const loose = reports
    .map((report) => uncited(report).filter((id) => !proven.has(id)))
    .filter((ids) => ids.length > 0);
  const replied = uniqueBy(proofs, ({ source, query, id }) => (source === 'docs' ? query : id)).map(({ id }) => id);
  const cited = renumbered(
    { findings, model: modelOf(answers), evidence: reports.flatMap(({ evidence }) => evidence) },
    [...replied, ...loose.slice(0, maxUncited).flat()],
  );
  const about = concerned(answers);
  const statuses = new Set(about.map(({ value }) => value.status));
  if (answers.some(({ value }) => value.status === 'concluded')) statuses.add('concluded');
  if (silent.length > 0 || reports.some(({ status }) => status === 'degraded')) statuses.add('degraded');
  const reportOf = new Map(answers.map(({ cluster, value }) => [cluster, value]));
  const silence = silent.length ? [`No answer from ${namesOf(silent)}.`] : [];
  return renumber({
    schema: 1,
    id: randomUUID(),
    at: reports.map(({ at }) => at).sort()[0] ?? iso(Date.now()),
    revision: 1,
    final: reports.every(({ final }) => final),
    subject: subjectOf(about, outcomes.length),
    alerts: uniqueBy(
      reports.flatMap(({ alerts }) => alerts),
      (alert) => JSON.stringify(alert.labels),
    ),
    summary: [...tallyOf(reports), ...verdictOf(findings, answers), ...silence].join(' '),
    status: worstFirst.find((status) => statuses.has(status)) ?? 'inconclusive',
    clusters: outcomes.map((outcome) => {
      const failed = 'failed' in outcome ? sentence(outcome.failed) : '';
      const { status = 'degraded', summary = failed } = reportOf.get(outcome.cluster) ?? {};
      return { name: outcome.cluster, status, summary };
    }),
    ...cited,
    ...(reports.some(({ resolved }) => resolved) && { resolved: reports.flatMap(({ resolved }) => resolved ?? []) }),
    runbooks: uniqueBy(
      reports.flatMap(({ runbooks }) => runbooks),
      ({ path }) => path,
    ),
    recalled: uniqueBy(
      reports.flatMap(({ recalled }) => recalled),
      ({ id }) => id,
    ).slice(0, maxRecalled),
    ruledOut: saidOnce(answers, ({ ruledOut }) => ruledOut.map((reason) => ({ source: '', reason }))).map(
      ({ reason }) => reason,
    ),
    gaps: [
      ...silent.map(({ cluster, failed }) => ({
        source: 'kubernetes',
        reason: `No answer from ${cluster}: ${sentence(failed)}`,
      })),
      ...saidOnce(answers, ({ gaps }) => gaps.filter((gap) => about.length === answers.length || !isAboutMissing(gap))),
    ],
    cost: costOf(reports),
  });
}
