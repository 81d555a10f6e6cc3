import { z } from 'zod';
import type { CardAction, ChatEvent } from '../../domain/chat.ts';

const message = z.object({
  type: z.enum(['message', 'app_mention']),
  // Every other subtype is an edit, a deletion, a bot or a notice.
  subtype: z.enum(['thread_broadcast', 'file_share']).optional(),
  bot_id: z.null().optional(),
  edited: z.null().optional(),
  channel: z.string(),
  user: z.string(),
  text: z.string(),
  ts: z.string(),
  thread_ts: z.string().optional(),
});

const reaction = z.object({
  type: z.literal('reaction_added'),
  user: z.string(),
  reaction: z.string(),
  item: z.object({ channel: z.string(), ts: z.string() }),
  item_user: z.string().optional(),
  event_ts: z.string(),
});

const press = z.object({
  type: z.literal('block_actions'),
  user: z.object({ id: z.string() }),
  container: z.object({ channel_id: z.string(), message_ts: z.string() }),
  actions: z.array(z.object({ value: z.string(), action_ts: z.string() })),
});

const cardAction = z.union([
  z.object({ type: z.literal('verdict'), right: z.boolean() }),
  z.object({ type: z.literal('approval'), subject: z.string(), approve: z.boolean() }),
]);

const payload = z.union([z.object({ event: z.union([message, reaction]) }).transform(({ event }) => event), press]);

const thumbs = new Map([
  ['+1', true],
  ['thumbsup', true],
  ['-1', false],
  ['thumbsdown', false],
]);

/** What stood between `<` and `>`, as its author typed it. */
function typed(target: string, label: string | undefined): string {
  if (target.startsWith('!')) return label || `@${target.slice(1)}`;
  if (/^[@#]/.test(target)) return label ? `${target[0]}${label}` : target;
  if (!label) return target;
  // Slack links what looks like a host, such as a pod's address, and keeps the original as the label.
  return target.replace(/^[a-z]+:(\/\/)?/, '') === label || target === label ? label : `${label} (${target})`;
}

function fromMessage({ channel, user, text, ts, thread_ts }: z.infer<typeof message>, self: string): ChatEvent[] {
  let mentionsLookout = false;
  const own = text.replace(/```.*?```|^&gt;[^\n]*\n?/gms, (found) => (found.startsWith('`') ? found : ''));
  const others = /<(@|!(?!date))/.test(own.replaceAll(`<@${self}`, '')) && { mentionsOthers: true };
  const plain = own
    .replace(/<([^<>|]*)(?:\|([^<>]*))?>([:,]? ?)/g, (_, target: string, label: string | undefined, after: string) => {
      if (target !== `@${self}`) return typed(target, label) + after;
      mentionsLookout = true;
      return '';
    })
    .replaceAll('&lt;', '<')
    .replaceAll('&gt;', '>')
    .replaceAll('&amp;', '&')
    .trim();
  if (!mentionsLookout && !(thread_ts && plain)) return [];
  return [
    { type: 'message', id: `${channel}:${ts}`, user, thread: thread_ts ?? ts, text: plain, mentionsLookout, ...others },
  ];
}

function fromReaction(event: z.infer<typeof reaction>, self: string): ChatEvent[] {
  const { user, item, item_user: author = self } = event;
  const right = thumbs.get(event.reaction.replace(/::skin-tone-\d$/, ''));
  if (right === undefined || author !== self) return [];
  const id = `${item.channel}:${event.event_ts}:${user}`;
  return [{ type: 'action', id, user, message: item.ts, action: { type: 'verdict', right } }];
}

function actionIn(value: string): CardAction | undefined {
  try {
    return cardAction.parse(JSON.parse(value));
  } catch {
    return undefined;
  }
}

function fromPress({ user: { id: user }, container, actions }: z.infer<typeof press>): ChatEvent[] {
  return actions.flatMap(({ value, action_ts }): ChatEvent[] => {
    const action = actionIn(value);
    const id = `${container.channel_id}:${action_ts}:${user}`;
    return action ? [{ type: 'action', id, user, message: container.message_ts, action }] : [];
  });
}

export interface Happening {
  channel: string;
  /** What it means to the bot whose user is `self`. */
  eventsFor(self: string): ChatEvent[];
}

/** Reads an envelope's payload, unless it is of a kind that Lookout ignores. */
export function happeningIn(body: unknown): Happening | undefined {
  const { data } = payload.safeParse(body);
  if (!data) return undefined;
  const at = (channel: string, read: Happening['eventsFor']): Happening => ({
    channel,
    eventsFor: (self) => read(self).filter(({ user }) => user !== self && user !== 'USLACKBOT'),
  });
  if (data.type === 'block_actions') return at(data.container.channel_id, () => fromPress(data));
  if (data.type === 'reaction_added') return at(data.item.channel, (self) => fromReaction(data, self));
  return at(data.channel, (self) => fromMessage(data, self));
}
