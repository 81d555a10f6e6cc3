import type { ToolCall } from '../../domain/model.ts';
import type { RunStep, Trajectory } from '../../domain/runs.ts';
import { clip, count, sentence } from '../../domain/text.ts';

export interface Write {
  /** `unsure`: it was approved and may have been sent, but no success is on record. */
  fate: 'made' | 'unsure' | 'not-made';
  line: string;
}

function writeOf({ id, name }: ToolCall, { steps, evidence }: Trajectory): Write {
  const about = (type: RunStep['type']): RunStep | undefined =>
    steps.find((step) => step.type === type && 'call' in step && step.call.id === id);
  const [asked, ended] = [about('approval'), about('tool')];
  const approval = asked?.type === 'approval' ? asked : undefined;
  const result = ended?.type === 'tool' ? ended : undefined;
  if (approval && !approval.approved) {
    return { fate: 'not-made', line: `Not made: ${name}, denied by ${approval.by}.` };
  }
  const told = sentence(
    clip(result?.told.replace(/<\/?data>|^It could not be read.*/g, '') ?? 'It was cut short', 300),
  );
  if (!approval || result?.outcome === 'refused') return { fate: 'not-made', line: `Not made: ${name}. ${told}` };
  const call = `${name}, approved by ${approval.by}`;
  if (result?.outcome !== 'ok') return { fate: 'unsure', line: `Not confirmed, so check by hand: ${call}. ${told}` };
  const answer = evidence.find((each) => each.id === result.evidence[0])?.excerpt ?? '';
  return { fate: 'made', line: `Made: ${call}. The server answered: ${sentence(clip(answer, 200))}` };
}

/** Every write that was tried or decided on, from the steps alone. */
export function writesOf(trajectory: Trajectory): Write[] {
  const { steps, writers = [] } = trajectory;
  const calls = steps.flatMap((step) => ('call' in step && writers.includes(step.call.name) ? step.call : []));
  return [...new Map(calls.map((call) => [call.id, call])).values()].map((call) => writeOf(call, trajectory));
}

export function accountOf(writes: readonly Write[]): string {
  const [made = 0, unsure = 0] = ['made', 'unsure'].map((kind) => writes.filter(({ fate }) => fate === kind).length);
  const totals = [
    made > 0 ? `${count(made, 'write')} happened.` : '',
    unsure > 0 ? `${count(unsure, 'write')} may have happened.` : '',
  ];
  return [totals.join(' ').trim() || 'Nothing was written.', ...writes.map(({ line }) => line)].join(' ');
}
