import { describe, expect, it } from 'vitest';
import { checkMeaning } from '../../cli/meaning.ts';
import { startReceiver } from '../../sources/testing/receiver.ts';
import { temporaryStore } from '../../store/testing/temporary.ts';
import { meaningRig, vectorsContract } from '../../store/testing/vectors-contract.ts';
import { keepEmbedded } from './meaning-upkeep.ts';

const newStore = async () => (await temporaryStore()).store;
const start = async (place) => meaningRig(await newStore(), place);

vectorsContract(newStore, 'SQLite');
vectorsContract(newStore, 'Qdrant');

describe('the embeddings service', () => {
  it('is sent no secret, and no note that is only proposed', async () => {
    const { put, sync, near, service } = await start();
    const password = ['hunter', '2', 'Xq9z'].join('');
    await put('a', `postgres://app:${password}@db refused ACME-4711`);
    await put('b', 'a guess', { standing: 'proposed' });
    await sync();
    await near('who is ACME-4711');
    expect(service.embedded.slice(0, 2).map((text) => text.replace(/\[redacted-\d+\]/g, '*'))).toEqual([
      'postgres://app:*@db refused *',
      'who is *',
    ]);
  });

  it('is sent less when it refuses, and one text that it never takes holds up no other', async () => {
    const { put, sync, ids, service } = await start();
    Object.assign(service.state, { batch: 2, longest: 300, refused: 'poison' });
    const all = await Promise.all(['one', 'poison', 'long '.repeat(300), 'four'].map((text, n) => put(`f${n}`, text)));
    await sync();
    expect((await ids('long', 10)).sort()).toEqual([all[0], all[2], all[3]].sort());
  });

  it('may put all texts close together, and unrelated ones still score low', async () => {
    const { put, sync, near, service } = await start();
    service.state.suffix = ' same'.repeat(8);
    await put('a', 'the volume of kafka is full since retention was turned off');
    await sync();
    expect((await near('one node has a clock that runs four minutes late'))[0].similarity).toBeLessThan(0.4);
    expect((await near('the volume of kafka is full since retention was changed'))[0].similarity).toBeGreaterThan(0.7);
  });

  it('skips nothing while it refuses everything', async () => {
    const { put, sync, ids, service } = await start();
    await sync();
    const id = await put('a', 'disk full');
    service.state.status = 400;
    await expect(sync()).rejects.toThrow('answered 400');
    service.state.status = 200;
    await sync();
    expect(await ids('disk')).toEqual([id]);
  });
});

describe('a Qdrant collection', () => {
  const methods = ({ requests }) => [...new Set(requests.map(({ method, url }) => `${method} ${url}`))];

  it("is only read when it is not Lookout's", async () => {
    const { put, sync, near, qdrant, memory } = await start('Qdrant');
    qdrant.collections.set('own', { vectors: { size: 128, distance: 'Cosine' }, points: new Map() });
    await put('a', 'disk full');
    await expect(sync()).rejects.toThrow('own was not made by Lookout');
    await expect(near('disk')).rejects.toThrow('own was not made by Lookout');
    expect(await checkMeaning({ memory })[1]).toMatchObject({
      status: 'failed',
      fix: 'Set memory.qdrant.collection to an unused name.',
    });
    expect(methods(qdrant)).toEqual(['GET /collections/own']);
  });

  it('is not replaced by a Lookout with another database and model', async () => {
    const { put, sync, open, qdrant } = await start('Qdrant');
    await put('a', 'disk full');
    await sync();
    await expect((await open('large', await newStore())).sync()).rejects.toThrow('another database and model');
    expect(qdrant.collections.get('own').points.size).toBe(1);
  });

  it('is made once by replicas that start together, and filled again if it is lost', async () => {
    const { put, sync, open, qdrant } = await start('Qdrant');
    await put('a', 'disk full');
    await Promise.all([sync(), (await open()).sync()]);
    qdrant.collections.clear();
    await put('b', 'slow dns');
    await expect(sync()).rejects.toThrow('Qdrant answered 404');
    await sync();
    expect(qdrant.collections.get('own').points.size).toBe(2);
  });

  it('catches up after an outage, which is told once', async () => {
    const { put, forget, sync, ids, qdrant } = await start('Qdrant');
    const old = await put('a', 'disk full');
    await sync();
    qdrant.state.down = true;
    await forget(old);
    const id = await put('b', 'slow dns');
    const told = [];
    let attempts = 0;
    function flaky() {
      qdrant.state.down = ++attempts < 4;
      return sync();
    }
    await new Promise((resolve) => {
      const upkeep = keepEmbedded(
        { sync: flaky },
        (reason) => told.push(reason) && !reason && resolve(upkeep.stop()),
        1,
      );
    });
    expect(told).toEqual([expect.stringContaining('Qdrant answered 503'), undefined]);
    expect(await ids('disk', 10)).toEqual([id]);
  });
});

it('doctor tries both services, changes nothing, and knows another server when it meets one', async () => {
  const { memory, qdrant } = await start('Qdrant');
  const details = async () => (await Promise.all(checkMeaning({ memory }))).map((c) => `${c.status} ${c.detail}`);
  expect(await details()).toEqual([
    expect.stringMatching(/^ok .* 128 dimensions/),
    expect.stringMatching(/^ok .* will make own/),
  ]);
  expect(qdrant.collections.size).toBe(0);
  const { url } = await startReceiver((response) => response.end('<html>'));
  memory.embeddings.url = url;
  memory.qdrant.url = url;
  expect(await details()).toEqual([
    expect.stringMatching(/^failed .* a vector for each/),
    expect.stringMatching(/^failed .* not Qdrant's API/),
  ]);
});
