import { expect, it, onTestFinished } from 'vitest';
import { signal, testWorld } from '../incidents/proposals/testing/world.ts';
import { testServer } from '../server/testing/server.ts';
import { openApiClient } from './api-client.ts';
import { askServer } from './propose-server.ts';

it('lists proposals, and approves only a diff that a named user saw or named', async () => {
  const { desk, store } = await testWorld();
  onTestFinished(() => store.close());
  const { id } = (await desk.request({ cluster: 'prod', request: 'More', by: 'ada' }, signal)).proposal;
  const access = { apiToken: () => 'api', users: [{ name: 'ops', token: () => 'named', can: ['read', 'approve'] }] };
  const { url } = await testServer({ access, proposals: desk });
  async function run(flags, confirm = undefined, LOOKOUT_TOKEN = 'named\n') {
    const api = await openApiClient({ server: url }, { LOOKOUT_TOKEN });
    return askServer(api, { format: 'text', ...flags }, confirm).finally(api.close);
  }

  expect(await run({ list: true })).toMatch(
    new RegExp(`^ID +STATE.*\n${id}  awaiting-approval  2 +gitops +Raise it\n$`),
  );
  await expect(run({ list: true }, undefined, '')).rejects.toThrow('LOOKOUT_TOKEN is not set');
  await expect(run({ approve: id })).rejects.toThrow('needs --digest');
  await expect(run({ approve: id, digest: 'b' })).rejects.toThrow('another diff');
  await expect(run({ approve: id, digest: 'a' }, undefined, 'api')).rejects.toThrow('Check LOOKOUT_TOKEN');
  expect(await run({ approve: id }, async () => false)).toBeUndefined();
  expect(await run({ approve: id }, async (shown) => shown.includes('Digest a'))).toBe('Raise it: Approved by ops.\n');
  await expect(run({ deny: id })).rejects.toThrow('already approved by ops');
});

it('refuses an address that is not plain http or https', async () => {
  for (const server of ['', 'lookout:8080', 'https://ops:word@lookout.example']) {
    await expect(openApiClient({ server }, {})).rejects.toThrow('--server must be');
  }
});
