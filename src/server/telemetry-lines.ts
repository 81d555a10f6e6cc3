import { close, open, openSync, write } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

const MAX_WAITING = 4 * 2 ** 20;
const GATHER_MS = 10;
const FLUSH_MS = 1000;
const NEWLINE = 10;

/** Takes whole lines, and never throws or waits. Lines that cannot be written are counted and lost. */
export interface Lines {
  write(line: string): void;
  /** Resolves when all is written, or after a second. */
  flush(): Promise<void>;
  lost(): number;
}

function countLines(bytes: Buffer): number {
  let lines = 0;
  for (let at = bytes.indexOf(NEWLINE); at >= 0; at = bytes.indexOf(NEWLINE, at + 1)) lines += 1;
  return lines;
}

/** Writes in batches, off the event loop, to the descriptor that `target` yields for each batch. */
export function writeLines(target: () => number | Promise<number>, onError?: (code: string) => void): Lines {
  let waiting: string[] = [];
  let size = 0;
  let lost = 0;
  let torn = false;
  let failing = false;
  let draining: Promise<void> | undefined;

  async function send(batch: string): Promise<void> {
    // A line that a full disk cut short must not spoil the next one.
    let rest = Buffer.from(torn ? `\n${batch}` : batch);
    let extra = Number(torn);
    while (rest.length > 0) {
      try {
        const { bytesWritten } = await promisify(write)(await target(), rest);
        [torn, extra, failing] = [rest[bytesWritten - 1] !== NEWLINE, 0, false];
        rest = rest.subarray(bytesWritten);
      } catch (error) {
        const { code = 'unknown error' } = error as NodeJS.ErrnoException;
        if (code === 'EAGAIN') {
          await sleep(GATHER_MS, undefined, { ref: false });
          continue;
        }
        lost += countLines(rest) - extra;
        if (!failing) onError?.(code);
        failing = true;
        return;
      }
    }
  }

  async function drain(): Promise<void> {
    while (waiting.length > 0) {
      await sleep(GATHER_MS);
      const batch = waiting.join('');
      [waiting, size] = [[], 0];
      await send(batch);
    }
    draining = undefined;
  }

  return {
    write(line) {
      if (size + line.length > MAX_WAITING) {
        lost += 1;
        return;
      }
      waiting.push(line);
      size += line.length;
      draining ??= drain();
    },
    async flush() {
      const done = new AbortController();
      await Promise.race([draining, sleep(FLUSH_MS, undefined, done).catch(() => {})]);
      done.abort();
    },
    lost: () => lost,
  };
}

/** Appends to a file that only its owner can read. Throws if it cannot be opened at first. */
export function appendLines(path: string, onError: (code: string) => void): Lines & { reopen(): void } {
  let descriptor = openSync(path, 'a', 0o600);
  let stale = false;
  async function current(): Promise<number> {
    if (!stale) return descriptor;
    const old = descriptor;
    descriptor = await promisify(open)(path, 'a', 0o600);
    stale = false;
    close(old, () => {});
    return descriptor;
  }
  return {
    ...writeLines(current, onError),
    reopen() {
      stale = true;
    },
  };
}
