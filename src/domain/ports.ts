import type { Kind } from './kinds.ts';
import type { LogLine } from './logs.ts';
import type { KubeObject, Ref } from './objects.ts';
import type { Access, PolicyRule } from './permissions.ts';
import type { GetQuery, ListQuery, LogsQuery } from './queries.ts';
import type { Read } from './reads.ts';
import type { JournalEntry, SignalQuery } from './signals.ts';

/** One request to an outside service. */
export interface OutsideCall {
  source: string;
  method: string;
  /** Path and query. Never a credential. */
  path: string;
  /** The HTTP status, or 0 when there was no answer. */
  status: number;
  ms: number;
}

export interface ReadContext {
  /** Ends the read, which then is `unknown`. */
  signal: AbortSignal;
  /** Told of every request sent, retries and pages included. */
  onCall(call: OutsideCall): void;
}

/**
 * Answers as `SignalAnswers` describes, not yet redacted, except that `archived-logs` is `{lines: LogLine[], cut?}`
 * for the gate to reduce. It never throws. Undefined means that the query is for another service.
 */
export type SignalSource = (
  query: SignalQuery,
  now: number,
  context: ReadContext,
) => Promise<Read<unknown>> | undefined;

/** Is told what happens to the objects of one kind. They are not yet redacted. */
export interface Observer {
  /** A list begins: the first, or another because the watch lost its place. */
  listing(): void;
  /** An object as it now is, from a list or a watch. */
  seen(object: KubeObject): void;
  /** The list is complete, so whatever it lacked is gone. */
  listed(): void;
  deleted(object: KubeObject): void;
  /** Why nothing can be seen for now. It is tried again. */
  blind(reason: string, forbidden?: boolean): void;
}

/** Where the server keeps the changes that it has watched. Times are milliseconds since the epoch. */
export interface JournalStore {
  /** Also drops all but the object's newest `keep` entries. */
  add(cluster: string, object: Ref, entry: JournalEntry, keep: number): Promise<void>;
  /** Newest first. */
  about(cluster: string, object: Ref): Promise<JournalEntry[]>;
  prune(before: number): Promise<void>;
}

/** Asks the API server about the caller's own rights. */
export interface SelfReviews {
  /** An empty namespace means all of them. */
  can(access: Access, namespace: string, context: ReadContext): Promise<Read<boolean>>;
  rules(namespace: string, context: ReadContext): Promise<Read<{ rules: PolicyRule[]; incomplete: boolean }>>;
}

/** What a source could not do at all, as opposed to one read that failed. */
export interface Outage {
  /** One line that names the cause and the next step. */
  message: string;
}

/**
 * A cluster's objects and logs: live, or from a dump or a recording. What it yields is not yet redacted, so only
 * the evidence gate calls it. Reads never throw, and callers never modify what they get.
 */
export interface ClusterSource {
  /** The cluster's name in reports. */
  readonly name: string;
  /** The namespace to use when none is given. A file has none. */
  readonly defaultNamespace: string | undefined;
  /** The kubeconfig context, when one was asked for by name. The commands in a report then name it too. */
  readonly context?: string;
  /** Which alerts are about it: see `clusterOfAlert`. */
  readonly alertLabels?: Readonly<Record<string, string>> | 'by-name' | undefined;
  /** False for a file or a recording. */
  readonly live: boolean;
  /** For files: sentences on what they hold that was not read. Each is a gap. */
  readonly skipped?: readonly string[] | undefined;
  /** Milliseconds since the epoch. For a file, the newest time in it. */
  now(): number;
  get(query: GetQuery, context: ReadContext): Promise<Read<KubeObject>>;
  /** Passes each item through `keep` as its page arrives. `absent` means that the cluster does not serve the kind. */
  list<T>(query: ListQuery, keep: (item: KubeObject) => T, context: ReadContext): Promise<Read<T[]>>;
  /** Streams the newest lines, oldest first. `absent` means that there is no such run: never started, or no previous one. */
  logs(query: LogsQuery, onLine: (line: LogLine) => void, context: ReadContext): Promise<Read<{ cut?: string }>>;
  kinds(context: ReadContext): Promise<Read<Kind[]>>;
  /** The API server's version. Only a live cluster has it. */
  version?(context: ReadContext): Promise<Read<string>>;
  /** Follows a kind in all namespaces until the signal aborts, and never rejects. Only a live cluster has it. */
  watch?(kind: Kind, observer: Observer, signal: AbortSignal, onCall?: ReadContext['onCall']): Promise<void>;
  /** Only a live cluster has them. */
  readonly reviews?: SelfReviews;
  /** The services around the cluster. Without it, none is configured. */
  readonly signals?: SignalSource;
  /** Which services `signals` can ask, as `signalSources` names them. */
  readonly services?: readonly string[];
  /** The names of the Git repositories that `signals` can read. */
  readonly repositories?: readonly string[];
  /** Set while the latest request could not connect, timed out or was not authenticated. */
  outage(): Outage | undefined;
  close(): void;
}
