import { setTimeout as pause } from 'node:timers/promises';
import { plainLine } from '../channels/render/plain.ts';
import type { Format } from '../channels/render/render.ts';
import { LookoutError } from '../domain/errors.ts';
import type { TaskTree } from '../domain/tasks.ts';
import { type ApiClient, openApiClient, type ServerFlags } from './api-client.ts';
import { confirmOnTerminal } from './confirm.ts';
import { exitCodes } from './exit.ts';
import { print, textOptions } from './output.ts';
import type { TaskAction } from './tasks-command.ts';
import { callLines, progressOf, renderPage, renderTask, type TaskPage } from './tasks-render.ts';

interface Flags extends ServerFlags {
  format: Format;
  state?: string;
  context?: string[];
  namespace?: string;
  agent?: string;
  call?: string;
  wait?: boolean;
}

interface Terminal {
  tell(line: string): void;
  pause(): Promise<void>;
  /** Only when a person is there. */
  confirm?: ((question: string) => Promise<boolean>) | undefined;
}

const pollMs = 500;
/** A server that restarts keeps its cards, so a wait outlasts this many failed looks. */
const mostMisses = 60;

function refuse(message: string, hint?: string): LookoutError {
  return new LookoutError('input', { message, hint });
}

function pathOf(id = ''): string {
  if (/^[\w-]{1,100}$/.test(id)) return `/tasks/${id}`;
  throw refuse("That is not a card's id.", 'See "lookout tasks".');
}

/** The call that the person saw. Whatever is waiting at this moment may be another. */
async function callFor(
  api: ApiClient,
  path: string,
  approve: boolean,
  { tell, confirm }: Terminal,
): Promise<string | undefined> {
  const { state, needs, children } = await api.get<TaskTree>(path);
  const child = children.find((each) => each.needs?.approval);
  if (!needs?.approval) {
    throw refuse(`The card is ${state}, and waits for no approval.`, child && `Its child ${child.id} does.`);
  }
  if (!approve) return needs.approval.call;
  if (!confirm)
    throw refuse('With no terminal to ask on, approve needs --call.', 'Read the call in "lookout tasks show".');
  for (const line of callLines(needs.approval)) tell(line);
  return (await confirm('Approve this call? [y/N] ')) ? needs.approval.call : undefined;
}

async function follow(api: ApiClient, first: TaskTree, terminal: Terminal): Promise<TaskTree> {
  let [task, told, misses] = [first, '', 0];
  terminal.tell(plainLine(`Waiting for ${task.id}. It goes on if you stop.`));
  while (!['done', 'cancelled', 'blocked'].includes(task.state)) {
    const line = progressOf(task);
    if (line !== told) terminal.tell(line);
    told = line;
    await terminal.pause();
    try {
      task = await api.get<TaskTree>(pathOf(task.id));
      misses = 0;
    } catch (error) {
      if (!(error instanceof LookoutError) || error.kind !== 'unreachable' || ++misses > mostMisses) throw error;
    }
  }
  return task;
}

async function act(
  api: ApiClient,
  action: TaskAction,
  words: string[],
  flags: Flags,
  terminal: Terminal,
): Promise<TaskTree | undefined> {
  const { context: clusters, namespace, agent } = flags;
  if (action === 'add') return api.post('/tasks', { request: words.join(' '), clusters, namespace, agent });
  const path = pathOf(words[0]);
  if (action === 'show') return api.get(path);
  if (action === 'cancel') return api.post(`${path}/cancel`, {});
  if (action === 'reply') return api.post(`${path}/reply`, { text: words.slice(1).join(' ') });
  const approve = action === 'approve';
  const call = flags.call ?? (await callFor(api, path, approve, terminal));
  return call === undefined ? undefined : api.post(`${path}/approval`, { call, approve });
}

/** What to print, and the exit code. */
export async function askBoard(
  api: ApiClient,
  action: TaskAction,
  words: string[],
  flags: Flags,
  terminal: Terminal,
): Promise<{ output: string; code: number }> {
  const { format, state, wait } = flags;
  if (action === 'list') {
    const page = await api.get<TaskPage>('/tasks', { limit: '50', ...(state && { state }) });
    return { output: renderPage(page, format), code: exitCodes.ran };
  }
  const first = await act(api, action, words, flags, terminal);
  if (!first) {
    terminal.tell('Nothing was decided.');
    return { output: '', code: exitCodes.interrupted };
  }
  const task = wait ? await follow(api, first, terminal) : first;
  const output = renderTask(task, format, textOptions(process.stdout, process.env));
  return { output, code: wait && task.state !== 'done' ? exitCodes.thresholdMet : exitCodes.ran };
}

/** Yields the exit code. */
export async function runTasks(action: TaskAction, words: string[], flags: Flags): Promise<number> {
  const api = await openApiClient(flags, process.env);
  const { output, code } = await askBoard(api, action, words, flags, {
    tell: (line) => void process.stderr.write(`${line}\n`),
    pause: () => pause(pollMs),
    confirm: process.stdin.isTTY && process.stderr.isTTY ? confirmOnTerminal : undefined,
  }).finally(api.close);
  await print(output);
  return code;
}
