import { createInterface } from 'node:readline/promises';
import { plainLine, visibleJson } from '../channels/render/plain.ts';
import type { ToolCall } from '../domain/model.ts';
import type { Report } from '../domain/report.ts';
import type { Request } from '../domain/request.ts';
import type { Decision, Trajectory } from '../domain/runs.ts';
import type { Gate } from '../evidence/gate.ts';
import type { Consultation } from '../incidents/consult.ts';
import { commandName } from './invocation.ts';
import { stepLine } from './runs-steps.ts';
import { claimDecision, storeRun } from './runs-store.ts';

type Hooks = Pick<Consultation, 'run' | 'decision' | 'onStep' | 'checkpoint' | 'signal'>;

export interface Outcome {
  report: Report;
  request: Request;
  trajectory?: Trajectory | undefined;
}

/** The person who runs the command. */
export interface Person {
  env: NodeJS.ProcessEnv;
  /** Aborts at Ctrl-C. */
  signal: AbortSignal;
  tell(line: string): void;
  /** Only on a terminal. Undefined when they leave without deciding. */
  decide?: ((call: ToolCall) => Promise<Decision | undefined>) | undefined;
}

/** All of the arguments, with nothing hidden, since they are what is approved. */
function shownArguments({ arguments: written }: ToolCall): string {
  try {
    return visibleJson(JSON.parse(written), 2);
  } catch {
    return visibleJson(written);
  }
}

async function askOnTerminal(call: ToolCall, stop: AbortController): Promise<Decision | undefined> {
  process.stderr.write(`\nThe model wants to call ${plainLine(call.name)} with ${shownArguments(call)}\n`);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  terminal.on('SIGINT', () => stop.abort());
  const closed = new Promise<undefined>((resolve) => terminal.once('close', () => resolve(undefined)));
  const asked = terminal.question('Allow this one call? [y/N] ', { signal: stop.signal }).catch(() => undefined);
  const typed = await Promise.race([asked, closed]);
  terminal.close();
  if (typed === undefined) return void process.stderr.write('\n');
  const by = process.env.USER ?? process.env.USERNAME ?? 'the terminal';
  return { approved: /^y(es)?$/i.test(typed.trim()), by, at: new Date().toISOString() };
}

/** From here on, the first Ctrl-C ends the run and keeps what it has; a second one ends the process. */
export function atTerminal(): Person {
  const stop = new AbortController();
  process.once('SIGINT', () => stop.abort());
  return {
    env: process.env,
    signal: stop.signal,
    tell: (line) => void process.stderr.write(`${line}\n`),
    decide: process.stdin.isTTY && process.stderr.isTTY ? (call) => askOnTerminal(call, stop) : undefined,
  };
}

/** Runs `attempt`, or goes on from `waiting`, until the run ends or waits for a person who is not there. Stores it. */
export async function attend(
  person: Person,
  { cluster: { name: cluster }, redactor }: Gate,
  attempt: (hooks: Hooks) => Promise<Outcome>,
  waiting?: Outcome,
): Promise<Outcome> {
  const { env, signal, tell } = person;
  const hooks: Hooks = { signal, onStep: (step) => void (signal.aborted || tell(stepLine(step))) };
  let outcome = waiting ?? (await attempt(hooks));
  while (outcome.trajectory) {
    const { request, trajectory } = outcome;
    const store = (run: Trajectory): Promise<boolean> =>
      storeRun({ cluster, request: redactor.value(request), trajectory: run }, env);
    const stored = outcome === waiting || (await store(trajectory));
    const { id, ending } = trajectory;
    const decision = ending.state === 'waiting' && !signal.aborted ? await person.decide?.(ending.call) : undefined;
    if (!decision) {
      const next =
        ending.state === 'waiting'
          ? `The run waits for approval. On a terminal, with the same source flags: ${commandName} ask --resume`
          : `To see this run again: ${commandName} ask --replay`;
      if (stored) tell(`${next} ${id}`);
      break;
    }
    // A run that is not stored is known to no other process.
    if (stored) await claimDecision(trajectory, env);
    outcome = await attempt({
      ...hooks,
      run: trajectory,
      decision,
      checkpoint: async (run) => void (await store(run)),
    });
  }
  return outcome;
}
