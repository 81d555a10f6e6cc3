import type { DocsAnswer } from '../../domain/docs.ts';
import type { StepOutcome, StepWork } from '../../domain/tasks.ts';
import { answerAlone, lookUp, replyFrom } from '../../incidents/question-docs.ts';
import { reportOf } from '../../incidents/question-reply.ts';
import type { Job } from './job.ts';

const fromDocs = 'from-docs';
const mostRemembered = 16;

/** Yields the answer to a question that the docs answer alone. All clusters have the same, so a request looks once. */
export function docsAnswerer(): (job: Job) => Promise<StepOutcome | undefined> {
  const looks = new Map<string, Promise<DocsAnswer>>();
  return async ({ task, gate, words }) => {
    const request = task.parent ?? task.id;
    const look = looks.get(request) ?? lookUp(gate, words);
    looks.set(request, look);
    for (const old of [...looks.keys()].slice(0, -mostRemembered)) looks.delete(old);
    const docs = await look;
    if (docs.problems.length > 0 && docs.passages.length === 0) looks.delete(request);
    if (!answerAlone(words, docs)) return undefined;
    const report = reportOf(replyFrom(docs, true), gate, 0);
    return { outcome: 'done', kept: fromDocs, result: { summary: report.summary, report } };
  };
}

/** Then no child has asked a model, and their parent does so once. */
export function allFromDocs({ children, childrenKept = [] }: StepWork): boolean {
  const answered = children.flatMap(({ state }, at) => (state === 'done' ? [childrenKept[at]] : []));
  return answered.length > 0 && answered.every((kept) => kept === fromDocs);
}
