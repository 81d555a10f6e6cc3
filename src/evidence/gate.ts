import { setMaxListeners } from 'node:events';
import { messageOf } from '../domain/errors.ts';
import type { GitAnswer } from '../domain/git.ts';
import type { LogDigest, LogLine, LogMatches } from '../domain/logs.ts';
import type { ClusterSource, Outage, OutsideCall, ReadContext } from '../domain/ports.ts';
import { type Answer, isSignal, type LogSearchQuery, type LogsQuery, type Query, queryKey } from '../domain/queries.ts';
import { mapRead, type Read, unknown } from '../domain/reads.ts';
import type { RecordedRead, Recording } from '../domain/recording.ts';
import type { Request } from '../domain/request.ts';
import { notConfigured, type SignalAnswers, type SignalQuery } from '../domain/signals.ts';
import { createLogReducer } from './logs/reducer.ts';
import { matchesIn, redactStreams, withoutColours } from './logs/search.ts';
import { redactGit } from './redact/git-files.ts';
import { createRedactor, type Redactor } from './redact/redactor.ts';

export interface GateOptions {
  cluster: ClusterSource;
  /** The operator's own secret patterns. */
  redact?: readonly RegExp[];
  signal?: AbortSignal;
  /** Keep what was read, for `recording()`. */
  record?: boolean;
  onCall?: (call: OutsideCall) => void;
}

interface RecordedLog {
  lines: LogLine[];
  cut?: string;
}

function searchedLog({ namespace, pod, container, previous }: LogSearchQuery): LogsQuery {
  return { type: 'logs', namespace, pod, container, previous };
}

/** The one way from the outside into an investigation. Whatever it returns is redacted and reduced. */
export class Gate {
  readonly cluster: Pick<ClusterSource, 'name' | 'live' | 'context' | 'skipped'>;
  /** What can be asked besides the cluster. */
  readonly services: readonly string[];
  readonly repositories: readonly string[];
  /** The investigation's time, fixed at its start. */
  readonly now: number;
  readonly redactor: Redactor;
  calls = 0;
  readonly #source: ClusterSource;
  readonly #context: ReadContext;
  readonly #reads = new Map<string, Promise<Read<unknown>>>();
  readonly #recorded: Map<string, RecordedRead> | undefined;
  #answered = false;

