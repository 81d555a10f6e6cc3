import type { Budget } from '../domain/model.ts';
import { type TokenRate, tokenRate } from './loop/rate.ts';
import { type Slots, slots } from './loop/slots.ts';

/** What all uses of one model share. */
export interface Limits {
  turns: Slots;
  rate: TokenRate;
}

export function newLimits(budget: Pick<Budget, 'concurrency' | 'tokensPerMinute'>): Limits {
  return { turns: slots(budget.concurrency), rate: tokenRate(budget.tokensPerMinute) };
}
