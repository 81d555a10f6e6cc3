import Fastify from 'fastify';
import { expect, it } from 'vitest';
import { testWorld } from '../incidents/proposals/testing/world.ts';
import { proposalRoutes } from './proposal-routes.ts';

it('lets anyone who may ask request a change, and only a named approver decide on its exact diff, once', async () => {
  const { store, desk, options } = await testWorld();
  const access = { apiToken: () => 'shared', users: [{ name: 'ops', token: () => 'named', can: ['approve'] }] };
  const app = Fastify().setSerializerCompiler(() => JSON.stringify);
  app.register(proposalRoutes, { access, store, clusters: options.clusters, proposals: desk });
  const post = (path, token, payload) =>
    app.inject({
      method: 'POST',
      url: `/api/v1/proposals${path}`,
      headers: { authorization: `Bearer ${token}` },
      payload,
    });

  for (const order of [{}, { request: 'More memory' }, { request: 'x', incident: 'a'.repeat(24) }]) {
    expect((await post('', 'shared', order)).statusCode).toBe(400);
  }
  const { id, state } = (await post('', 'shared', { request: 'More memory', cluster: 'prod' })).json();
  expect(state).toBe('awaiting-approval');
  const statuses = [];
  for (const [token, digest] of [
    ['shared', 'a'],
    ['named', 'b'],
    ['named', 'a'],
    ['named', 'a'],
  ]) {
    statuses.push((await post(`/${id}/approval`, token, { approve: true, digest })).statusCode);
  }
  expect(statuses).toEqual([403, 409, 200, 409]);
  expect(await desk.get(id)).toMatchObject({ state: 'publishing', approval: { by: 'ops', approved: true } });
});
