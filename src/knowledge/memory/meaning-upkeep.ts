import { setTimeout as sleep } from 'node:timers/promises';
import { stoppable } from '../../domain/abort.ts';
import { messageOf } from '../../domain/errors.ts';
import type { Meaning } from './meaning.ts';

const longestRestMs = 120_000;

/** Syncs until stopped. `onChange` hears each new reason for failing once, and undefined when it works again. */
export function keepEmbedded(
  { sync }: Pick<Meaning, 'sync'>,
  onChange: (reason: string | undefined) => void,
  everyMs = 2000,
): { stop(): Promise<void> } {
  return stoppable(async (signal) => {
    let told: string | undefined;
    let restMs = everyMs;
    while (!signal.aborted) {
      const reason = await sync(signal).then(() => undefined, messageOf);
      if (reason !== told && !signal.aborted) onChange(reason);
      told = reason;
      restMs = reason === undefined ? everyMs : Math.min(restMs * 2, longestRestMs);
      await sleep(restMs, undefined, { signal }).catch(() => undefined);
    }
  });
}
