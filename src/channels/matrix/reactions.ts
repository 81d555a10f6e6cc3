import type { Card, CardAction } from '../../domain/chat.ts';
import { ownField, type RoomEvent } from './events.ts';

/** A verdict and an approval share no key, so that a passing thumbs-up never approves anything. */
export function keyFor(action: CardAction): string {
  if (action.type === 'verdict') return action.right ? '👍' : '👎';
  return action.approve ? '✅' : '❌';
}

/** A reaction cannot say which of two subjects it means, so a card with several offers none. */
export function expressible(actions: Card['actions']): Card['actions'] {
  const subjects = new Set(actions.flatMap(({ action }) => (action.type === 'approval' ? [action.subject] : [])));
  return subjects.size > 1 ? actions.filter(({ action }) => action.type !== 'approval') : actions;
}

/**
 * A reaction names the message, and not the version that its sender saw. So a message can only ever approve the
 * subject that it was posted with: an edit can withdraw that offer, and cannot make another.
 */
export function allowedOn(original: RoomEvent | undefined, action: CardAction): boolean {
  if (action.type !== 'approval') return true;
  const posted = original?.content[ownField]?.actions ?? [];
  return posted.some((each) => each.type === 'approval' && each.subject === action.subject);
}

/** What a reaction to one of Lookout's messages stands for, if the message still offers it. */
export function actionFor(message: RoomEvent, reaction: string): CardAction | undefined {
  const key = reaction.replace(/\p{Emoji_Modifier}|\p{Variation_Selector}/gu, '');
  const edit = message.unsigned?.['m.relations']?.['m.replace'];
  const shown = edit?.sender === message.sender ? edit.content : message.content;
  return shown?.[ownField]?.actions.find((action) => keyFor(action) === key && allowedOn(message, action));
}
