/** One line of a container's log. */
export interface LogLine {
  /** When the container runtime received it. A time inside the text is the application's claim, and is not trusted. */
  at?: string;
  text: string;
}

export type LogLevel = 'debug' | 'info' | 'warn' | 'error' | 'fatal';

/** One message: a line, or a whole stack trace. */
export interface LogEntry extends LogLine {
  /** The number of its first line, from 1. */
  line: number;
}

/** How one number in a template moved. */
export interface LogNumber {
  /** The word before it, such as `latency` in `latency=12ms`. */
  label?: string;
  /** The words between it and the number before, when there are more than the label. */
  lead?: string;
  /** The unit or word after it. Values written in another unit of time or size are converted to this one. */
  unit?: string;
  /** What it is a part of: 50 in `48/50`. */
  of?: number;
  /** The median of the first few values. */
  early: number;
  /** The median of the last few values. */
  late: number;
  min: number;
  max: number;
  /** Its median from each of the template's `stages` to the next. */
  course: number[];
}

/** The start of a stretch of the log. All stretches but the last have the same number of lines. */
export interface LogSpan {
  line: number;
  /** When that line was received. */
  at?: string;
}

/** Entries that differ only in their variable parts. */
export interface LogTemplate {
  /** The text with each variable part as `<*>` and an HTTP status as its class. For a trace: its root cause. */
  pattern: string;
  /** The level that the entries declare (JSON, logfmt, klog, `[ERROR]`, ...), if they declare one. */
  level?: LogLevel;
  /** The entries are stack traces. */
  trace?: boolean;
  count: number;
  first: LogEntry;
  last: LogEntry;
  /** How many entries start in each of the digest's `spans`. Absent when `first` and `last` are all there is. */
  spread?: number[];
  /** The entries just before `first`, oldest first. In a crowded digest, only failures keep them. */
  before?: LogEntry[];
  /** The numbers that changed, in the order they stand in the text. */
  numbers?: LogNumber[];
  /** With `numbers`: the lines that divide the entries into a few runs of about equal length. */
  stages?: number[];
  /** For a failure: the endpoint, tenant, shard and the like that every entry names, by what it is. */
  scope?: Record<string, string>;
}

/** A log of any length, reduced to what a diagnosis needs. */
export interface LogDigest {
  /** How many lines were read. */
  lines: number;
  /** In order of first appearance. */
  templates: LogTemplate[];
  /** The last entries, oldest first. */
  tail: LogEntry[];
  /** The stretches that each template's `spread` counts in. */
  spans?: LogSpan[];
  /** What was left out to stay within the limits, if anything. */
  cut?: string;
}

/** What a search of one log found. */
export interface LogMatches {
  /** How many lines were read. */
  lines: number;
  count: number;
  /** The first and the last matches, oldest first. */
  shown: LogLine[];
  cut?: string;
}
