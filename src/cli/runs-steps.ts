import { plain, plainLine } from '../channels/render/plain.ts';
import type { ModelReply } from '../domain/model.ts';
import type { RunStep } from '../domain/runs.ts';
import { clip, count } from '../domain/text.ts';

const outcomes = { ok: 'read', absent: 'not there', unknown: 'could not be read', refused: 'refused' };
const linesShown = 6;

function seconds(ms: number): string {
  return `${(ms / 1000).toFixed(1)} s`;
}

/** A model's own words are unchecked, so a step only says that there were some. */
function describeReply(reply: ModelReply): string {
  if (reply.outcome !== 'answered') return clip(reply.reason);
  if (reply.calls.length > 0) return `asks for ${count(reply.calls.length, 'tool call')}`;
  return reply.finish === 'length' ? 'replies, cut off at the length limit' : 'replies';
}

function describe(step: RunStep): string {
  switch (step.type) {
    case 'model':
      return `${describeReply(step.reply)} (${count(step.promptTokens, 'token')} in, ${seconds(step.ms)})`;
    case 'tool': {
      const cited = step.evidence.map((id) => `[${id}]`).join('');
      return `${clip(step.call.name, 60)} ${clip(step.call.arguments, 140)}: ${outcomes[step.outcome]} ${cited}`;
    }
    case 'note':
      return clip(step.text, 160);
    case 'approval':
      return `${step.call.name} was ${step.approved ? 'approved' : 'declined'} by ${step.by}`;
  }
}

export function stepLine(step: RunStep): string {
  return `${step.type.padEnd(9)}${plainLine(describe(step))}`;
}

/** The step's line, and the start of what a tool showed the model. */
export function stepLines(step: RunStep): string[] {
  const told =
    step.type === 'tool'
      ? plain(step.told)
          .split('\n')
          .filter((line) => !/^<\/?data>$/.test(line))
      : [];
  const rest = told.length > linesShown ? [`… ${count(told.length - linesShown, 'more line')}`] : [];
  return [stepLine(step), ...[...told.slice(0, linesShown), ...rest].map((line) => `         | ${clip(line, 160)}`)];
}
