import type { Converse } from '../domain/dialogue.ts';
import { messageOf } from '../domain/errors.ts';
import type { Worktree } from '../domain/gitops.ts';
import { didYouMean } from '../domain/near.ts';
import { describeRef } from '../domain/objects.ts';
import type { ClusterSource, OutsideCall } from '../domain/ports.ts';
import type { Drafted, Drafter, DraftOrder } from '../domain/proposals.ts';
import type { Finding, Report } from '../domain/report.ts';
import { clip, count, listOf, sentence } from '../domain/text.ts';
import { briefOf } from '../engines/brief.ts';
import { Gate } from '../evidence/gate.ts';
import { createRedactor, type Redactor } from '../evidence/redact/redactor.ts';
import { draftFix } from '../remedy/fixes/registry.ts';
import { locate } from '../remedy/locate/locate.ts';
import { readsThrough } from '../remedy/locate/reads.ts';
import { type Commission, draftByModel } from '../remedy/model/draft.ts';
import { refresh } from '../remedy/patch/refresh.ts';

interface Writer {
  converse: Converse;
  deadlineMs: number;
}

export interface DrafterOptions {
  clusters: readonly ClusterSource[];
  worktrees: readonly Worktree[];
  redact: readonly RegExp[];
  /** `lacking` says why no model may write a patch, and what to do about it. */
  model: Writer | { lacking: string };
  onCall?: ((call: OutsideCall) => void) | undefined;
}

type Refusal = Extract<Drafted, { refused: string }>;

const LONGEST_REQUEST = 2000;
const NO_REPOSITORY = { refused: 'No repository is configured. Add one under "repositories".' };

export function faultInRequest(request: string): string | undefined {
  if (request.trim() === '') return 'The request is empty. Say what should change.';
  if (request.length <= LONGEST_REQUEST) return undefined;
  return `A request has at most ${count(LONGEST_REQUEST, 'character')}. Shorten it.`;
}

function chooseWorktree(worktrees: readonly Worktree[], name: string | undefined): Worktree | Refusal {
  if (worktrees.length === 0) return NO_REPOSITORY;
  const named = worktrees.filter((each) => name === undefined || each.name === name);
  if (name !== undefined && named.length === 0) {
    const names = worktrees.map((each) => each.name);
    return {
      refused: `No repository is called "${clip(name)}". ${didYouMean(name, names) ?? `Name ${listOf(names)}.`}`,
    };
  }
  const writable = named.filter((each) => each.writable.length > 0);
  if (writable.length > 1) return { refused: `Name one repository of ${listOf(writable.map((each) => each.name))}.` };
  return writable[0] ?? readOnly(named);
}

function readOnly(worktrees: readonly Worktree[]): Refusal {
  return { refused: `Nothing in ${listOf(worktrees.map(({ name }) => name))} may be changed. Set "writable" there.` };
}

async function commissionModel(model: Writer, commission: Commission, signal: AbortSignal): Promise<Drafted> {
  const ending = AbortSignal.any([signal, AbortSignal.timeout(model.deadlineMs)]);
  const drafted = await model.converse(ending, (dialogue) => draftByModel(commission, dialogue, ending));
  return drafted ?? { refused: 'The model was not free in time. See model.budget.concurrency.', passing: true };
}

async function fulfil(
  options: DrafterOptions,
  { cluster, request, repository, namespace }: Extract<DraftOrder, { request: string }>,
  redactor: Redactor,
  signal: AbortSignal,
): Promise<Drafted> {
  const { model, redact: patterns } = options;
  const fault = faultInRequest(request);
  if (fault) return { refused: fault };
  if ('lacking' in model) return { refused: `A requested change needs a model. ${model.lacking}` };
  const worktree = chooseWorktree(options.worktrees, repository);
  if ('refused' in worktree) return worktree;
  const tip = await worktree.tip(signal);
  if (tip.state === 'unknown') return { refused: tip.reason, passing: tip.obstacle === 'failed' };
  if (!tip.value) return { refused: `The repository ${worktree.name} has no commit on its branch. Check "branch".` };
  const where = [cluster && `Cluster: ${cluster}`, namespace && `Namespace: ${namespace}`].filter(Boolean);
  const task = (): string => [...where, `Task, from a person: ${request}`].join('\n');
  const topic = `${request} ${namespace ?? ''}`;
  return commissionModel(
    model,
    { worktree, base: tip.value, cluster, namespace, task, topic, redactor, patterns },
    signal,
  );
}

function mendingTask(report: Report, finding: Finding, refused: string, maxTokens: number): string {
  const brief = briefOf({ ...report, findings: [finding] }, { maxTokens });
  return `${brief.text}\n\nCode found no patch: ${clip(refused, 400)}\n\nTask: mend the cause of ${finding.cause} on ${describeRef(finding.object)}.`;
}

async function mend(
  options: DrafterOptions,
  { cluster, report, finding }: Extract<DraftOrder, { report: Report }>,
  gate: Gate,
  signal: AbortSignal,
): Promise<Drafted> {
  const { worktrees, model, redact: patterns } = options;
  if (worktrees.length === 0) return NO_REPOSITORY;
  const read = readsThrough(gate);
  const computed = await draftFix({ report, finding, worktrees, read, gate, signal });
  if ('patch' in computed || computed.passing || 'lacking' in model) return computed;

  // What is to be mended may be missing, and then belongs beside what needs it.
  for (const object of [finding.object, ...finding.affected.slice(0, 2)]) {
    const located = await locate({ object, cluster, worktrees, read, signal });
    if ('refused' in located && located.passing) return located;
    if ('refused' in located) continue;
    if (located.worktree.writable.length === 0) return readOnly([located.worktree]);
    const task = (maxTokens: number): string => mendingTask(report, finding, computed.refused, maxTokens);
    const topic = [finding.object, object].map(({ kind, name }) => `${kind} ${name}`).join(' ');
    const drafted = await commissionModel(
      model,
      { ...located, cluster, namespace: object.namespace, task, topic, redactor: gate.redactor, patterns },
      signal,
    );
    return 'patch' in drafted ? drafted : { ...drafted, refused: `${computed.refused} ${drafted.refused}` };
  }
  return computed;
}

async function guarded(redactor: Redactor, work: () => Promise<Drafted>): Promise<Drafted> {
  const drafted = await work().catch((error: unknown) => ({
    refused: `The patch could not be drafted: ${sentence(clip(redactor.text(messageOf(error))))}`,
  }));
  return 'patch' in drafted ? drafted : { ...drafted, refused: redactor.text(drafted.refused) };
}

/** Code's fixes come first. A model is asked only where code has none, and for a change that a person asks for. */
export function createDrafter(options: DrafterOptions): Drafter {
  const { clusters, worktrees, redact, onCall } = options;
  return {
    async draft(order, signal) {
      if ('request' in order) {
        const redactor = createRedactor(redact);
        return guarded(redactor, () => fulfil(options, order, redactor, signal));
      }
      const cluster = clusters.find(({ name }) => name === order.cluster);
      if (!cluster) return { refused: `The cluster "${clip(order.cluster)}" is not configured.` };
      const gate = new Gate({ cluster, redact, signal, onCall });
      return guarded(gate.redactor, () => mend(options, order, gate, signal));
    },
    async refresh(patch, signal) {
      const worktree = worktrees.find(({ name }) => name === patch.repository);
      if (!worktree) return { refused: `The repository ${patch.repository} is no longer configured.` };
      const redactor = createRedactor(redact);
      return guarded(redactor, () => refresh(patch, worktree, redactor, signal));
    },
  };
}
