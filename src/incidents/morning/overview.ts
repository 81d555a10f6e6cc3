import { morningLines } from '../../domain/morning.ts';
import type { Morning, Report } from '../../domain/report.ts';
import type { EngineTask, Trajectory } from '../../domain/runs.ts';
import type { Sighting } from '../../domain/tools.ts';
import { amend } from '../../engines/amend.ts';
import { briefOf } from '../../engines/brief.ts';
import { createRedactor } from '../../evidence/redact/redactor.ts';
import { asInterrupted, type Consultant, newTrajectory } from '../consult.ts';

interface Task extends Pick<EngineTask, 'signal' | 'onStep'> {
  run: string;
  incident: string;
  cluster: string;
  redact: readonly RegExp[];
}

const mostClaims = 3;
const mostLines = 12;
const question = `What changed since the previous sweep, and what should be looked at first? Give at most ${mostClaims} short claims and no cause. Leave out what is healthy.`;

/** What code worked out, as evidence, so that claims about it can be checked. */
function factsOf({ findings, resolved = [] }: Report, morning: Morning, incident: string): Sighting[] {
  const titles = (state: string): string[] =>
    findings.filter(({ sweep }) => sweep?.state === state).map(({ title }) => title);
  const { alerts, noisy, logErrors } = morningLines(morning);
  const lists = {
    'New findings': titles('new'),
    'Resolved findings': resolved.map(({ title }) => title),
    'Alerts since the previous sweep': alerts,
    'Log errors': logErrors,
    'Findings still open': titles('open'),
    'Noisy rules': noisy,
  };
  return Object.entries(lists)
    .filter(([, lines]) => lines.length > 0)
    .map(([heading, lines]) => ({
      source: 'lookout',
      query: `GET /api/v1/incidents/${incident}`,
      excerpt: [`${heading}:`, ...lines.slice(0, mostLines)].join('\n'),
    }));
}

/** A model's few sentences on a morning report. It reads nothing more, and adds no finding. */
export async function overview(
  { engine, deadlineMs }: Consultant,
  basis: Report,
  morning: Morning,
  { run, incident, cluster, redact, signal: stopping, onStep }: Task,
): Promise<{ report: Report; trajectory: Trajectory }> {
  const survey = factsOf(basis, morning, incident);
  const brief = briefOf({ ...basis, alerts: [] }, { question, maxTokens: engine.briefTokens, survey });
  const signal = AbortSignal.any([stopping, AbortSignal.timeout(deadlineMs)]);
  const redactor = createRedactor(redact);
  const ran = await engine.run({
    // A run that begins at its last step is never offered a tool.
    trajectory: {
      ...newTrajectory(engine, run, brief),
      steps: [
        {
          type: 'note',
          kind: 'last-step',
          text: 'There are no tools. Answer now from the evidence above, with the JSON alone.',
        },
      ],
    },
    tools: [],
    redact: (value) => redactor.value(value),
    signal,
    endsAt: Date.now() + deadlineMs,
    onStep,
  });
  const trajectory = asInterrupted(ran, signal);
  const { ending } = trajectory;
  const { question: _, ...unasked } = trajectory.brief;
  const short = ending.state === 'answered' && {
    ...ending,
    answer: { claims: ending.answer.claims.slice(0, mostClaims) },
  };
  return { report: amend(basis, { ...trajectory, brief: unasked, ending: short || ending }, cluster), trajectory };
}
