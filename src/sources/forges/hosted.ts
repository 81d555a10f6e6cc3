import type { Published, PullRequest } from '../../domain/gitops.ts';
import { isOwn, writeBranch } from './commits.ts';
import { branchMoved, ForgeFailure, failureOf } from './failure.ts';
import { sendable, stored } from './guard.ts';
import type { Branches, Change, Page, Pull, Pulls } from './ports.ts';

const MAX_PAGES = 200;

/** Pages are asked for by number, so no address in an answer is ever followed. */
async function everyPage<T>(read: (page: number) => Promise<Page<T>>): Promise<T[]> {
  const all: T[] = [];
  for (let page = 1; page <= MAX_PAGES; page++) {
    const { items, more } = await read(page);
    all.push(...items);
    if (!more) return all;
  }
  throw new ForgeFailure(`a list has more than ${MAX_PAGES} pages, which is too long to read`);
}

async function withdraw(branch: string, branches: Branches, refusal: ForgeFailure): Promise<never> {
  try {
    const head = await branches.head(branch);
    if (head && isOwn(branch, head)) await branches.remove(branch, head.id);
  } catch (error) {
    if (failureOf(error).details.passing) throw error;
    throw new ForgeFailure(`${refusal.message}. Lookout may not remove ${branch} either, so delete it by hand`);
  }
  throw refusal;
}

async function create(change: Change, pulls: Pulls, branches: Branches): Promise<Pull> {
  const mark = change.draft ? (pulls.draftMark?.written ?? '') : '';
  try {
    return await pulls.create({ ...change, title: mark + change.title });
  } catch (error) {
    const failure = failureOf(error);
    if (failure.details.passing) throw failure;
    const made = await pulls.find(change);
    if (made) return made;
    // Deleting the branch would close a pull request that the forge does not list yet, or that has another base.
    if (/already exists/i.test(failure.message)) throw new ForgeFailure(failure.message, { passing: true });
    return withdraw(change.branch, branches, failure);
  }
}

/** Whether it is a draft is for people to decide, once it is open. */
async function describe(pull: Pull, { title, body }: Change, pulls: Pulls): Promise<void> {
  const mark = pulls.draftMark?.read;
  const wanted = mark?.test(title) ? title : (mark?.exec(pull.title)?.[0] ?? '') + title;
  if (pull.title !== wanted || stored(pull.body) !== body) await pulls.describe(pull.number, wanted, body);
}

/** Each step first looks at what is there, so it can be repeated from any point. */
export async function publishPull(change: Change, pulls: Pulls, branches: Branches): Promise<Published> {
  const { branch } = change;
  const found = await pulls.find(change);
  if (found && found.status.state !== 'open') return { branch, number: found.number, url: found.url };
  const head = await branches.head(branch);
  if (found && !head) throw branchMoved();
  const untouched = await writeBranch(change, head, branches, false);
  if (found && untouched) await describe(found, change, pulls);
  const { number, url } = found ?? (await create(change, pulls, branches));
  return { branch, number, url };
}

export async function openPulls(pulls: Pulls): Promise<PullRequest[]> {
  const all = await everyPage((page) => pulls.open(page));
  // One that is opened meanwhile can push another onto the next page.
  return [...new Map(all.map(({ status: _, ...pull }) => [pull.number, pull])).values()];
}

export async function keepComment(pulls: Pulls, number: number, marker: string, markdown: string): Promise<null> {
  const tag = `<!-- lookout:${encodeURIComponent(marker).replaceAll('--', '-%2D')} -->`;
  const body = `${tag}\n\n${sendable(markdown)}`.trim();
  const self = await pulls.self();
  const remarks = await everyPage((page) => pulls.remarks(number, page));
  const own = remarks.find((remark) => remark.author === self && remark.body.startsWith(tag));
  if (!own) await pulls.addRemark(number, body);
  else if (stored(own.body) !== body) await pulls.editRemark(number, own.id, body);
  return null;
}
