import { LookoutError } from '../../domain/errors.ts';
import type { ForgeReply } from '../../domain/gitops.ts';
import { GitFailure } from '../git/run.ts';

interface Details {
  passing?: boolean;
  afterMs?: number | undefined;
  status?: number;
}

/** Its message ends a sentence about a repository, and holds no secret. */
export class ForgeFailure extends Error {
  readonly details: Details;

  constructor(message: string, details: Details = {}) {
    super(message);
    this.details = details;
  }
}

export function branchMoved(): ForgeFailure {
  return new ForgeFailure('the branch changed while Lookout was writing it', { passing: true });
}

const lastingInGit =
  /credentials|redirect|no such branch|no repository|certificate|refused the push|installed|another user/;

/** Other errors are not quoted: an SDK's may hold the request. */
export function failureOf(error: unknown): ForgeFailure {
  if (error instanceof ForgeFailure) return error;
  if (error instanceof GitFailure)
    return new ForgeFailure(error.message, { passing: !lastingInGit.test(error.message) });
  if (error instanceof LookoutError) return new ForgeFailure(error.message.replace(/\.$/, ''));
  if (error instanceof Error && error.cause instanceof ForgeFailure) return error.cause;
  const code = (error as NodeJS.ErrnoException | undefined)?.code;
  if (typeof code === 'string' && /^E[A-Z]+$/.test(code)) {
    const passing = /^E(NOSPC|MFILE|IO)$/.test(code);
    return new ForgeFailure(`a file could not be written or read (${code}). Check forge.dir and the cache`, {
      passing,
    });
  }
  return new ForgeFailure("its forge's answer could not be understood. Check forge.type and forge.url");
}

export async function unlessMissing<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (failureOf(error).details.status === 404) return undefined;
    throw error;
  }
}

export async function replyOf<T>(repository: string, work: () => Promise<T>): Promise<ForgeReply<T>> {
  try {
    return { outcome: 'done', value: await work() };
  } catch (error) {
    const { message, details } = failureOf(error);
    const reason = `Repository ${repository}: ${message}.`;
    return details.passing ? { outcome: 'retry', reason, afterMs: details.afterMs } : { outcome: 'rejected', reason };
  }
}
