import type { Delivery } from './work.ts';

/** Plain text, from anywhere. Each service escapes it, so that it is never markup, a link or a mention. */
export type Span = string | { code: string };

export interface CardPart {
  /** "Cause", "Change", "Fix". */
  label?: string;
  spans: Span[];
  /** Lines in a fixed-width block, such as a command or a piece of a log. */
  block?: string;
  /** To fit a service's limit, the parts with the highest number go first. */
  expendable: number;
}

/** The decision that a button stands for. `subject` names the one thing to be approved. */
export type CardAction = { type: 'verdict'; right: boolean } | { type: 'approval'; subject: string; approve: boolean };

/** A call of up to this many characters fits every service whole. */
export const longestCall = 2400;

/** A chat message, before any service's markup. */
export interface Card {
  tone: 'critical' | 'warning' | 'info' | 'good';
  /** With the prefix. It is all that a phone's notification shows. */
  headline: string;
  parts: CardPart[];
  /** Made from configured addresses only. */
  links: { text: string; url: string }[];
  actions: { text: string; action: CardAction }[];
}

/** `id` is the service's own for the message. */
export type Posted = { outcome: 'sent'; id: string } | Exclude<Delivery, { outcome: 'sent' }>;

export interface Post {
  card: Card;
  /** The same in every attempt. A post under a key that was already accepted adds nothing, and yields the first id. */
  key: string;
  /** Set when an earlier attempt may have arrived: when the first was made, in milliseconds since the epoch. */
  triedSince?: number | undefined;
}

/** What a person did. `id` is the same if the service delivers it again, and `user` is the service's id for them. */
export type ChatEvent = { id: string; user: string } & (
  | {
      type: 'message';
      /** The id of the thread's first message. */
      thread: string;
      /** Without the mention of Lookout, and without what a reply quotes. */
      text: string;
      mentionsLookout: boolean;
      /** Set where the service knows of a mention of somebody else that the text may not show. */
      mentionsOthers?: boolean;
    }
  /** A button or a reaction on `message`. */
  | { type: 'action'; message: string; action: CardAction }
);

export interface ChatListener {
  /** Where an earlier process left off, for a service that has such a mark. */
  cursor: string | undefined;
  /** Resolves once the events and the mark are stored. Only then is the service told that they have arrived. */
  heard(events: ChatEvent[], cursor?: string): Promise<void>;
  /** Why nothing can be heard for now, or undefined when that is over. */
  deaf(reason: string | undefined): void;
}

/** One room of a service that has threads. Each call fits the card to the service, tries once and never throws. */
export interface ChatRoom {
  post(post: Post & { thread?: string | undefined }, signal: AbortSignal): Promise<Posted>;
  edit(post: Post & { message: string }, signal: AbortSignal): Promise<Posted>;
  /** Until the signal aborts, reconnecting by itself. It leaves out Lookout's own messages, and never rejects. */
  listen?(listener: ChatListener, signal: AbortSignal): Promise<void>;
  close(): void;
}
