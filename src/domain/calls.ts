import type { OutsideCall } from './ports.ts';

export const callOutcomes = ['ok', 'refused', 'error', 'unanswered'] as const;

/** A 404 is `ok`: that something does not exist is an answer. */
export function outcomeOf({ status }: OutsideCall): (typeof callOutcomes)[number] {
  if (status === 0) return 'unanswered';
  if (status >= 500) return 'error';
  return status < 300 || status === 404 ? 'ok' : 'refused';
}

/** Whether the call shows that its source works and knows who is asking, even if it refused this one request. */
export function isAnswered({ status }: OutsideCall): boolean {
  return status > 0 && status < 500 && status !== 401;
}
