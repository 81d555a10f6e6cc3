import type { Claim } from './work.ts';

export type ChatRight = 'ask' | 'curate' | 'approve';

/** What a person wants. Its text is redacted. */
export type Intent = (
  | { type: 'status' | 'changes' | 'recheck' | 'propose' | 'help' | 'tasks' | 'cancel' }
  /** A `remark` is plain talk, which only a blocked task's thread takes. */
  | { type: 'why' | 'question' | 'note' | 'remark'; text: string }
  | { type: 'verdict'; right: boolean }
  /** A button or reaction has a `subject`. Typed words may have a `code`. */
  | { type: 'approval'; approve: boolean; subject?: string; code?: string }
  | { type: 'refused'; why: 'stranger' | 'long' | 'rate' | ChatRight }
) & {
  /** Where Lookout was mentioned: in the room itself, or in some thread. */
  mention?: 'room' | 'thread';
};

/** Something said to Lookout. */
export interface Said {
  channel: string;
  /** The service's id of the event. */
  id: string;
  user: string;
  /** The thread's first message, or the one whose button or reaction it is. */
  message: string;
  intent: Intent;
  heardAt: number;
  /** From 1. It names the claim. */
  attempt: number;
  /** The run that is to answer it. */
  run: string | null;
}

export interface ChatEventReader {
  cursor(channel: string): Promise<string | undefined>;
  /** Whether `claim` would offer anything. */
  anyDue(channel: string, now: number): Promise<boolean>;
}

/** An event is kept after it is handled, without its text, so that a redelivery is known for one. */
export interface ChatEvents extends ChatEventReader {
  setCursor(channel: string, cursor: string): Promise<void>;
  /** False if the event is known. */
  add(said: Omit<Said, 'attempt' | 'run'>): Promise<boolean>;
  /** What the user's events after `since` asked for. */
  recent(channel: string, user: string, since: number): Promise<Intent[]>;
  /** Oldest first: those not yet handled, and those whose run has ended or has newly come to wait. */
  claim(channel: string, claim: Claim): Promise<Said[]>;
  /** Hides it until then. False if the claim is lost. */
  hold(said: Said, until: number): Promise<boolean>;
  /** Offers it again once the run ends, or waits for any call but `shown`. */
  follow(said: Said, run: string, shown: string | null): Promise<void>;
  finish(said: Said): Promise<void>;
  /** The call of this run that the channel was last told of. */
  shownCall(channel: string, run: string): Promise<string | undefined>;
  /** True the first time for each incident, channel, user and reason. */
  firstRefusal(said: Said, incident: string, why: string): Promise<boolean>;
  /** Whether a message may be in the room whose id is not stored yet. */
  posting(channel: string): Promise<boolean>;
  /** Whether a message queued since then has yet to reach the incident's thread. */
  undelivered(channel: string, incident: string, since: number): Promise<boolean>;
}
