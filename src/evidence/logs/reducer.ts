import type { LogDigest, LogEntry, LogLine } from '../../domain/logs.ts';

export interface LogReducer {
  add(line: LogLine): void;
  finish(cut?: string): LogDigest;
}

export function createLogReducer(): LogReducer {
  const tail: LogEntry[] = [];
  let lines = 0;
  return {
    add(line) {
      if (tail.push({ ...line, text: line.text.slice(0, 500), line: ++lines }) > 20) tail.shift();
    },
    finish(cut) {
      const templates = tail.map((entry) => ({ pattern: entry.text, count: 1, first: entry, last: entry }));
      return { lines, templates, tail, ...(cut && { cut }) };
    },
  };
}
