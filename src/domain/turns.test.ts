import { expect, it } from 'vitest';
import { Turns } from './turns.ts';

const { signal } = new AbortController();

it('works in order of arrival, and loses no turn to a failure or to a caller that left', async () => {
  const turns = new Turns(1);
  const leaving = new AbortController();
  const started = [];
  const work = (name) => async () => started.push(name);
  await turns.take(signal);
  const failing = turns.hold(signal, () => Promise.reject(new Error('bad'))).catch(({ message }) => message);
  const left = turns.hold(leaving.signal, work('left'));
  const waiting = ['a', 'b'].map((name) => turns.hold(signal, work(name)));
  leaving.abort();
  expect(await left).toBeUndefined();
  expect(await turns.hold(leaving.signal, work('late'))).toBeUndefined();
  expect(started).toEqual([]);
  turns.release();
  expect(await Promise.all([failing, ...waiting])).toEqual(['bad', 1, 2]);
  expect(started).toEqual(['a', 'b']);
});
