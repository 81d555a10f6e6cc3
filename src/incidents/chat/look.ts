import type { Card } from '../../domain/chat.ts';
import type { Said } from '../../domain/chat-events.ts';
import { messageOf } from '../../domain/errors.ts';
import type { Incident } from '../../domain/incidents.ts';
import { describeRef } from '../../domain/objects.ts';
import { clip, sentence } from '../../domain/text.ts';
import { Gate } from '../../evidence/gate.ts';
import { createRedactor } from '../../evidence/redact/redactor.ts';
import { type AttemptOptions, attemptReport, clusterNamed } from '../attempt.ts';
import { changesOf } from '../changes.ts';
import { digestOf } from '../conclude.ts';
import { changesCard, notice, reportCard } from './answers.ts';
import { type ProposingOptions, propose } from './proposals.ts';

/** An answer that took reads of the cluster. `digest` is that of a new investigation. */
export interface Looked {
  /** None when another message answers. */
  card: Card | undefined;
  digest?: string;
}

/** With no attempt after it, so that a failure becomes a report that says why. */
const lastAttempt = 3;
const attemptsAfterCrashes = 5;

async function changes(incident: Incident, stopping: AbortSignal, options: AttemptOptions): Promise<Card> {
  const cluster = clusterNamed(options.clusters, incident.cluster);
  if (!cluster) return notice(`The cluster "${incident.cluster}" is not configured.`);
  const signal = AbortSignal.any([stopping, AbortSignal.timeout(options.deadlines.investigation)]);
  const gate = new Gate({ cluster, redact: options.redact, signal });
  const root = incident.report?.findings.find(({ object }) => object.kind !== 'AlertRule')?.object;
  const namespace = root?.namespace || incident.alerts.find(({ labels }) => labels.namespace)?.labels.namespace;
  if (namespace) return changesCard(`namespace ${namespace}`, await changesOf(gate, { namespace }));
  return changesCard(root ? describeRef(root) : 'the cluster', await changesOf(gate, root ?? { namespace: '' }));
}

async function recheck(incident: Incident, stopping: AbortSignal, options: AttemptOptions): Promise<Looked> {
  const { report } = await attemptReport(incident, lastAttempt, stopping, options);
  if (!report) return { card: notice('The investigation failed. Try again.') };
  const digest = digestOf(report);
  const same = incident.report && digestOf(incident.report) === digest;
  const outcome = same ? 'the diagnosis stands' : 'this is what it finds now';
  return { card: reportCard(report, `Looked again at ${incident.subject}: ${outcome}.`), digest };
}

/** It never throws. */
export async function look(
  type: 'changes' | 'recheck' | 'propose',
  said: Said,
  incident: Incident,
  stopping: AbortSignal,
  options: ProposingOptions,
): Promise<Looked> {
  if (said.attempt > attemptsAfterCrashes) return { card: notice(`Lookout stopped repeatedly during "${type}".`) };
  try {
    if (type === 'propose') return { card: await propose(said, incident, stopping, options) };
    if (type === 'recheck') return await recheck(incident, stopping, options);
    return { card: await changes(incident, stopping, options) };
  } catch (error) {
    const reason = clip(createRedactor(options.redact).text(messageOf(error)));
    return { card: notice(sentence(`Lookout could not look: ${reason}`)) };
  }
}
