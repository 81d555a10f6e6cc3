import { LookoutError } from '../domain/errors.ts';
import type { Report } from '../domain/report.ts';
import type { Request } from '../domain/request.ts';
import type { Trajectory } from '../domain/runs.ts';
import { count } from '../domain/text.ts';
import type { Gate } from '../evidence/gate.ts';
import { type Consultant, type Consultation, consult } from './consult.ts';
import { investigateThrough } from './investigate.ts';
import { answerAlone, lookUp, replyFrom, withDocs } from './question-docs.ts';
import { takeInventory } from './question-inventory.ts';
import { inventoryIn } from './question-inventory-words.ts';
import { type Reply, reportOf } from './question-reply.ts';
import { scopeOfQuestion } from './question-scope.ts';

export const maxQuestionLength = 2000;

export interface Question {
  question: string;
  /** Where to look for names, unless the question says. */
  namespace?: string | undefined;
  /** What to investigate if the question names nothing. */
  request?: Request | undefined;
}

export function checkQuestion(question: string): void {
  if (question.trim() === '') {
    throw new LookoutError('input', { message: 'The question is empty.', hint: 'Try "why is checkout failing?".' });
  }
  if (question.length > maxQuestionLength) {
    throw new LookoutError('input', {
      message: `The question has ${count(question.length, 'character')}, and the limit is ${maxQuestionLength}.`,
      hint: 'Shorten it: Lookout reads the logs and objects by itself.',
    });
  }
}

/** The health of something else does not answer a question about a thing that is not there. */
function withMissing(report: Report, missing: string[]): Report {
  if (missing.length === 0) return report;
  return {
    ...report,
    status: report.status === 'healthy' ? 'inconclusive' : report.status,
    summary: `${missing[0]} ${report.summary}`,
    gaps: [...missing.map((reason) => ({ source: 'question', reason })), ...report.gaps],
  };
}

/** With `answered`, the report answers the question itself: from the inventory, or from the docs alone. */
async function byCode(
  { question, ...given }: Question,
  gate: Gate,
  quoting: boolean,
): Promise<{ report: Report; request: Request; answered: boolean }> {
  const started = performance.now();
  const words = gate.redactor.text(question);
  const asked = inventoryIn(words);
  const answer = (reply: Reply): Awaited<ReturnType<typeof byCode>> => ({
    report: reportOf(reply, gate, performance.now() - started),
    request: { targets: [], alerts: [] },
    answered: true,
  });
  const inventory = asked && (await takeInventory(gate, asked, given.namespace));
  if (inventory) return answer(inventory);
  const docs = asked?.sure || !gate.services.includes('docs') ? undefined : await lookUp(gate, words);
  if (docs && answerAlone(words, docs)) return answer(replyFrom(docs, quoting));
  const { request, missing } = await scopeOfQuestion(gate, words, given);
  const report = withMissing(await investigateThrough(gate, request), gate.redactor.value(missing));
  const grounded = docs ? withDocs(report, gate.redactor.value(docs), words, quoting) : report;
  return { report: grounded, request, answered: false };
}

/** Code investigates what the question names, and then the model answers. It throws only for an empty or long question. */
export async function ask(
  asked: Question,
  gate: Gate,
  consultant: Consultant | undefined,
  hooks: Pick<Consultation, 'run' | 'decision' | 'onStep' | 'checkpoint' | 'signal' | 'tools'> = {},
): Promise<{ report: Report; request: Request; trajectory?: Trajectory }> {
  const { question } = asked;
  checkQuestion(question);
  const { report, request, answered } = await byCode(asked, gate, !consultant || consultant.use === 'never');
  if (!consultant || consultant.use === 'never') {
    if (answered) return { request, report };
    const why = consultant ? 'model.use is "never"' : 'No model is configured';
    const reason = `${why}, so this is what code found in ${report.subject}, and not an answer to the question itself.`;
    return { request, report: { ...report, gaps: [...report.gaps, { source: 'model', reason }] } };
  }
  if (!answered && gate.outage() && report.findings.length === 0 && typeof hooks.run !== 'object')
    return { request, report };
  return { request, ...(await consult(consultant, gate, { ...hooks, report, request, question })) };
}
