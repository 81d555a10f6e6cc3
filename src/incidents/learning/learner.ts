import { setTimeout as sleep } from 'node:timers/promises';
import { stoppable } from '../../domain/abort.ts';
import { messageOf } from '../../domain/errors.ts';
import { hasGap } from '../../domain/gap-kinds.ts';
import type { Incident, IncidentHead } from '../../domain/incidents.ts';
import type { Lesson, Span } from '../../domain/lessons.ts';
import type { ClusterSource } from '../../domain/ports.ts';
import type { Finding } from '../../domain/report.ts';
import type { Store, Transaction } from '../../domain/work.ts';
import { Gate } from '../../evidence/gate.ts';
import { causeOf } from '../../knowledge/memory/admit.ts';
import type { Observe } from '../activity.ts';
import { alertsPerInvestigation, clusterNamed } from '../attempt.ts';
import { tellRecovery } from '../notify.ts';
import { asProposed } from '../verify/proposed-changes.ts';
import { isBackUntold } from './relapse.ts';
import { seeChanges } from './seen-changes.ts';
import { type Study, teach } from './teach.ts';

interface Options {
  store: Store;
  clusters: readonly ClusterSource[];
  redact: readonly RegExp[];
  /** Of an entry, in milliseconds. */
  expireAfter: number;
  observe: Observe;
}

/** With the rest between batches, it caps what a storm's end asks of the cluster and the database. */
const batch = 10;
const restMs = 500;
const readMs = 20_000;
/** Also the wait before a lesson whose reads failed is tried again. */
const leaseMs = 30_000;
const attempts = 10;

/** Word of an end comes up to a group interval after it. */
function asItFired(span: Span, { state, alerts }: Incident): Span {
  const end = Math.max(0, ...alerts.map(({ endsAt }) => Date.parse(endsAt ?? '') || 0));
  return state === 'resolved' && end > span.from && end < span.to ? { ...span, to: end } : span;
}

function teaches({ fresh, taught }: Lesson, { fingerprint }: Finding): boolean {
  return fresh || taught.some((each) => each.fingerprint === fingerprint);
}

/** From its third firing an incident is not investigated until it lasts, so only the learner can notice a change. */
function isHeldUnseen(head: IncidentHead): boolean {
  return isBackUntold(head) && head.episodes > 2;
}

async function studyOf(lesson: Lesson, signal: AbortSignal, options: Options): Promise<Study | undefined> {
  const { store, clusters, redact } = options;
  const head = await store.incidents.head(lesson.incidentId);
  const cluster = head && clusterNamed(clusters, head.cluster);
  if (!head || !cluster || head.mergedInto) return undefined;
  const span = lesson.fresh ? lesson.span : { from: head.firingSince, to: Date.now() };
  const revisions = (await store.lessons.revisions(head.id)).filter(
    ({ report }) => !hasGap(report.gaps, 'subject-gone'),
  );
  const learnt = lesson.taught.map(({ fingerprint }) => fingerprint);
  const cause = causeOf(revisions, span, learnt);
  const incident = cause && (await store.incidents.get(head.id, alertsPerInvestigation));
  if (!cause || !incident || !(teaches(lesson, cause.finding) || isHeldUnseen(head))) return undefined;
  const gate = new Gate({ cluster, redact, signal });
  const sight = await seeChanges(gate, cause.finding);
  const alerts = incident.alerts.flatMap(({ labels }) => labels.alertname ?? []);
  // The operator's patterns may have grown since the report was written.
  const { title, explanation, evidence } = gate.redactor.value({ ...cause.finding, evidence: cause.evidence });
  const finding = { ...cause.finding, title, explanation };
  const proposals = await store.proposals.list({ incident: head.id, limit: 20 });
  const changes = asProposed(sight.changes, proposals.items);
  return { finding, evidence, ...sight, changes, head, alerts, span: asItFired(span, incident) };
}

async function finish(tx: Transaction, lesson: Lesson, study: Study | undefined, options: Options): Promise<void> {
  const { incidentId, fresh } = lesson;
  const now = Date.now();
  if (!(await tx.lessons.complete(lesson))) return;
  const { expireAfter } = options;
  const taught =
    study && teaches(lesson, study.finding) ? await teach(tx, lesson, study, { expireAfter, now }) : undefined;
  const others = lesson.taught
    .filter(({ fingerprint }) => fingerprint !== taught?.fingerprint)
    .map(({ standing: _, ...rest }) => rest);
  await tx.lessons.record(incidentId, taught ? [...others, taught] : others, taught?.standing?.recovery ?? null);
  const explained = fresh && taught?.standing !== undefined;
  const changed = study?.changes.some(({ at }) => at > lesson.span.from);
  const head = explained || changed ? await tx.incidents.head(incidentId) : undefined;
  if (!head) return;
  if (explained) await tellRecovery(tx, head, now);
  // If it reopened before its end was explained, its report could not recall that.
  const worthALook = explained ? head.resolvedAt === null : isHeldUnseen(head);
  if (worthALook && !head.mergedInto) await tx.queue.enqueue(incidentId, head.severity, now);
}

/** Learns from a batch of the incidents that have ended. The cluster is read outside any transaction. True if any. */
export async function learnDue(options: Options, stopping: AbortSignal): Promise<boolean> {
  const { store, observe } = options;
  const now = Date.now();
  if (!(await store.lessons.anyDue(now))) return false;
  const lessons = await store.transact((tx) => tx.lessons.claim({ limit: batch, now, until: now + leaseMs }));
  const signal = AbortSignal.any([stopping, AbortSignal.timeout(readMs)]);

  async function learn(lesson: Lesson): Promise<void> {
    const study = lesson.attempt > attempts ? undefined : await studyOf(lesson, signal, options);
    if (stopping.aborted || (study?.view === 'failed' && lesson.attempt < attempts)) return;
    await store.transact((tx) => finish(tx, lesson, study, options));
  }

  function report({ incidentId: incident }: Lesson, error: unknown): void {
    observe({ type: 'learning-failed', incident, reason: messageOf(error) });
  }

  await Promise.all(lessons.map((lesson) => learn(lesson).catch((error: unknown) => report(lesson, error))));
  return true;
}

/** Turns ended incidents into memory, until stopped. Every replica may run it. */
export function keepLearning(options: Options): { stop(): Promise<void> } {
  return stoppable(async (signal) => {
    const batches = new Set<Promise<unknown>>();
    while (!signal.aborted) {
      const learning: Promise<unknown> = learnDue(options, signal)
        .catch((error: unknown) => options.observe({ type: 'storage-failed', reason: messageOf(error) }))
        .finally(() => batches.delete(learning));
      batches.add(learning);
      // A cluster that hangs keeps its batch open, and must not keep the other clusters' lessons waiting.
      const patience = options.clusters.length > 1 ? [sleep(restMs, undefined, { ref: false })] : [];
      await Promise.race([learning, ...patience]);
      await sleep(restMs, undefined, { signal }).catch(() => undefined);
    }
    await Promise.all(batches);
  });
}
