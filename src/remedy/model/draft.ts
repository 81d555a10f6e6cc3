import type { Dialogue } from '../../domain/dialogue.ts';
import type { Located, Origin } from '../../domain/gitops.ts';
import { groupOf } from '../../domain/objects.ts';
import type { Drafted } from '../../domain/proposals.ts';
import { clip, sentence } from '../../domain/text.ts';
import type { Redactor } from '../../evidence/redact/redactor.ts';
import { Snapshot } from '../locate/snapshot.ts';
import { seal } from '../patch/seal.ts';
import { type Answer, answerSchema, limits, readAnswer } from './answer.ts';
import { applyReplacements } from './apply.ts';
import { choose } from './choose.ts';
import { type Material, system, writePrompt } from './prompt.ts';
import { Shelf } from './shelf.ts';
import { filesOf, originsOf } from './sources.ts';

export interface Commission extends Pick<Located, 'worktree' | 'base' | 'valuesIn'> {
  cluster: string;
  /** Where the object to mend comes from. */
  origin?: Origin;
  /** For objects that name none. */
  namespace?: string | undefined;
  task: Material['task'];
  /** The words by which similar files are found. */
  topic: string;
  redactor: Redactor;
  /** The operator's own secret patterns. */
  patterns: readonly RegExp[];
}

const MOST_REPAIRS = 2;
const MOST_READS = 2;
const NO_ROOM = 'The task and its files do not fit the model. See model.contextTokens and model.budget.tokens.';

async function patchFrom(
  answer: Answer,
  commission: Commission,
  { shelf, shown, model }: { shelf: Shelf; shown: ReadonlyMap<string, string>; model: string },
  signal: AbortSignal,
): Promise<Drafted> {
  const { worktree, base, cluster, origin, namespace, redactor, patterns } = commission;
  const applied = await applyReplacements(answer.edits, { shelf, shown, patterns });
  if ('problem' in applied) return { refused: applied.problem };
  const { edits } = applied;
  const found = await originsOf(edits, shelf, { cluster, located: origin, namespace });
  if ('problem' in found) return { refused: found.problem };
  const { origins } = found;
  const { title, cause, change, why, expect } = answer;
  const risk = `A model (${model}) wrote this patch and its description, so read the diff itself. ${answer.risk}`;
  const claims = answer.objects.map(({ apiVersion, kind, namespace, name, action, fields }) => ({
    object: { group: groupOf(apiVersion), kind, namespace, name },
    action,
    ...(action === 'change' && { paths: fields.filter(Boolean) }),
  }));
  const body = { cause, change, why, expect, risk };
  return seal({ kind: 'model', worktree, base, origins, cluster, edits, title, body, claims, redactor }, signal);
}

/** A model's patch, validated like any other. The model sees only redacted text, and learns why an answer was refused. */
export async function draftByModel(commission: Commission, dialogue: Dialogue, signal: AbortSignal): Promise<Drafted> {
  const { worktree, base, origin, valuesIn = [], topic, redactor } = commission;
  const snapshot = new Snapshot(worktree, base.commit, signal);
  const shelf = new Shelf(snapshot, await snapshot.files());
  const source = [...valuesIn, ...(origin ? await filesOf(origin, shelf) : [])];
  const chosen = await choose(shelf, source, topic);
  if (snapshot.failure) return { refused: snapshot.failure.reason, passing: snapshot.failure.obstacle === 'failed' };
  const readable = new Set([...source, ...chosen.listing, ...chosen.files]);
  let wanted = chosen.files;
  let feedback: Material['feedback'];
  let [repairs, reads] = [0, 0];

  /** Yields the problem, if there is one. */
  function bring(paths: readonly string[]): string | undefined {
    if (++reads > MOST_READS) return 'No more files can be read.';
    const asked = paths.slice(0, limits.reads).map((path) => path.replace(/^\.\//, ''));
    wanted = [...new Set([...asked.filter((path) => readable.has(path)), ...wanted])];
    const barred = asked.find((path) => !readable.has(path));
    return barred === undefined
      ? undefined
      : `${JSON.stringify(clip(barred))} is not among the files that can be read.`;
  }

  while (repairs <= MOST_REPAIRS) {
    const files = await shelf.redacted(wanted, redactor);
    const task = (maxTokens: number): string => redactor.text(commission.task(maxTokens));
    const material = { task, writable: worktree.writable, listing: chosen.listing, files, feedback };
    const prompt = writePrompt(material, dialogue);
    if (!prompt) return { refused: [feedback?.problem, NO_ROOM].filter(Boolean).join(' ') };
    const turn = await dialogue.ask({ system, text: redactor.text(prompt.text), answerSchema });
    if ('overflow' in turn) continue;
    if ('refused' in turn) return turn;

    const read = readAnswer(turn.objects, turn.cut);
    if ('problem' in read) feedback = read;
    else if (read.answer.edits.length > 0) {
      const { answer } = read;
      const drafted = await patchFrom(
        answer,
        commission,
        { shelf, shown: prompt.shown, model: dialogue.model },
        signal,
      );
      if ('patch' in drafted || drafted.passing) return drafted;
      const edited = answer.edits.map(({ path }) => path).filter((path) => readable.has(path));
      wanted = [...new Set([...edited, ...wanted])];
      feedback = { problem: drafted.refused, answer: `Your last answer:\n${JSON.stringify(redactor.value(answer))}` };
    } else if (read.answer.decline) return { refused: `The model wrote no patch: ${sentence(read.answer.decline)}` };
    else {
      const problem = bring(read.answer.read);
      feedback = problem === undefined ? undefined : { problem };
    }
    if (feedback) repairs++;
  }
  return { refused: `The model's patch was refused. ${feedback?.problem}` };
}
