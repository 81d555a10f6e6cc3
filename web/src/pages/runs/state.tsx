import type { VNode } from 'preact';
import type { RunOutcome, RunState } from '../../../../src/domain/run-queue.ts';
import type { RunSummary } from '../../../../src/incidents/runs/desk.ts';
import { Badge, type Tone } from '../../components/index.ts';

const looks: Record<RunState | RunOutcome, [Tone, string]> = {
  queued: ['neutral', 'Queued'],
  running: ['info', 'Running'],
  waiting: ['warning', 'Needs approval'],
  done: ['neutral', 'Done'],
  answered: ['ok', 'Answered'],
  failed: ['critical', 'Failed'],
  skipped: ['neutral', 'Skipped'],
  superseded: ['neutral', 'Superseded'],
};

export function State({ run: { state, outcome } }: { run: RunSummary }): VNode {
  const [tone, words] = looks[state === 'done' ? (outcome ?? state) : state];
  return <Badge tone={tone}>{words}</Badge>;
}

export function taskOf({ question }: RunSummary): string {
  return question ?? 'Look into an incident or a sweep';
}

export function elapsed(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}
