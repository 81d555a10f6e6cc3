import { visibleJson } from '../../channels/render/plain.ts';
import type { Format } from '../../channels/render/render.ts';
import { clip } from '../../domain/text.ts';
import type { ModelScore } from './model-score.ts';
import { renderTable, type Tally } from './scorecard.ts';

export interface NamedModelScore extends ModelScore {
  name: string;
  /** The id of the stored run. */
  run: string;
}

const counts = [
  'verified',
  'unverified',
  'dropped',
  'modelCalls',
  'toolCalls',
  'inputTokens',
  'outputTokens',
  'ms',
] as const;
type Counts = Record<(typeof counts)[number], number>;

interface Total extends Counts {
  faults: Tally;
  healthy: Tally;
  evidence: Record<'brief' | 'tool' | 'missed', number>;
}

/** Faults and healthy scenarios are kept apart, since a model that never names a cause gets all of the latter right. */
function totalOf(scores: readonly ModelScore[]): Total {
  const tally = (fault: boolean): Tally => {
    const among = scores.filter((score) => score.fault === fault);
    return { right: among.filter(({ answer }) => answer === 'right').length, of: among.length };
  };
  const seen = (where: ModelScore['evidence']): number => scores.filter(({ evidence }) => evidence === where).length;
  const sums = counts.map((key) => [key, scores.reduce((sum, score) => sum + score[key], 0)]);
  return {
    faults: tally(true),
    healthy: tally(false),
    evidence: { brief: seen('brief'), tool: seen('tool'), missed: seen('missed') },
    ...(Object.fromEntries(sums) as Counts),
  };
}

function cellsOf({ verified, unverified, dropped, toolCalls, inputTokens, outputTokens, ms }: Counts): string[] {
  return [verified, unverified, dropped, toolCalls, inputTokens + outputTokens, (ms / 1000).toFixed(1)].map(String);
}

/** The result ends with a newline. */
export function renderModelScorecard(model: string, scores: readonly NamedModelScore[], format: Format): string {
  const total = totalOf(scores);
  if (format === 'json') return `${visibleJson({ schema: 1, model, total, scenarios: scores }, 2)}\n`;
  const { faults, healthy, evidence } = total;
  const seen = evidence.brief + evidence.tool;
  const table = [
    ['Scenario', 'Answer', 'Evidence', 'Verified', 'Unverified', 'Dropped', 'Tool calls', 'Tokens', 'Seconds'],
    ...scores.map((score) => [score.name, score.answer, score.evidence ?? '-', ...cellsOf(score)]),
    [
      'Total',
      `${faults.right + healthy.right}/${scores.length}`,
      `${seen}/${seen + evidence.missed}`,
      ...cellsOf(total),
    ],
  ];
  const misses = scores.filter(({ answer, said }) => answer !== 'right' && said);
  const notes = [
    `${model} found the object at fault in ${faults.right} of ${faults.of}, and left ${healthy.right} of ${healthy.of} healthy scenarios alone.`,
    ...misses.map(({ name, answer, said }) => `${name}: ${answer}: ${clip(said ?? '')}`),
  ];
  return renderTable(table, notes, format);
}
