import { DAY, HOUR } from '../../time.ts';
import { HISTORY, outlookOf } from '../trend.ts';

const STEP = HISTORY.step * 1000;
const HORIZON = 7 * DAY;
const END = 16 * DAY;

/** `between(low, high)` from a seed. */
function randomFrom(seed) {
  let state = seed;
  return (low, high) => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return low + ((high - low) * ((mixed ^ (mixed >>> 14)) >>> 0)) / 2 ** 32;
  };
}

const wave = (t, phase) => Math.sin(2 * Math.PI * (t / DAY + phase));

/** A line that reaches 1 at END. */
function line(between) {
  const perMs = between(0.02, 0.06) / DAY;
  return (t) => 1 - perMs * (END - t);
}

function teeth(between, shortest, longest) {
  const [period, top, phase] = [between(shortest, longest), between(0.7, 0.95), between(0, 1)];
  const depth = between(0.15, 0.6);
  const heights = Array.from({ length: 64 }, () => between(0.92, 1));
  return (t) => {
    const turns = t / period + phase;
    return top - depth + depth * (turns % 1) * heights[Math.floor(turns) % 64];
  };
}

/** Each makes a series: its true value by time, and optionally its noise, its gaps and when it was first scraped. */
export const growing = {
  steady: (between) => ({ at: line(between) }),
  noisy: (between) => ({ at: line(between), noise: between(0.01, 0.03) }),
  'with gaps': (between) => ({ at: line(between), gaps: 8 }),
  'with a daily ripple': (between) => {
    const [trend, size, phase] = [line(between), between(0.01, 0.06), between(0, 1)];
    return { at: (t) => trend(t) + size * wave(t, phase) };
  },
  'under a sawtooth': (between) => {
    const [trend, size, period] = [line(between), between(0.03, 0.1), between(0.5, 4) * HOUR];
    return { at: (t) => trend(t) - size * (1 - ((t / period) % 1)) };
  },
  'begun recently': (between) => {
    const [base, takes] = [between(0.2, 0.7), between(12, 96) * HOUR];
    return { at: (t) => Math.max(base, 1 - ((1 - base) * (END - t)) / takes), from: END - takes * 0.7 };
  },
};

export const harmless = {
  'fast sawtooth (GC)': (between) => ({ at: teeth(between, 0.3 * HOUR, 4 * HOUR) }),
  'daily sawtooth (log rotation)': (between) => ({ at: teeth(between, DAY, DAY) }),
  'slow sawtooth (compaction, restarts)': (between) => ({ at: teeth(between, 6 * HOUR, 7 * DAY) }),
  'flat but high': (between) => {
    const level = between(0.85, 0.96);
    return { at: () => level, noise: between(0, 0.02) };
  },
  'one step': (between) => {
    const [low, high, when] = [between(0.2, 0.6), between(0.7, 0.95), between(9, 15) * DAY];
    return { at: (t) => (t < when ? low : high) };
  },
  'warm-up': (between) => {
    const [top, pace, born] = [between(0.6, 0.95), between(0.5, 24) * HOUR, between(8, 11) * DAY];
    return { at: (t) => top - (top - 0.1) * Math.exp((born - t) / pace), born, from: born };
  },
  'daily cycle': (between) => {
    const [top, size, phase, born] = [between(0.7, 0.95), between(0.05, 0.3), between(0, 1), between(0, 12) * DAY];
    return { at: (t) => top - size + size * wave(t, phase), born };
  },
  'too little data': (between) => ({ at: line(between), born: END - 12 * HOUR, from: END - 12 * HOUR }),
};

/** Slides "now" along one series, up to the moment it is full. `left` is the forecast, if one is raised. */
export function backtest(family, seed, moments) {
  const between = randomFrom(seed);
  const { at, noise = 0.002, gaps = 0, born = 0, from = END - 6 * DAY } = family(between);
  const holes = Array.from({ length: gaps }, () => [between(0, END), between(0.5, 6) * HOUR]);
  const samples = [];
  let full = END;
  for (let t = Math.ceil(born / STEP) * STEP; t < full; t += STEP) {
    if (at(t) >= 1) full = t;
    const value = at(t) + noise * (between(-1, 1) + between(-1, 1) + between(-1, 1));
    if (!holes.some(([start, length]) => t > start && t < start + length)) samples.push({ at: t, value });
  }
  const first = Math.min(from, full - 6 * HOUR);
  return Array.from({ length: moments }, (_, index) => {
    const now = Math.floor((first + ((full - first) * (index + between(0, 0.9))) / moments) / STEP) * STEP;
    const seen = samples.filter((sample) => sample.at <= now && sample.at >= now - HISTORY.seconds * 1000);
    const outlook = outlookOf(seen, now);
    return {
      truth: full - now,
      left: outlook.shape === 'climbing' && outlook.left <= HORIZON ? outlook.left : undefined,
    };
  });
}

/** The figures of docs/forecasts.md, for one family. */
export function scoreOf(family, seeds, moments) {
  const runs = seeds.map((seed) => backtest(family, seed, moments));
  const raised = runs.flat().filter(({ left }) => left !== undefined);
  const errors = raised.map(({ left, truth }) => Math.abs(left - truth) / truth).sort((a, b) => a - b);
  return {
    series: runs.filter((run) => run.some(({ left }) => left !== undefined)).length / runs.length,
    moments: raised.length / (runs.length * moments),
    raised: raised.length,
    medianError: errors[Math.floor(errors.length / 2)],
    p90Error: errors[Math.floor(errors.length * 0.9)],
  };
}
