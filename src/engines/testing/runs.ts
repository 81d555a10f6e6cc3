import { expect } from 'vitest';
import type { Budget, ModelRequest } from '../../domain/model.ts';
import { present } from '../../domain/reads.ts';
import type { Answer, Brief, EngineTask, Trajectory } from '../../domain/runs.ts';
import type { Admission, Tool } from '../../domain/tools.ts';
import { builtInEngine } from '../built-in.ts';
import { replay } from '../replay.ts';
import { answering, type Scripted, scriptedModel } from './scripted.ts';

export const answer: Answer = { claims: [{ text: 'The pod crashes.', evidence: ['e1'] }] };
export const good = answering(answer);

export const budget: Budget = {
  contextTokens: 32_768,
  outputTokens: 1024,
  steps: 8,
  toolCalls: 16,
  tokens: 100_000,
  concurrency: 1,
  tokensPerMinute: 10_000_000,
};

export function briefWith(excerpt = 'panic: no database', text = `[e1] ${excerpt}`): Brief {
  return {
    text,
    evidence: [{ id: 'e1', source: 'logs', query: 'kubectl logs api', at: '2026-03-01T10:00:00Z', excerpt }],
  };
}

export function newRun(brief = briefWith()): Trajectory {
  return {
    format: 'lookout-run',
    version: 1,
    id: 'run-1',
    at: '2026-03-01T10:00:00Z',
    engine: 'built-in',
    model: 'scripted',
    brief,
    steps: [],
    evidence: [],
    usage: { modelCalls: 0, toolCalls: 0, inputTokens: 0, outputTokens: 0, ms: 0 },
    ending: { state: 'running' },
  };
}

/** A tool named `logs` that sees `excerpt`, and refuses the namespace `kube-system`. `ran` holds its inputs. */
export function logsTool(excerpt = 'connection refused', change: Partial<Extract<Admission, { admitted: true }>> = {}) {
  const ran: unknown[] = [];
  const tool: Tool = {
    spec: { name: 'logs', description: 'Reads logs.', parameters: { type: 'object' } },
    admit(input) {
      if (JSON.stringify(input).includes('kube-system')) return { admitted: false, reason: 'Only shop may be read.' };
      const run = async () => {
        ran.push(input);
        return present([{ source: 'logs', query: 'kubectl logs db', excerpt }]);
      };
      return { admitted: true, needsApproval: false, run, ...change };
    },
  };
  return { ...tool, ran };
}

export function taskWith(change: Partial<EngineTask> = {}): EngineTask {
  return {
    trajectory: newRun(),
    tools: [logsTool()],
    redact: (value) => value,
    signal: new AbortController().signal,
    ...change,
  };
}

/** Runs a script, and checks that the stored run replays to the same steps and ending. */
export async function play(script: Scripted[], task: Partial<EngineTask> = {}, limits: Partial<Budget> = {}) {
  const model = scriptedModel(script);
  const run = await builtInEngine({ model, name: 'scripted', budget: { ...budget, ...limits } }).run(taskWith(task));
  const stored: Trajectory = JSON.parse(JSON.stringify(run));
  expect(await replay(stored)).toEqual(stored);
  const told = run.steps.flatMap((step) => (step.type === 'tool' ? [step.told] : []));
  return { run: stored, ending: run.ending, requests: model.requests, told };
}

export function textOf(request: ModelRequest | undefined): string {
  return request?.messages.map(({ text }) => text).join('\n') ?? '';
}
