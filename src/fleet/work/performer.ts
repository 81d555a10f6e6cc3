import type { ClusterSource } from '../../domain/ports.ts';
import type { Performer, StepOutcome, StepWork } from '../../domain/tasks.ts';
import { Gate } from '../../evidence/gate.ts';
import { scopeOfQuestion } from '../../incidents/question-scope.ts';
import { agentPerformer } from './agent.ts';
import { type AnswerOptions, answer } from './answer.ts';
import { type AuditOptions, audit, auditOfNamed } from './audit.ts';
import { type ChangeOptions, change, noRepository } from './change.ts';
import { allFromDocs, docsAnswerer } from './from-docs.ts';
import type { Job } from './job.ts';
import { inOneCluster } from './named-clusters.ts';
import { blocked, obstacleIn } from './reach.ts';
import { resultOf } from './result.ts';

interface PerformerOptions extends AnswerOptions, AuditOptions, ChangeOptions {
  clusters: readonly ClusterSource[];
  redact: readonly RegExp[];
  deadlines: { investigation: number };
}

type Parts = PerformerOptions & { fromDocs: ReturnType<typeof docsAnswerer> };

const done: StepOutcome = { outcome: 'done' };

/** An identity may be bound to a few namespaces, of which the request names one. */
async function reach({ task, words, cluster, gate, reaching }: Job): Promise<StepOutcome | undefined> {
  const given = [task.namespace ?? cluster.defaultNamespace].flatMap((name) => name || []);
  const named = [...words.matchAll(/(?:\bin|\bnamespace|-n) (?:the |namespace )*([a-z\d][a-z\d-]*)/g)];
  return reaching(obstacleIn(gate, [...given, ...named.slice(0, 4).flatMap(([, name]) => name ?? [])]));
}

async function prepare(job: Job, options: Parts): Promise<StepOutcome> {
  if (job.task.kind === 'change') return options.proposals ? done : noRepository;
  if (job.task.kind === 'question' && (await options.fromDocs(job))) return done;
  return (await reach(job)) ?? done;
}

async function finish(job: Job, options: Parts): Promise<StepOutcome> {
  const { task, gate, words } = job;
  if (task.kind === 'change') return change(job, options, (each, where) => auditOfNamed(each, where, options));
  if (task.kind === 'question') return (task.parent && (await options.fromDocs(job))) || answer(job, options);
  const obstacle = await reach(job);
  if (obstacle) return obstacle;
  if (task.namespace) return audit(job, task.namespace, options);
  const { targets } = (await scopeOfQuestion(gate, words, {})).request;
  const [only, another] = targets.flatMap((target) => (target.type === 'namespace' ? target.namespace : []));
  return audit(job, another === undefined ? only : undefined, options);
}

function inCluster(work: StepWork, signal: AbortSignal, options: Parts): Promise<StepOutcome> {
  const { task, step, reaching = (answer) => answer } = work;
  const { clusters, redact, deadlines } = options;
  const cluster = clusters.find(({ name }) => name === task.clusters[0]);
  if (!cluster) {
    const text = `The cluster "${task.clusters[0]}" is no longer configured. Add it again and reply, or cancel this card.`;
    return Promise.resolve(blocked(text));
  }
  const ending = AbortSignal.any([signal, AbortSignal.timeout(deadlines.investigation)]);
  const names = clusters.map(({ name }) => name);
  const words = inOneCluster(task.request, names);
  const job = { task, words, cluster, signal, reaching, gate: new Gate({ cluster, redact, signal: ending }) };
  return step < task.steps.length - 1 ? prepare(job, options) : finish(job, options);
}

/** Does the steps that the planner names. It rejects when the database fails, or the signal aborts. */
export function createPerformer(options: PerformerOptions): Performer {
  const agent = agentPerformer(options);
  const parts = { ...options, fromDocs: docsAnswerer() };
  return async (work, signal) => {
    const { task, children } = work;
    if (task.kind === 'agent') return agent(work, signal);
    const merges = children.length > 0 && !(options.hasModel && allFromDocs(work));
    if (merges) return { outcome: 'done', result: resultOf(work, options.audit) };
    const outcome = await inCluster(work, signal, parts);
    // What a step found after it was cut short is not an answer.
    signal.throwIfAborted();
    return outcome;
  };
}
