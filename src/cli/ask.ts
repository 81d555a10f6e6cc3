import type { Format } from '../channels/render/render.ts';
import { LookoutError, NoClusterError } from '../domain/errors.ts';
import { Gate } from '../evidence/gate.ts';
import { ask, checkQuestion } from '../incidents/question.ts';
import { answerAlone, lookUp } from '../incidents/question-docs.ts';
import { requireSeparateAgents } from './agents.ts';
import { replayRun } from './ask-replay.ts';
import { resume, waitingRun } from './ask-resume.ts';
import { loadConfig } from './config/load.ts';
import type { Config } from './config/schema.ts';
import { exitCodes } from './exit.ts';
import { printReport } from './output.ts';
import { atTerminal, attend } from './runs-attend.ts';
import { readRun } from './runs-file.ts';
import { findRun } from './runs-store.ts';
import { requestFor, type ScopeFlags } from './targets.ts';
import { mayBeFleet, openCluster, openFleet, openWithoutCluster, type SourceFlags } from './wiring.ts';

interface Flags extends SourceFlags, ScopeFlags {
  config?: string;
  format: Format;
  replay?: string;
  resume?: string;
}

/** On a machine with no cluster, only a question that the docs answer goes on. */
async function openFor(question: string, config: Config, flags: Flags): ReturnType<typeof openCluster> {
  try {
    return await openCluster(config, flags);
  } catch (error) {
    if (!(error instanceof NoClusterError) || config.docs.length === 0) throw error;
    const cluster = await openWithoutCluster(config, flags, true);
    if (!cluster) throw error;
    const docs = await lookUp(new Gate({ cluster, redact: config.redact.patterns }), question);
    if (answerAlone(question, docs)) return { cluster };
    cluster.close();
    const [message = 'The docs do not answer this.'] = docs.problems;
    throw new LookoutError(error.kind, { message, hint: error.message });
  }
}

async function answerOne(question: string, config: Config, flags: Flags): Promise<number> {
  await requireSeparateAgents(config);
  const { cluster, request: recorded } = await openFor(question, config, flags);
  const consultant = config.model && (await (await import('./consultant.ts')).openConsultant(config));
  try {
    const person = atTerminal();
    const run = flags.resume === undefined ? undefined : await waitingRun(flags.resume, person);
    const gate = new Gate({ cluster, redact: config.redact.patterns, signal: person.signal });
    const asked = {
      question,
      namespace: flags.allNamespaces ? undefined : flags.namespace,
      request: requestFor(
        { ...flags, objects: [], alerts: [] },
        { defaultNamespace: cluster.defaultNamespace, recorded },
      ),
    };
    if (consultant) person.tell('Collecting evidence…');
    const { report, trajectory } = run
      ? await resume(run, gate, consultant, person)
      : await attend(person, gate, (hooks) => ask(asked, gate, consultant, hooks));
    const outage = person.signal.aborted || trajectory ? undefined : gate.outage();
    if (outage && report.findings.length === 0) throw new LookoutError('unreachable', outage);
    await printReport(report, flags.format);
    return person.signal.aborted ? exitCodes.interrupted : exitCodes.ran;
  } finally {
    cluster.close();
    await consultant?.close();
  }
}

async function answer(question: string, flags: Flags): Promise<number> {
  const config = await loadConfig(flags.config, process.env);
  if (!mayBeFleet(config, flags)) return answerOne(question, config, flags);
  if (flags.resume !== undefined) {
    const { cluster } = await readRun(await findRun(flags.resume, process.env));
    return answerOne(question, config, { ...flags, context: cluster, allContexts: false });
  }
  const { askFleet } = await import('./ask-fleet.ts');
  const clusters = await openFleet(config, flags);
  const person = atTerminal();
  await printReport(await askFleet(question, clusters, { config, flags, person }), flags.format);
  return person.signal.aborted ? exitCodes.interrupted : exitCodes.ran;
}

/** Yields the exit code. */
export async function runAsk(words: string[], flags: Flags): Promise<number> {
  const question = words.join(' ');
  if (flags.replay === undefined && flags.resume === undefined) checkQuestion(question);
  else if (words.length > 0) {
    throw new LookoutError('input', { message: 'A stored run already has its question.', hint: 'Leave this one out.' });
  }
  if (flags.replay === undefined) return answer(question, flags);
  await replayRun(flags.replay, flags.format);
  return exitCodes.ran;
}
