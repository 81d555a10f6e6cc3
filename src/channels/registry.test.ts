import { expect, it } from 'vitest';
import { nameChannels } from './registry.ts';

const entries = {
  'slack:C1': { type: 'slack', channel: 'C1', match: { labels: { team: 'shop' } } },
  'slack:C2': { type: 'slack', channel: 'C2' },
  'matrix:!a:example.org': { type: 'matrix', room: '!a:example.org' },
  'teams:team=pay': { type: 'teams', url: 'https://a.example', match: { labels: { team: 'pay' } } },
  'teams:cluster=prod,team=shop': { type: 'teams', match: { labels: { team: 'shop' }, clusters: ['prod'] } },
  'teams-1': { type: 'teams', match: { minSeverity: 'critical' } },
};

it('keeps each name with its room or team when entries are reordered or removed', () => {
  const all = Object.values(entries);
  expect(Object.fromEntries(nameChannels(all))).toEqual(entries);
  expect(Object.fromEntries(nameChannels(all.toReversed()))).toEqual(entries);
  expect([...nameChannels(all.slice(1)).keys()]).toEqual(Object.keys(entries).slice(1));
});

it('numbers entries that nothing else tells apart', () => {
  const alike = [{ type: 'webhook' }, entries['slack:C1'], { type: 'webhook' }, entries['slack:C1']];
  expect([...nameChannels(alike).keys()]).toEqual(['webhook-1', 'slack:C1', 'webhook-2', 'slack:C1#2']);
});
