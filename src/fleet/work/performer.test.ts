import { expect, onTestFinished, test, vi } from 'vitest';
import { unknown } from '../../domain/reads.ts';
import { ended } from '../../incidents/runs/withdraw.ts';
import { clusterWith, workload } from '../../incidents/testing/inventory.ts';
import { openStore } from '../../store/store.ts';
import { namedFindings } from './named-findings.ts';
import { createPerformer } from './performer.ts';

const eu = clusterWith('eu', workload('web', 'nginx:1.25.3'));
const us = clusterWith('us', workload('web', 'nginx:1.27.0'));
const card = (request, rest = {}) => ({
  ...{ id: '0123456789abcdef01234567', parent: null, kind: 'question', request, clusters: ['eu'], namespace: null },
  ...{ requestedBy: 'ops', replies: [], steps: [{}, {}], ...rest },
});

function perform(task, { step = 1, children = [], signal = new AbortController().signal, ...options } = {}) {
  const performer = createPerformer({
    clusters: [eu, us],
    redact: [],
    deadlines: { investigation: 60_000 },
    ...options,
  });
  return performer({ task, step, children }, signal);
}

test.each([
  ['failed', 'Cannot reach the cluster at x.', { outcome: 'retry', reason: 'Cannot reach the cluster at x.' }],
  ['failed', 'Cannot log in to the cluster at x.', { needs: { text: expect.stringContaining('valid credentials') } }],
  ['forbidden', undefined, { outcome: 'blocked', needs: { text: expect.stringContaining('read-only role') } }],
])('a cluster whose reads are %s (%s)', async (obstacle, message, expected) => {
  const cluster = { ...eu, list: async () => unknown(obstacle, 'No.'), outage: () => message && { message } };
  expect(await perform(card('ok?'), { step: 0, clusters: [cluster] })).toMatchObject(expected);
});

test("a parent has each cluster's answer with its evidence, and names the one that gave none", async () => {
  const children = [];
  for (const name of ['eu', 'us']) {
    const child = card('which clusters run nginx 1.25?', { clusters: [name], state: 'done' });
    children.push({ ...child, result: (await perform(child)).result });
  }
  children.push(card('', { clusters: ['asia'], state: 'cancelled', result: { summary: 'Cancelled.' } }));
  const { summary, report } = (await perform(card(''), { children })).result;
  expect(summary).toBe(
    'In eu: Runs nginx:1.25.3 in Deployment shop/web. In us: Nothing runs nginx 1.25. It has nginx:1.27.0 in Deployment shop/web. No answer from asia.',
  );
  expect(report.evidence).toHaveLength(2);
  expect(report.gaps).toEqual([{ source: 'kubernetes', reason: 'No answer from asia: Cancelled.' }]);
});

test('a step that is repeated finds its run, and only a failed run is followed by another', async () => {
  const store = await openStore('sqlite::memory:');
  onTestFinished(() => store.close());
  const runs = async () => (await store.runs.list({ limit: 10 })).items;
  function crash() {
    const stop = new AbortController();
    const work = perform(card('why?'), { store, hasModel: true, onQueued: () => stop.abort(), signal: stop.signal });
    return expect(work).rejects.toThrow(/abort/);
  }
  await crash();
  await crash();
  const [first, second] = await runs();
  expect([first.question, second]).toEqual(['why?', undefined]);

  await store.transact((tx) => tx.runs.save(ended(first, 'failed', 'Lost.'), 1));
  await crash();
  const [next] = await store.runs.unfinished();
  const report = { status: 'healthy', summary: 'Fine.' };
  await store.transact((tx) => tx.runs.save(ended(next, 'answered'), 2, { report }));
  expect((await perform(card('why?'), { store, hasModel: true })).result.summary).toBe('Fine.');
  expect(await runs()).toHaveLength(2);
});

test('a change says what to configure, and a question proposes nothing', async () => {
  const change = card('open a PR to set web to 3 replicas', { kind: 'change' });
  expect((await perform(change, { step: 0 })).needs.text).toContain('repositories[].writable');
  const request = vi.fn(async () => ({ refused: 'A requested change needs a model.' }));
  await perform(card('fix web'), { proposals: { request } });
  expect(request).not.toHaveBeenCalled();
  expect((await perform(change, { proposals: { request } })).needs.text).toContain('needs a model');
  request.mockResolvedValue({ proposal: { id: 'p1', state: 'awaiting-approval', patch: { title: 'Scale web' } } });
  expect((await perform(change, { proposals: { request } })).result).toEqual({
    summary: 'Scale web (proposal p1, needs approval).',
    proposals: ['p1'],
  });
});

test.each([
  ['open a PR to fix api', ['api']],
  ['open a PR to fix privileged containers', ['agent']],
  ['open a PR to fix everything', ['api', 'agent']],
  ["open a PR to fix the typo in api's host", []],
  ['open a PR to fix the README', []],
])('"%s" is about the findings on %j', (request, names) => {
  const findings = Object.entries({ api: 'oom-killed', agent: 'privileged-container' }).map(([name, cause]) => ({
    ...{ fingerprint: 'f0', cause, title: '', severity: 'warning', object: { name, namespace: 'shop' }, affected: [] },
  }));
  expect(namedFindings(request, findings).map(({ object }) => object.name)).toEqual(names);
});
