import type { LogEntry } from '../../domain/logs.ts';
import { maxBy } from '../collections.ts';
import type { Reading } from './streaks.ts';

const TURN =
  /reload|fail(?:ed|ing)?[ -]?over|promot|switch|flag|toggle|deploy|rollout|rolled|releas|upgrad|migrat|rotat|refresh|config|applied|enabl|disabl|chang|updated|elect|rebalanc|flush|purg|evict|invalidat|dropped|revok|resiz|maintenance|backfill|reindex/i;
const START_UP = /\b(?:listening|starting|started|serving|ready)\b/i;
const NEAR = 12;
const FAR = 200;

/**
 * The unusual line that came just before something set in between lines `from` and `to`. One that tells of a change
 * may stand further off than any other.
 */
export function leadUp({ ordinary, timeline }: Reading, from: number, to = from): LogEntry | undefined {
  const workBegan = ordinary.find(({ count }) => count > 3)?.first.line ?? Infinity;
  const candidates = ordinary
    .filter(({ count }) => count <= 3)
    .flatMap(({ first, last, level }) => [first, last].map((entry) => ({ entry, level })))
    .filter(({ entry }) => entry.line > workBegan && entry.line <= to)
    .map(({ entry, level }) => ({
      entry,
      telling: TURN.test(entry.text) || level === 'warn',
      distance: Math.max(0, timeline.before(from) - timeline.before(entry.line)),
    }))
    .filter(({ entry, telling, distance }) =>
      telling ? distance <= FAR : distance <= NEAR && !START_UP.test(entry.text),
    );
  return maxBy(candidates, ({ telling, distance }) => (telling ? FAR : 0) - distance)?.entry;
}
