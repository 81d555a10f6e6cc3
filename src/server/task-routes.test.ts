import { expect, it } from 'vitest';
import { bench } from '../fleet/board/testing/bench.ts';
import { bearer, testServer } from './testing/server.ts';

it('takes, shows, resumes and cancels a card, and says what is wrong with a request', async () => {
  const { store, desk, claim, settle } = await bench();
  const access = { apiToken: () => 'api', users: [{ name: 'guest', token: () => 'guest', can: ['read'] }] };
  const { url, get, metrics } = await testServer({ store, tasks: desk, access });
  async function send(route, body, token = 'api') {
    const headers = { ...bearer(token), 'content-type': 'application/json' };
    const response = await fetch(`${url}/api/v1/tasks${route}`, {
      method: 'POST',
      headers,
      body: JSON.stringify(body),
    });
    return { status: response.status, ...(await response.json()) };
  }

  expect((await send('', { request: 'Why?' }, 'guest')).status).toBe(403);
  expect(await send('', { request: ' ' })).toEqual({
    status: 400,
    error: 'request must be text of 1 to 2000 characters.',
  });
  expect((await send('', { request: 'Why?', chat: { channel: 'x' } })).error).toContain('no other keys');
  expect((await send('', undefined)).error).toContain('Send a JSON object with request');
  const { id, ...accepted } = await send('', { request: 'Why?' });
  expect(accepted).toMatchObject({ status: 202, state: 'queued', requestedBy: null, children: [] });
  expect((await send(`/${id}/reply`, { text: 'Go on.' })).status).toBe(409);

  await settle((await claim())[0], { outcome: 'blocked', needs: { text: 'A key.' } });
  expect(await get('/api/v1/tasks?state=blocked', 'guest')).toMatchObject({ items: [{ id }], next: null });
  expect(await metrics()).toEqual(expect.arrayContaining(['lookout_tasks_open 1', 'lookout_tasks_blocked 1']));
  expect((await send(`/${id}/approval`, { call: 'c', approve: true })).status).toBe(403);
  expect(await send(`/${id}/reply`, { text: 'Go on.' })).toMatchObject({
    state: 'queued',
    replies: [{ text: 'Go on.' }],
  });
  expect(await send(`/${id}/cancel`, undefined)).toMatchObject({ status: 200, state: 'cancelled' });
  expect((await get(`/api/v1/tasks/${id}`, 'guest')).result).toEqual({ summary: 'Cancelled.' });
  expect(await get('/api/v1/tasks/nothing')).toEqual({ status: 404, error: 'There is no such task.' });
});
