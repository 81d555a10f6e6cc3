import { expect, it } from 'vitest';
import { createLogReducer } from '../../evidence/logs/reducer.ts';
import { compareLogs } from './log-errors.ts';

const HOUR = 3_600_000;
const day = (n) => Date.parse('2026-01-01T07:00Z') + n * 24 * HOUR;
const timeout = (n) => `ERROR payment ${n} failed: upstream timeout`;
const missing = () => 'ERROR relation "orders" does not exist';

/** `times` entries, spread over the day that ends with sweep `n`. */
function said(n, times, text) {
  return Array.from({ length: times }, (_, at) => ({
    time: day(n - 1) + ((at + 0.5) * 24 * HOUR) / times,
    text: text(at),
  }));
}

function log(lines, pod = 'api-7d9f8b6c5d-x2x4z') {
  const reducer = createLogReducer();
  for (const { time, text } of lines.toSorted((a, b) => a.time - b.time))
    reducer.add({ at: new Date(time).toISOString(), text });
  return {
    query: { type: 'logs', namespace: 'shop', pod, container: 'app', previous: false },
    digest: reducer.finish(),
  };
}

/** The errors that each of a run of daily sweeps names. */
function sweeps(...days) {
  let previous;
  return days.map((logs, n) => {
    const { baselines, errors } = compareLogs(logs, previous, day(n));
    previous = { at: day(n), logs: baselines };
    return errors;
  });
}

it('calls nothing new at first, nor a steady error under a new pod name', () => {
  expect(sweeps([log(said(0, 48, timeout))], [log(said(1, 60, timeout), 'api-5c6b7d8f9b-q7w8r')])).toEqual([[], []]);
});

it('names a new error once, and one that surges', () => {
  const usual = said(0, 24, timeout);
  const worse = [...usual, ...said(1, 480, timeout), ...said(1, 3, missing), ...said(1, 9, () => 'INFO served')];
  const [, second, third] = sweeps([log(usual)], [log(worse)], [log([...worse, ...said(2, 3, missing)])]);
  expect(second).toMatchObject([
    { state: 'surging', workload: 'shop/api', perHourBefore: 1, perHour: expect.closeTo(20, -0.5) },
    { state: 'new', text: 'relation "orders" does not exist', count: 3 },
  ]);
  expect(third).toEqual([]);
});

it('remembers through a sweep that did not read the log, and through a calm day', () => {
  const calm = log(said(2, 5, () => 'INFO served'));
  expect(sweeps([log(said(0, 24, timeout))], [], [calm], [log(said(3, 24, timeout))]).flat()).toEqual([]);
});

it('calls an error in a log that was never read new only if the log itself shows it', () => {
  expect(sweeps([], [log(said(1, 5, missing))])[1]).toEqual([]);
  expect(sweeps([], [log([...said(0, 5, () => 'INFO served'), ...said(1, 5, missing)])])[1]).toHaveLength(1);
});
