import { Counter, collectDefaultMetrics, Gauge, Histogram, type Registry } from 'prom-client';
import manifest from '../../package.json' with { type: 'json' };
import { callOutcomes } from '../domain/calls.ts';
import { finishReasons } from '../domain/model.ts';
import { proposalStates } from '../domain/proposals.ts';
import type { ReportStatus } from '../domain/report.ts';
import { runOutcomes } from '../domain/run-queue.ts';
import { taskStates } from '../domain/tasks.ts';
import type { Delivery } from '../domain/work.ts';

const sources = [
  'kubernetes',
  'prometheus',
  'loki',
  'grafana',
  'alertmanager',
  'health-checks',
  'notifications',
  'chat-sync',
  'model',
  'holmes',
  'mcp',
  'git',
  'embeddings',
  'qdrant',
];
const investigated: (ReportStatus | 'failed')[] = ['concluded', 'healthy', 'inconclusive', 'degraded', 'failed'];
const delivered: Delivery['outcome'][] = ['sent', 'retry', 'rejected'];
const buckets = [0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30, 120];

type Labels = Record<string, readonly string[]>;

function combinations(labels: Labels): Record<string, string>[] {
  return Object.entries(labels).reduce<Record<string, string>[]>(
    (sets, [name, values]) => sets.flatMap((set) => values.map((value) => ({ ...set, [name]: value }))),
    [{}],
  );
}

/** Each series starts at zero, since `increase()` misses the first event of one that does not. */
export function createMetrics(registry: Registry, channels: readonly string[]) {
  const registers = [registry];
  function counter(name: string, help: string, labels: Labels = {}): Counter {
    const made = new Counter({ name: `lookout_${name}_total`, help, labelNames: Object.keys(labels), registers });
    for (const set of combinations(labels)) made.inc(set, 0);
    return made;
  }
  function seconds(name: string, help: string, ...labelNames: string[]): Histogram {
    return new Histogram({ name: `lookout_${name}_duration_seconds`, help, labelNames, buckets, registers });
  }
  function gauge(name: string, help: string, ...labelNames: string[]): Gauge {
    return new Gauge({ name: `lookout_${name}`, help, labelNames, registers });
  }
  collectDefaultMetrics({ register: registry });
  gauge('build_info', 'The running version.', 'version').set({ version: manifest.version }, 1);
  return {
    requests: counter('webhook_requests', 'Webhook requests, by the status of the answer.', {
      code: ['202', '400', '401', '413', '503'],
    }),
    alerts: counter('alerts', 'Alerts in accepted requests, repeats included.', {
      outcome: ['stored', 'ignored', 'truncated'],
    }),
    investigations: counter('investigations', "Investigations, by the report's status or as failed.", {
      outcome: investigated,
    }),
    duration: seconds('investigation', 'How long an investigation took.'),
    notifications: counter('notifications', 'Attempts to deliver a message.', {
      channel: channels,
      outcome: delivered,
    }),
    modelCalls: counter('model_calls', 'Requests to the model, by why its reply ended.', {
      finish: [...finishReasons, 'error'],
    }),
    tokens: counter('model_tokens', 'Tokens sent to the model, and written by it.', { direction: ['input', 'output'] }),
    runs: counter('runs', "The model's runs that have ended.", { outcome: runOutcomes }),
    tasks: counter('tasks', 'Changes to cards on the board, by the state that they led to.', {
      state: taskStates.filter((state) => state !== 'running'),
    }),
    proposals: counter('proposals', 'Steps of proposals, by the state that they led to.', { state: proposalStates }),
    proposalErrors: counter('proposal_errors', 'Steps of proposals that failed, and are tried again.'),
    chatRequests: counter('chat_requests', 'What people asked of Lookout in threads.', {
      outcome: ['handled', 'refused'],
    }),
    chatListening: gauge('chat_listening', 'Whether Lookout can hear what is said in a channel.', 'channel'),
    storageErrors: counter('storage_errors', 'Database operations that failed.'),
    calls: counter('outside_calls', 'Requests to other services.', { source: sources, outcome: callOutcomes }),
    callDuration: seconds('outside_call', 'How long a request to another service took, watches aside.', 'source'),
    sourceUp: gauge('source_up', 'Whether a source answers.', 'cluster', 'source'),
    lost: counter('telemetry_lost', 'Lines and spans that could not be written.', {
      output: ['log', 'audit', 'traces'],
    }),
  };
}

export type Metrics = ReturnType<typeof createMetrics>;
