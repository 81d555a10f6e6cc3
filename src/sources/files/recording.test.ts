import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { absent, present, unknown } from '../../domain/reads.ts';
import { openFiles } from './open.ts';
import { replay, writeRecording } from './recording.ts';
import { ask, fileOf, folderOf, getQuery, listQuery, logsQuery, pod } from './testing/files.ts';

const api = { labels: { matchLabels: { app: 'api' } } };
const object = (kind, name, metadata) => ({ ...pod(name, metadata), kind });
const later = { query: { type: 'promql', expr: 'up' }, read: present({ series: [] }) };
const recording = {
  format: 'lookout-recording',
  version: 1,
  at: '2026-01-01T10:00:00.000Z',
  cluster: 'prod',
  request: { targets: [{ type: 'namespace', namespace: 'shop' }], alerts: [] },
  reads: [
    { query: listQuery('Pod', 'shop'), read: present([pod('a', { labels: { app: 'api' } }), pod('b')]) },
    { query: getQuery('Pod', 'shop', 'b'), read: unknown('failed', 'It timed out.') },
    { query: listQuery('Service', ''), read: present([object('Service', 's')]) },
    {
      query: listQuery('ConfigMap', 'shop', api),
      read: present([object('ConfigMap', 'c', { labels: { app: 'api' } })]),
    },
    { query: listQuery('Node', ''), read: unknown('forbidden', 'Not allowed.') },
    { query: listQuery('Lease', ''), read: absent },
    { query: logsQuery('app'), read: present({ lines: [{ text: 'boom' }] }) },
    later,
    { query: { type: 'promql', expr: 'down' }, read: absent },
  ],
};

test.each([
  [listQuery('Pod', 'shop', api), ['a']],
  [listQuery('Pod', ''), ['a', 'b']],
  [getQuery('Pod', 'shop', 'a'), 'a'],
  [getQuery('Pod', 'shop', 'b'), 'failed'],
  [getQuery('Pod', 'shop', 'z'), 'absent'],
  [getQuery('Pod', 'other', 'z'), 'left-out'],
  [listQuery('Service', 'other'), []],
  [getQuery('ConfigMap', 'shop', 'c'), 'c'],
  [getQuery('ConfigMap', 'shop', 'z'), 'left-out'],
  [listQuery('ConfigMap', 'shop'), 'left-out'],
  [listQuery('ConfigMap', 'shop', { ...api, fields: { 'metadata.name': 'z' } }), []],
  [listQuery('Node', ''), 'forbidden'],
  [listQuery('Lease', 'shop'), 'absent'],
  [logsQuery('app'), ['boom']],
  [logsQuery('app', true), 'left-out'],
])('replays %j as %j', async (query, answer) => {
  expect(await ask(replay(recording), query)).toEqual(answer);
});

test('writes a private file that does not depend on the order of reads, and opens it again', async () => {
  const folder = folderOf({ 'r.json': 'older' });
  const [plain, zipped] = [join(folder, 'r.json'), join(folder, 'r.json.gz')];
  await writeRecording(plain, recording);
  await writeRecording(zipped, { ...recording, reads: recording.reads.toReversed() });
  expect(gunzipSync(readFileSync(zipped)).toString()).toBe(readFileSync(plain, 'utf8'));
  expect(JSON.parse(readFileSync(plain, 'utf8')).reads).toContainEqual(later);
  expect(statSync(plain).mode & 0o777).toBe(0o600);
  expect(readdirSync(folder)).toEqual(['r.json', 'r.json.gz']);

  const { cluster, request } = await openFiles([zipped]);
  expect([cluster.name, cluster.now(), request]).toEqual(['prod', Date.parse(recording.at), recording.request]);
  expect(await ask(cluster, listQuery('Pod', 'shop'))).toEqual(['a', 'b']);
  await expect(openFiles([plain, fileOf(JSON.stringify(pod('a')))])).rejects.toThrow('cannot be combined');
});

test('says why it cannot write', async () => {
  await expect(writeRecording(join(folderOf(), 'no/r.json'), recording)).rejects.toThrow('its folder does not exist');
  await expect(writeRecording(folderOf(), recording)).rejects.toThrow('it is not a regular file');
});

test.each([
  [{ version: 2, reads: 'new' }, 'is a version 2 recording, and this Lookout reads up to version 1. Upgrade Lookout.'],
  [{ at: 'soon' }, 'at is missing or malformed'],
  [{ request: {} }, 'request.targets is missing or malformed'],
  [{ skipped: 'all' }, 'skipped is missing or malformed'],
  [{ reads: [later, { query: listQuery('Pod', ''), read: present(null) }] }, 'reads[1] is missing or malformed'],
])('refuses a recording with %j', async (change, why) => {
  await expect(openFiles([fileOf(JSON.stringify({ ...recording, ...change }))])).rejects.toThrow(why);
});
