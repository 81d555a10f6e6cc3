import { expect, it } from 'vitest';
import { observedService } from '../../sources/observed-http.ts';
import { matrixApi } from './api.ts';
import { whoAmI } from './membership.ts';
import { isLongPoll, sync } from './sync.ts';

it('tells a wait for news from any other observed call', async () => {
  const body = JSON.stringify({ next_batch: 's2', user_id: '@lookout:example.org' });
  const polls = [];
  const service = { request: async () => ({ answered: true, status: 200, body }) };
  const api = matrixApi(observedService(service, 'notifications', ({ path }) => polls.push(isLongPoll(path))));
  await sync({ api, room: '!a:example.org', me: await whoAmI(api) }, 's1', 5000);
  expect(polls).toEqual([false, true]);
});