  constructor({ cluster, redact, signal, record, onCall }: GateOptions) {
    this.cluster = { name: cluster.name, live: cluster.live, context: cluster.context, skipped: cluster.skipped };
    this.services = cluster.services ?? [];
    this.repositories = cluster.repositories ?? [];
    this.now = cluster.now();
    this.redactor = createRedactor(redact);
    this.#source = cluster;
    this.#recorded = record ? new Map() : undefined;
    const ending = signal ?? new AbortController().signal;
    // Every read in a round listens for the end.
    setMaxListeners(0, ending);
    this.#context = {
      signal: ending,
      onCall: (call) => {
        this.calls += 1;
        onCall?.(call);
      },
    };
  }

  /** Never throws. The same query is read once. */
  read<Q extends Query>(query: Q): Promise<Read<Answer<Q>>> {
    const key = queryKey(query);
    const read = this.#reads.get(key) ?? this.#settle(query);
    this.#reads.set(key, read);
    return read as Promise<Read<Answer<Q>>>;
  }

  /** Set when the cluster could not be reached, and so answered nothing at all. */
  outage(): Outage | undefined {
    const outage = this.#answered ? undefined : this.#source.outage();
    return outage && { message: this.redactor.text(outage.message) };
  }

  recording(request: Request): Recording {
    // A secret that one read revealed may stand bare in an earlier one, so logs and events are redacted once more.
    const reads = [...(this.#recorded?.values() ?? [])].map((entry) => {
      const prose =
        /logs$|^logql|^git/.test(entry.query.type) || ('kind' in entry.query && entry.query.kind === 'Event');
      return prose ? ({ query: entry.query, read: this.redactor.value(entry.read) } as RecordedRead) : entry;
    });
    return {
      format: 'lookout-recording',
      version: 1,
      at: new Date(this.now).toISOString(),
      cluster: this.cluster.name,
      request: this.redactor.value(request),
      ...(this.cluster.skipped?.length ? { skipped: this.redactor.value(this.cluster.skipped) } : {}),
      reads,
    };
  }

  async #settle(query: Query): Promise<Read<unknown>> {
    const log: RecordedLog = { lines: [] };
    const raw = await this.#fetch(query, log).catch((error: unknown) => unknown('failed', messageOf(error)));
    const read = raw.state === 'unknown' ? unknown(raw.obstacle, this.redactor.text(raw.reason)) : raw;
    if (read.state === 'unknown' && raw.state === 'unknown' && typeof raw.rejection === 'string') {
      read.rejection = this.redactor.text(raw.rejection);
    }
    if (!isSignal(query) && (read.state !== 'unknown' || read.obstacle === 'forbidden')) this.#answered = true;
    const kept = query.type === 'log-search' ? searchedLog(query) : query;
    this.#recorded?.set(queryKey(kept), {
      query: kept,
      read: kept.type.endsWith('logs') ? mapRead(read, () => log) : read,
    } as RecordedRead);
    return read;
  }

  async #fetch(query: Query, log: RecordedLog): Promise<Read<unknown>> {
    switch (query.type) {
      case 'get':
        return mapRead(await this.#source.get(query, this.#context), (object) => this.redactor.object(object));
      case 'list':
        return this.#source.list(query, (object) => this.redactor.object(object), this.#context);
      case 'logs':
        return this.#logs(log, (onLine) => this.#source.logs(query, onLine, this.#context));
      case 'log-search':
        return this.#search(query, log);
      case 'kinds':
        return this.#source.kinds(this.#context);
      case 'version': {
        const read = await this.#source.version?.(this.#context);
        return mapRead(
          read ?? unknown('left-out', "The file does not hold the API server's version."),
          this.redactor.text,
        );
      }
      case 'archived-logs':
        return this.#logs(log, async (onLine) => {
          const read = (await this.#signal(query)) as Read<RecordedLog>;
          for (const line of read.value?.lines ?? []) onLine(line);
          return read;
        });
      case 'logql':
        return mapRead((await this.#signal(query)) as Read<SignalAnswers['logql']>, (answer) => ({
          ...answer,
          lines: redactStreams(answer.lines, this.redactor),
        }));
      case 'git-blame':
      case 'git-commit':
      case 'git-file':
      case 'git-search':
        return mapRead((await this.#signal(query)) as Read<GitAnswer>, (answer) => redactGit(answer, this.redactor));
      default:
        return mapRead(await this.#signal(query), (value) => this.redactor.value(value));
    }
  }

  async #signal(query: SignalQuery): Promise<Read<unknown>> {
    return this.#source.signals?.(query, this.now, this.#context) ?? notConfigured(query);
  }

  async #search(query: LogSearchQuery, log: RecordedLog): Promise<Read<LogMatches>> {
    const redact = this.redactor.lines();
    const keep = ({ at, text }: LogLine): void => void log.lines.push({ at, text: redact(withoutColours(text)) });
    return mapRead(await this.#source.logs(searchedLog(query), keep, this.#context), ({ cut }) => {
      log.cut = cut;
      return { ...matchesIn(log.lines, query.text, this.redactor), cut };
    });
  }

  async #logs(
    log: RecordedLog,
    stream: (onLine: (line: LogLine) => void) => Promise<Read<{ cut?: string }>>,
  ): Promise<Read<LogDigest>> {
    const redact = this.redactor.lines();
    const reducer = createLogReducer();
    const onLine = (raw: LogLine): void => {
      const line = { at: raw.at, text: redact(withoutColours(raw.text)) };
      reducer.add(line);
      if (this.#recorded) log.lines.push(line);
    };
    return mapRead(await stream(onLine), ({ cut }) => {
      log.cut = cut;
      return reducer.finish(cut);
    });
  }
}
