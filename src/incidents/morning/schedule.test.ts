import { expect, it } from 'vitest';
import { temporaryStore } from '../../store/testing/temporary.ts';
import { slotAfter, takeSlots } from './schedule.ts';

const berlin = (schedule) => ({ schedule, timeZone: 'Europe/Berlin' });

/** The slots that a server takes which looks every 10 minutes. */
function slotsOver(policy, from, hours) {
  const slots = [];
  let due = slotAfter(policy, Date.parse(from));
  for (let now = Date.parse(from); now < Date.parse(from) + hours * 3_600_000; now += 600_000) {
    if (now < due) continue;
    slots.push(new Date(due).toISOString().slice(5, 16));
    due = slotAfter(policy, now + 500);
  }
  return slots;
}

it.each([
  ['0 7 * * *', '2026-03-27T12:00Z', ['03-28T06:00', '03-29T05:00', '03-30T05:00']],
  ['30 2 * * *', '2026-03-27T12:00Z', ['03-28T01:30', '03-29T01:00', '03-30T00:30']],
  ['30 2 * * *', '2026-10-23T12:00Z', ['10-24T00:30', '10-25T00:30', '10-26T01:30']],
])('runs "%s" once a day when the clocks change after %s', (schedule, from, slots) => {
  expect(slotsOver(berlin(schedule), from, 72)).toEqual(slots);
});

it('never names a past slot within the repeated hour', () => {
  const time = Date.parse('2026-10-25T01:10Z');
  expect(slotAfter(berlin('*/15 * * * *'), time)).toBeGreaterThan(time);
});

it('takes a slot once among replicas, and makes up for missed ones with one sweep', async () => {
  const { store } = await temporaryStore();
  const starts = [];
  const admit = async (_tx, [alert]) => starts.push(alert.startsAt);
  const at = (time) => store.transact((tx) => takeSlots(tx, { schedule: '0 7 * * *' }, admit, Date.parse(time)));
  expect(await at('2026-01-01T09:00Z')).toBe(Date.parse('2026-01-02T07:00Z'));
  await Promise.all([at('2026-01-02T07:00:01Z'), at('2026-01-02T07:00:00Z'), at('2026-01-02T06:59:58Z')]);
  await at('2026-01-02T12:00Z');
  expect(starts).toEqual(['2026-01-02T07:00:00.000Z']);
  await at('2026-01-06T12:00Z');
  expect(await at('2026-01-06T12:01Z')).toBe(Date.parse('2026-01-07T07:00Z'));
  expect(starts).toHaveLength(2);
});
