import { expect, it } from 'vitest';
import { bearer, testServer } from './testing/server.ts';

const users = [
  { name: 'ops', token: () => 'ops', can: ['read', 'curate'] },
  { name: 'viewer', token: () => 'viewer', can: ['read'] },
];

it('lets a curator, and nobody else, change memory', async () => {
  const { url, get } = await testServer({ access: { apiToken: () => 'api', users } });
  async function send(route, body, token = 'ops', method = 'POST') {
    const response = await fetch(`${url}/api/v1/memory/${route}`, { method, headers: bearer(token), body });
    return { status: response.status, ...(await response.json()) };
  }
  const csv = 'title;Root Cause\nSlow;An index was dropped\nBlip;TBD\n';
  expect(await send('import', csv, 'api')).toMatchObject({ status: 403 });
  expect(await send('import', csv, 'viewer')).toMatchObject({ status: 403 });
  expect(await send('import', csv)).toMatchObject({ status: 200, imported: 1, skipped: [{ line: 3 }] });
  expect(await send('import', 'x'.repeat(5 * 2 ** 20))).toMatchObject({ error: expect.stringContaining('in parts') });
  expect(await send('notes', '{"text":"Slow to start"}')).toMatchObject({ status: 201, by: 'ops' });
  expect(await send('notes', JSON.stringify({ text: 'x'.repeat(501) }))).toMatchObject({ status: 400 });

  const first = await get('/api/v1/memory?limit=1&search=slow', 'viewer');
  const second = await get(`/api/v1/memory?limit=1&search=slow&cursor=${first.next}`);
  expect([first.items[0].origin, second.items[0].origin, second.next]).toEqual(['note', 'import', null]);
  const { id } = second.items[0];
  expect(await send(`${id}/confirm`)).toMatchObject({ standing: 'confirmed' });
  expect(await send(`${id}/correct`, '{"wrong":true}')).toMatchObject({ standing: 'wrong' });
  expect(await send(`${id}/correct`, '{"text":"The disk was full"}')).toMatchObject({ standing: 'corrected' });
  expect(await send(id, undefined, 'ops', 'DELETE')).toMatchObject({ status: 200, text: 'The disk was full' });
  expect(await get(`/api/v1/memory/${id}`)).toMatchObject({ status: 404 });
});
