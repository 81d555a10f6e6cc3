import { type Logger, pino, stdTimeFunctions } from 'pino';
import type { Lines } from './telemetry-lines.ts';

const WARN = 40;
const REPEATS_PER_SECOND = 20;

/** JSON lines. A warning or error that repeats is thinned out, and the next one written says by how many. */
export function createLog(lines: Pick<Lines, 'write'>): Logger {
  const repeats = new Map<string, { second: number; written: number; skipped: number }>();
  return pino(
    {
      base: null,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      hooks: {
        logMethod(parts, log, level) {
          const [fields, message] = parts;
          if (level < WARN || typeof fields !== 'object' || !message) return log.apply(this, parts);
          const second = Math.floor(Date.now() / 1000);
          const last = repeats.get(message);
          const { skipped = 0 } = last ?? {};
          const written = last?.second === second ? last.written : 0;
          const full = written >= REPEATS_PER_SECOND;
          repeats.set(message, { second, written: written + 1, skipped: full ? skipped + 1 : 0 });
          if (!full) log.call(this, skipped > 0 ? { ...fields, skipped } : fields, message);
        },
      },
    },
    lines,
  );
}
