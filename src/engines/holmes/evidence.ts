import type { Answer, RunStep, Trajectory } from '../../domain/runs.ts';
import { clip } from '../../domain/text.ts';
import { capText } from '../../evidence/book.ts';
import { keep } from '../loop/results.ts';
import type { ToolUse } from './chat.ts';

/** These give back what the model wrote, which proves nothing. */
const echoes = new Set(['TodoWrite']);

/** Adds a redacted result to the run's evidence, if it shows anything, and yields its step. */
export function enter(run: Trajectory, { tool_call_id: id, tool_name: name, description, result }: ToolUse): RunStep {
  const call = { id: clip(id, 100), name: clip(name, 100), arguments: capText(JSON.stringify(result.params ?? {})) };
  const step = { type: 'tool', call, ms: 0 } as const;
  const data = result.data ?? '';
  const excerpt = capText(typeof data === 'string' ? data : JSON.stringify(data));
  if (result.status !== 'success' || excerpt === '' || echoes.has(name)) {
    return { ...step, outcome: 'unknown', told: clip(result.error || excerpt, 500), evidence: [] };
  }
  const added = keep(run, [{ source: 'holmes', query: clip(description || name, 500), excerpt }]);
  return { ...step, outcome: 'ok', told: excerpt, evidence: added.map((evidence) => evidence.id) };
}

/** HolmesGPT's model cannot know the ids that its results get here, so it cites a tool's name or a call's id. */
export function withEvidenceIds(answer: Answer, steps: readonly RunStep[]): Answer {
  const tools = steps.filter((step) => step.type === 'tool');
  function idsOf(cited: string): string[] {
    const found = tools.filter(({ call }) => call.name === cited || call.id === cited).flatMap((step) => step.evidence);
    return found.length > 0 ? found : [cited];
  }
  const claims = answer.claims.map((claim) => ({ ...claim, evidence: [...new Set(claim.evidence.flatMap(idsOf))] }));
  return { ...answer, claims };
}
