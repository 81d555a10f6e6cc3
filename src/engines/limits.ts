import type { Budget } from '../domain/model.ts';
import { Turns } from '../domain/turns.ts';
import { type TokenRate, tokenRate } from './loop/rate.ts';

/** What all uses of one model share. */
export interface Limits {
  turns: Turns;
  rate: TokenRate;
}

export function newLimits(budget: Pick<Budget, 'concurrency' | 'tokensPerMinute'>): Limits {
  return { turns: new Turns(budget.concurrency), rate: tokenRate(budget.tokensPerMinute) };
}
