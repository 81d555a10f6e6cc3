import { z } from 'zod';
import type { PullState } from '../../domain/gitops.ts';
import { iso } from '../../domain/text.ts';
import { ForgeFailure } from './failure.ts';
import type { Pull, Remark } from './ports.ts';

export const optionalText = z
  .string()
  .nullish()
  .transform((text) => text ?? '');

export function mergedAs(commit: string, at: string): PullState {
  if (!commit) throw new ForgeFailure('its forge has not yet named the commit of the merge', { passing: true });
  return { state: 'merged', commit, at: iso(Date.parse(at) || Date.now()) };
}

export const account = z.object({ login: z.string() });

const repo = z.object({ id: z.number() }).nullish();

/** GitHub, Gitea and Forgejo agree on these. */
export const pullShape = z
  .object({
    number: z.number(),
    html_url: z.string(),
    title: z.string(),
    body: optionalText,
    state: z.string(),
    user: account.nullish(),
    head: z.object({ ref: z.string(), sha: optionalText, repo }),
    base: z.object({ repo }).optional(),
    merged_at: optionalText,
    merge_commit_sha: optionalText,
  })
  .transform((pull): Pull => {
    const { number, title, body, head, merged_at: at } = pull;
    const unmerged = { state: pull.state === 'closed' ? 'closed' : 'open' } as const;
    const status = at ? mergedAs(pull.merge_commit_sha, at) : unmerged;
    const author = pull.user?.login ?? '';
    const fork = head.repo?.id !== pull.base?.repo?.id && { fork: true };
    return { number, url: pull.html_url, title, body, author, branch: head.ref, head: head.sha, status, ...fork };
  });

export const remarkShape = z
  .object({ id: z.number(), body: optionalText, user: account.nullish() })
  .transform(({ id, body, user }): Remark => ({ id, body, author: user?.login ?? '' }));

export const pushRight = z
  .object({ id: z.number(), permissions: z.object({ push: z.boolean() }).optional() })
  .transform(({ permissions }) => permissions?.push);
