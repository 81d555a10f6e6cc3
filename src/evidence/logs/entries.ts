import type { LogEntry } from '../../domain/logs.ts';
import { levelOf, startsRecord } from './levels.ts';
import { EXCEPTION_LINE, PYTHON_FRAME, RUBY_START, RUST_START, shorten } from './traces.ts';

/** `frames` covers the runtimes that print `at ...` lines: the JVM, Node and .NET. */
type Runtime = 'python' | 'go' | 'rust' | 'ruby' | 'frames';

interface Draft {
  entry: LogEntry;
  /** The last line that was added. */
  end: string;
  runtime?: Runtime;
  /** A Python trace has reached its exception. */
  raised?: boolean;
}

interface EntryJoiner {
  add(line: LogEntry): void;
  flush(): void;
}

/** How many lines may stand between an exception and its first frame. */
const WINDOW = 16;
const BRACE = 0x7b;
const MAX_DRAFT = 64_000;
const FRAME = /^\s+at (?:[^\s(]+ ?\(|\S+:\d+|(?:async|new) \S|\S+ \[as )/;
const MAY_START =
  /^(?:Traceback|panic: |fatal error: |runtime: |SIG[A-Z]+: |thread '|goroutine |Caused by|The above|During |Node\.js v)/;
const PYTHON_CHAIN = /^(?:The above exception was the direct cause|During handling of the above exception)/;
const GOROUTINE = /^goroutine \d+ .*\]:$/;
const CONTINUES: Record<Runtime, RegExp> = {
  python: /^\(Background on this error/,
  go: /^(?:goroutine \d|created by |\[signal |runtime[ :]|fatal error: |PC=|\.\.\.|[\w./*()[\]{}%@-]+\([^()]*\)$)/,
  rust: /^(?:stack backtrace:|note: )/,
  ruby: RUBY_START,
  frames: /^(?:[}\]]$|--- End of )/,
};
const AFTER_BLANK: Partial<Record<Runtime, RegExp>> = { go: /^(?:goroutine \d|runtime stack:)/, frames: /^Node\.js v/ };

/**
 * Joins the lines of a stack trace into one entry. The last few lines are held back, because most runtimes
 * print a message first and only its frames show that it began a trace.
 */
export function createEntryJoiner(emit: (entry: LogEntry, trace: boolean) => void): EntryJoiner {
  const held: Draft[] = [];

  function release(keep: number): void {
    for (const { entry, runtime } of held.splice(0, held.length - keep)) {
      if (entry.text !== '') emit(entry, runtime !== undefined && entry.text.includes('\n'));
    }
  }

  return {
    add(line) {
      const join = joinFor(line.text, held);
      const draft = join && held[join.at];
      if (!draft) {
        if (held.push({ entry: line, end: line.text, runtime: runtimeOf(line.text) }) > 4 * WINDOW) release(WINDOW);
        return;
      }
      for (const between of held.splice(join.at + 1)) draft.entry.text += `\n${between.entry.text}`;
      draft.entry.text += `\n${line.text}`;
      if (draft.entry.text.length > MAX_DRAFT) draft.entry.text = shorten(draft.entry.text, MAX_DRAFT / 8);
      if (!isIndented(line.text)) draft.raised = !line.text.startsWith('Traceback');
      draft.end = line.text;
      draft.runtime = join.runtime;
    },
    flush: () => release(0),
  };
}

function runtimeOf(text: string): Runtime | undefined {
  if (isIndented(text)) return PYTHON_FRAME.test(text) || text.includes('Group Traceback') ? 'python' : undefined;
  if (mayStart(text)) {
    if (text.startsWith('Traceback (most')) return 'python';
    if (/^(?:panic|fatal error|runtime|SIG[A-Z]+): |^goroutine \d/.test(text)) return 'go';
    if (RUST_START.test(text)) return 'rust';
  }
  return text.charCodeAt(0) !== BRACE && text.includes(':in ') && RUBY_START.test(text) ? 'ruby' : undefined;
}

/** The held draft that the line belongs to. Whatever is held after that draft belongs to it too. */
function joinFor(text: string, held: readonly Draft[]): { at: number; runtime?: Runtime } | undefined {
  const at = held.length - 1;
  const last = held[at];
  if (!last || text === '') return undefined;
  if (last.runtime && continues(last, last.runtime, text)) return { at, runtime: last.runtime };
  const earlier = last.end === '' ? held[at - 1] : undefined;
  if (earlier?.runtime && resumes(earlier, earlier.runtime, text)) return { at: at - 1, runtime: earlier.runtime };
  if (isIndented(text)) {
    if (FRAME.test(text)) return { at: startOfFrames(held), runtime: 'frames' };
    // A Python exception's message may go on over several lines.
    if (held[at - 1]?.runtime === 'python' && last.end !== '' && !startsRecord(last.end) && !startsRecord(text)) {
      return { at: at - 1, runtime: 'python' };
    }
    return isDetail(last, text) ? { at } : undefined;
  }
  if (!mayStart(text)) return undefined;
  if (GOROUTINE.test(text)) return reopen(held, 'go') ?? (/panic/i.test(last.end) ? { at, runtime: 'go' } : undefined);
  if (PYTHON_CHAIN.test(text)) return reopen(held, 'python');
  return text.startsWith('Caused by: ') ? reopen(held, 'frames') : undefined;
}

function continues(draft: Draft, runtime: Runtime, text: string): boolean {
  if (isIndented(text)) return !/^ {1,2}(?:INFO|WARN|ERROR|DEBUG)\b/.test(text);
  if (runtime === 'python' && !draft.raised && isIndented(draft.end) && /^[A-Za-z_][\w.]*(?::|$)/.test(text))
    return true;
  if (runtime === 'rust' && RUST_START.test(draft.end) && draft.end.endsWith(':')) return true;
  return CONTINUES[runtime].test(text);
}

function resumes(draft: Draft, runtime: Runtime, text: string): boolean {
  if (runtime === 'python') return PYTHON_CHAIN.test(draft.end) && text.startsWith('Traceback');
  return AFTER_BLANK[runtime]?.test(text) ?? false;
}

/** An indented line under an error, under a line that ends in a colon, or under the header that .NET's console logger prints. */
function isDetail(draft: Draft, text: string): boolean {
  if (draft.entry.text.length > 2000 || PYTHON_FRAME.test(text) || startsRecord(text)) return false;
  const first = draft.entry.text.split('\n', 1)[0] ?? '';
  if (isIndented(first) || first === '') return false;
  return /^\w{4}: \S+\[\d+\]$|:$/.test(first) || /error|fatal/.test(levelOf(first) ?? '');
}

function reopen(held: readonly Draft[], runtime: Runtime): { at: number; runtime: Runtime } | undefined {
  for (let at = held.length - 1; at >= Math.max(0, held.length - WINDOW); at--) {
    const draft = held[at];
    if (draft?.runtime === runtime) return { at, runtime };
    if (!draft || draft.runtime || startsRecord(draft.end)) break;
  }
  return undefined;
}

function startOfFrames(held: readonly Draft[]): number {
  const last = held.length - 1;
  for (let at = last; at >= Math.max(0, held.length - WINDOW); at--) {
    const draft = held[at];
    if (!draft) break;
    if (draft.runtime) return draft.end.startsWith('Caused by: ') ? at : last;
    const start = startOfExcerpt(held, at);
    if (start < at || EXCEPTION_LINE.test(draft.entry.text)) return start;
    if (startsRecord(draft.entry.text)) return /Error|Exception/.test(draft.entry.text) ? at : last;
  }
  return last;
}

/** Above an uncaught error, Node prints the file and line, the source, a caret and some blank lines. */
function startOfExcerpt(held: readonly Draft[], exception: number): number {
  let caret = exception - 1;
  while (held[caret]?.end === '') caret--;
  return /^\s*\^+$/.test(held[caret]?.end ?? '') && /:\d+$/.test(held[caret - 2]?.end ?? '') ? caret - 2 : exception;
}

/** A quick look that spares nearly every line the closer ones. */
function mayStart(text: string): boolean {
  return text.charCodeAt(0) !== BRACE && MAY_START.test(text);
}

function isIndented(text: string): boolean {
  return text[0] === ' ' || text[0] === '\t';
}
