import type { Worktree } from '../../domain/gitops.ts';
import { describeRef } from '../../domain/objects.ts';
import { stateWords } from '../../domain/proposal-words.ts';
import type { DraftOrder, Proposal, ProposalDesk } from '../../domain/proposals.ts';
import type { Finding, Report } from '../../domain/report.ts';
import type { StepOutcome } from '../../domain/tasks.ts';
import { count, sentence } from '../../domain/text.ts';
import { investigateThrough } from '../../incidents/investigate.ts';
import { scopeOfQuestion } from '../../incidents/question-scope.ts';
import type { Job } from './job.ts';
import { asksToMend, namedFindings } from './named-findings.ts';
import { blocked, obstacleIn } from './reach.ts';

export interface ChangeOptions {
  /** None when no repository is writable. */
  proposals?: Pick<ProposalDesk, 'request'> | undefined;
  worktrees?: readonly Worktree[] | undefined;
}

/** The audit of the rules that the request names, if it names any. */
type AuditOfNamed = (job: Job, namespace: string | undefined) => Promise<Report | undefined>;

const draftMs = 300_000;
const mostFindings = 10;
const nothingToFix =
  "Nothing that the request names was found to be wrong. For a model's patch, ask about one cluster.";

export const noRepository = blocked(
  'No repository is writable. Set repositories[].writable and its forge, restart Lookout, then reply to go on.',
);

async function findingsFor(
  job: Job,
  words: string,
  audit: AuditOfNamed,
): Promise<{ report: Report; named: Finding[] }> {
  const { gate, task } = job;
  const { request, missing } = await scopeOfQuestion(gate, job.words, { namespace: task.namespace ?? undefined });
  const [only, another] = new Set(request.targets.map((each) => ('namespace' in each ? each.namespace : undefined)));
  const audited = await audit(job, another === undefined ? only : undefined);
  const report = audited ?? (await investigateThrough(gate, request));
  const objects = request.targets.flatMap((target) => (target.type === 'object' ? target.name : []));
  const inScope = report.findings.filter(({ object }) => !audited || !objects.length || objects.includes(object.name));
  // With a name that nothing has, the scope has widened to things that nobody asked about.
  return { report, named: missing.length > 0 && objects.length === 0 ? [] : namedFindings(words, inScope) };
}

function told({ id, patch, state, published }: Proposal): string {
  return sentence(`${patch.title} (proposal ${id}, ${published?.url ?? stateWords[state].toLowerCase()})`);
}

async function propose(orders: DraftOrder[], job: Job, desk: Pick<ProposalDesk, 'request'>): Promise<StepOutcome> {
  const made = new Map<string, Proposal>();
  const refusals: string[] = [];
  for (const order of orders) {
    job.signal.throwIfAborted();
    const signal = AbortSignal.any([job.signal, AbortSignal.timeout(draftMs)]);
    const filed = await desk.request({ ...order, by: job.task.requestedBy ?? `task ${job.task.id}` }, signal);
    if ('proposal' in filed) made.set(filed.proposal.id, filed.proposal);
    else if (filed.passing || signal.aborted) return { outcome: 'retry', reason: filed.refused };
    else refusals.push('finding' in order ? `${describeRef(order.finding.object)}: ${filed.refused}` : filed.refused);
  }
  if (made.size === 0) return blocked(`Nothing was proposed. ${refusals.join(' ')} Then reply to try again.`);
  const summary = [...[...made.values()].map(told), ...refusals.map((reason) => `No fix for ${reason}`)].join(' ');
  return { outcome: 'done', result: { summary, proposals: [...made.keys()] } };
}

/** Proposes code's fix for each finding that the request names, or else a model's patch. The policy decides the rest. */
export async function change(job: Job, options: ChangeOptions, audit: AuditOfNamed): Promise<StepOutcome> {
  const { proposals, worktrees = [] } = options;
  if (!proposals) return noRepository;
  const { task, gate } = job;
  const cluster = job.cluster.name;
  const words = [job.words, ...task.replies.map(({ text }) => text)].join('\n');
  if (asksToMend(words)) {
    const obstacle = await job.reaching(obstacleIn(gate, task.namespace ? [task.namespace] : []));
    if (obstacle) return obstacle;
    const { report, named } = await findingsFor(job, job.words, audit);
    if (named.length > mostFindings) {
      const text = `The request covers ${count(named.length, 'finding')}, and one card proposes at most ${mostFindings} fixes.`;
      return blocked(`${text} Cancel it, and ask for one namespace or workload.`);
    }
    const orders = named.map((finding) => ({ cluster, report, finding }));
    if (orders.length > 0) return propose(orders, job, proposals);
    if (report.status === 'degraded') return { outcome: 'retry', reason: report.gaps[0]?.reason ?? report.summary };
    // One of many clusters may simply not have the fault, and a model must not invent a fix for it.
    if (task.parent) return { outcome: 'done', result: { summary: nothingToFix, proposals: [] } };
  }
  const said = words.split(/[^\w.-]+/).map((word) => word.replace(/\.+$/, ''));
  const repository = worktrees.find(({ name, writable }) => writable.length > 0 && said.includes(name))?.name;
  return propose([{ cluster, request: words, repository, namespace: task.namespace ?? undefined }], job, proposals);
}
