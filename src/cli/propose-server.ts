import { plainLine, spelledOut, visibleJson } from '../channels/render/plain.ts';
import type { Format } from '../channels/render/render.ts';
import { LookoutError } from '../domain/errors.ts';
import type { Proposal, ProposalPage } from '../domain/proposals.ts';
import { type ApiClient, openApiClient, type ServerFlags } from './api-client.ts';
import { confirmOnTerminal } from './confirm.ts';
import { exitCodes } from './exit.ts';
import { print } from './output.ts';
import { bodyLines } from './propose-render.ts';

interface Flags extends ServerFlags {
  list?: boolean;
  approve?: string;
  deny?: string;
  digest?: string;
  format: Format;
}

/** Shows the text, and yields whether the person agrees. Only a terminal has one. */
type Confirm = (shown: string) => Promise<boolean>;

const mostListed = 50;

function refuse(message: string, hint?: string): LookoutError {
  return new LookoutError('input', { message, hint });
}

function checkUsage(words: readonly string[], { list, approve, deny, digest, format }: Flags): void {
  const id = approve ?? deny;
  if (!list && id === undefined) throw refuse('--server and --digest go with --list, --approve or --deny.');
  if (list && digest !== undefined) throw refuse('--digest goes with --approve or --deny.');
  if (words.length > 0) throw refuse('--list, --approve and --deny take no object.');
  if (format === 'markdown') throw refuse('--list, --approve and --deny print text or json.');
  if (id !== undefined && !/^[\w-]{1,100}$/.test(id)) throw refuse("That is not a proposal's id.", 'See --list.');
}

function table({ items, next }: ProposalPage): string {
  if (items.length === 0) return 'There are no proposals.\n';
  const rows = [
    ['ID', 'STATE', 'TIER', 'REPOSITORY', 'TITLE'],
    ...items.map(({ id, state, tier, patch }) => [id, state, `${tier}`, patch.repository, patch.title].map(plainLine)),
  ];
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const lines = rows.map((row) => row.map((cell, column) => cell.padEnd(widthOf(column))).join('  '));
  const more = next ? [`These are the newest ${mostListed}. The page and the API have the rest.`] : [];
  return `${[...lines, ...more].map((line) => line.trimEnd()).join('\n')}\n`;
}

function shown({ patch, reason, expiresAt }: Proposal): string {
  const facts = [
    reason,
    `Against ${patch.repository}, ${patch.base.branch}. Expires at ${expiresAt}.`,
    `Digest ${patch.digest}`,
  ];
  const diff = spelledOut(patch.diff.replaceAll('\r\n', '\n'));
  return [plainLine(patch.title), '', ...bodyLines(patch), '', diff, ...facts.map(plainLine), ''].join('\n');
}

function confirmDiff(text: string): Promise<boolean> {
  process.stderr.write(text);
  return confirmOnTerminal('Approve this diff? [y/N] ');
}

/** The digest of the diff that the person saw and agreed to. */
async function agreedDigest(api: ApiClient, id: string, confirm: Confirm | undefined): Promise<string | undefined> {
  if (!confirm) {
    const hint = 'Read the diff in "--list -o json", and give its patch.digest.';
    throw refuse('With no terminal to ask on, --approve needs --digest.', hint);
  }
  const proposal = await api.get<Proposal>(`/proposals/${id}`);
  const { state, reason, patch } = proposal;
  if (state !== 'awaiting-approval') throw refuse(`The proposal is ${state}, and awaits no decision.`, reason);
  return (await confirm(shown(proposal))) ? patch.digest : undefined;
}

/** What to print, or undefined if the person does not agree. */
export async function askServer(api: ApiClient, flags: Flags, confirm?: Confirm): Promise<string | undefined> {
  const json = flags.format === 'json';
  const id = flags.approve ?? flags.deny;
  if (id === undefined) {
    const page = await api.get<ProposalPage>('/proposals', { limit: `${mostListed}` });
    return json ? `${visibleJson(page, 2)}\n` : table(page);
  }
  const approved = flags.approve !== undefined;
  const digest =
    flags.digest ??
    (approved ? await agreedDigest(api, id, confirm) : (await api.get<Proposal>(`/proposals/${id}`)).patch.digest);
  if (digest === undefined) return undefined;
  const decided = await api.post<Proposal>(`/proposals/${id}/approval`, { approve: approved, digest });
  return `${json ? visibleJson(decided, 2) : plainLine(`${decided.patch.title}: ${decided.reason}`)}\n`;
}

/** Yields the exit code. */
export async function runProposeOnServer(words: string[], flags: Flags): Promise<number> {
  checkUsage(words, flags);
  const api = await openApiClient(flags, process.env);
  const confirm = process.stdin.isTTY && process.stderr.isTTY ? confirmDiff : undefined;
  const output = await askServer(api, flags, confirm).finally(api.close);
  if (output === undefined) {
    process.stderr.write('Nothing was decided.\n');
    return exitCodes.interrupted;
  }
  await print(output);
  return exitCodes.ran;
}
