import { investigator } from '../../domain/agents.ts';
import type { RunFilter, RunHead, RunOrder, StoredRun } from '../../domain/run-queue.ts';
import { iso, listOf } from '../../domain/text.ts';
import type { Transaction } from '../../domain/work.ts';
import { createRedactor } from '../../evidence/redact/redactor.ts';
import { clusterNamed } from '../attempt.ts';
import { decided, decisionMade } from './approval.ts';
import type { PerformOptions } from './perform.ts';

/** A public format. */
export interface RunSummary
  extends Pick<RunHead, 'id' | 'state' | 'outcome' | 'reason'>,
    Omit<RunOrder, 'priority' | 'task'> {
  agent: string;
  createdAt: string;
  updatedAt: string;
  waitingFor: (NonNullable<RunHead['waitingFor']> & { expiresAt: string }) | null;
}

export type Run = RunSummary & Pick<StoredRun, 'report' | 'trajectory'>;

export interface Question {
  question: string;
  cluster?: string | undefined;
  namespace?: string | undefined;
  incident?: string | undefined;
}

/** Who is at the desk. A shared token has no name. */
export interface Caller {
  name: string | null;
  can: readonly string[];
}

/** `reason` is one line for the caller, and quotes nothing that was sent. */
export interface Declined {
  declined: 'invalid' | 'forbidden' | 'unknown' | 'conflict' | 'busy';
  reason: string;
}

/** Where people ask and decide, whichever way they come. It rejects only when the database fails. */
export interface RunDesk {
  ask(question: Question, caller: Caller): Promise<Run | Declined>;
  decide(run: string, decision: { call: string; approve: boolean }, caller: Caller): Promise<Run | Declined>;
  get(run: string): Promise<Run | Declined>;
  list(filter: RunFilter): Promise<{ items: RunSummary[]; next: string | null }>;
}

type DeskOptions = Pick<PerformOptions, 'store' | 'clusters' | 'redact' | 'observe'> & { onQueued(): void };

const mostQuestions = 20;
const noSuchRun: Declined = { declined: 'unknown', reason: 'There is no such run.' };

function summaryOf(run: RunHead): RunSummary {
  const { id, state, outcome, reason, cluster, incident, question, namespace, askedBy, waitingFor } = run;
  return {
    ...{ id, state, outcome, reason, cluster, incident, question, namespace, askedBy },
    agent: run.agent ?? investigator,
    createdAt: iso(run.createdAt),
    updatedAt: iso(run.updatedAt),
    waitingFor: waitingFor && { ...waitingFor, expiresAt: iso(run.dueAt ?? 0) },
  };
}

function runOf(run: StoredRun | undefined): Run | Declined {
  return run ? { ...summaryOf(run), report: run.report, trajectory: run.trajectory } : noSuchRun;
}

async function queueQuestion(
  tx: Transaction,
  asked: Question & Pick<RunOrder, 'askedBy'>,
  clusters: DeskOptions['clusters'],
): Promise<Run | Declined> {
  const { question, namespace = null, askedBy } = asked;
  const head = asked.incident === undefined ? null : await tx.incidents.head(asked.incident);
  if (head === undefined) return { declined: 'unknown', reason: 'There is no such incident.' };
  if (head && (namespace !== null || asked.cluster !== undefined)) {
    return { declined: 'invalid', reason: 'An incident has its own cluster and namespace. Leave those out.' };
  }
  const cluster =
    asked.cluster === undefined
      ? clusterNamed(clusters, head?.cluster)
      : clusters.find(({ name }) => name === asked.cluster);
  if (!cluster) {
    const names = listOf(clusters.map(({ name }) => name));
    return { declined: 'invalid', reason: `The question must be about one of the configured clusters: ${names}.` };
  }
  const queued = (await tx.runs.unfinished()).filter((run) => run.question !== null && run.state === 'queued');
  if (queued.length >= mostQuestions) {
    return { declined: 'busy', reason: `${mostQuestions} questions are already queued. Ask again later.` };
  }
  const incident = head && (head.mergedInto ?? head.id);
  const order = { cluster: cluster.name, incident, question, namespace, askedBy, priority: 0 };
  return { ...summaryOf(await tx.runs.add(order, Date.now())), report: null, trajectory: null };
}

export function obstacleTo(call: string, { waitingFor, dueAt }: RunHead, now: number): string | undefined {
  if (!waitingFor) return 'The run is not waiting for approval.';
  if (waitingFor.call !== call) return 'The run waits for another call. Read the run again, and decide on that one.';
  return (dueAt ?? 0) <= now ? 'The time for approving this call has passed.' : undefined;
}

export function createRunDesk({ store, clusters, redact, observe, onQueued }: DeskOptions): RunDesk {
  return {
    async ask(asked, { name: askedBy, can }) {
      if (!can.includes('ask')) return { declined: 'forbidden', reason: 'This user does not have "ask".' };
      const question = createRedactor(redact).text(asked.question);
      const run = await store.transact((tx) => queueQuestion(tx, { ...asked, question, askedBy }, clusters));
      onQueued();
      return run;
    },

    async decide(id, { call, approve }, { name, can }) {
      if (name === null || !can.includes('approve')) {
        return { declined: 'forbidden', reason: 'Only a named user who has "approve" can decide.' };
      }
      const now = Date.now();
      const decision = { approved: approve, by: name, at: iso(now) };
      const waited = await store.transact(async ({ runs }): Promise<RunHead | Declined> => {
        const run = await runs.head(id);
        if (!run) return noSuchRun;
        const reason = obstacleTo(call, run, now);
        if (reason) return { declined: 'conflict', reason };
        await runs.save(decided(run, decision), now);
        return run;
      });
      if ('declined' in waited) return waited;
      observe(decisionMade(waited, decision));
      onQueued();
      return runOf(await store.runs.get(id));
    },

    get: async (id) => runOf(await store.runs.get(id)),

    async list(filter) {
      const { items, next } = await store.runs.list(filter);
      return { items: items.map(summaryOf), next };
    },
  };
}
