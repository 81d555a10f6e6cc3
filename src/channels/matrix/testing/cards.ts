import type { Card } from '../../../domain/chat.ts';

export const hostile = '@room <!channel> <img src=x> **bold** [click](https://evil.example)';

export const verdicts: Card['actions'] = [
  { text: 'Right', action: { type: 'verdict', right: true } },
  { text: 'Wrong', action: { type: 'verdict', right: false } },
];

export function approval(subject: string): Card['actions'] {
  return [
    { text: 'Approve', action: { type: 'approval', subject, approve: true } },
    { text: 'Deny', action: { type: 'approval', subject, approve: false } },
  ];
}

export function card(changes: Partial<Card> = {}): Card {
  return { tone: 'critical', headline: 'api is down', parts: [], links: [], actions: [], ...changes };
}
