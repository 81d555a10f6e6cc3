import { expect, test } from 'vitest';
import { render } from '../src/channels/render/render.ts';
import { app, deployment, event, NOW, object } from '../src/diagnose/testing/cluster.ts';
import { present } from '../src/domain/reads.ts';
import { builtInEngine } from '../src/engines/built-in.ts';
import { Gate } from '../src/evidence/gate.ts';
import { changesOf } from '../src/incidents/changes.ts';
import { ask } from '../src/incidents/question.ts';
import { sourceOf } from '../src/sources/files/objects.ts';
import { openFiles } from '../src/sources/files/open.ts';

const recorded = async (name) => new Gate(await openFiles([`scenarios/${name}/recording.json.gz`]));
const crashed = () => recorded('crash-fatal-among-noise');

function shop(...more) {
  const spec = app({ env: ['POOL_SIZE', 'A', 'B', 'C', 'D'].map((name) => ({ name, value: '2' })) });
  const objects = [object('Namespace', 'shop'), ...deployment('api', { spec, pods: [{}] }), ...more];
  const signals = ({ type }) =>
    type === 'promql' ? Promise.resolve(present([{ labels: {}, points: [[NOW / 1000, '2469888']] }])) : undefined;
  const cluster = sourceOf(objects, { name: 'test', logs: [], complete: true, now: NOW });
  return new Gate({ cluster: { ...cluster, signals, services: ['prometheus'] } });
}

/** The model makes the call, if there is one, and then each claim cites the last evidence that it was shown. */
async function answered(gate, question, { call, claims = [], cause, prose }) {
  const calls = call ? [{ id: 'c', name: call[0], arguments: JSON.stringify(call[1]) }] : [];
  async function model(request) {
    if (calls.length > 0) return { outcome: 'answered', text: '', calls: calls.splice(0), finish: 'tool-calls' };
    const evidence = JSON.stringify(request)
      .match(/\[e\d+\]/g)
      .slice(-1);
    const text = prose ?? JSON.stringify({ claims: claims.map((claim) => ({ text: claim, evidence })), cause });
    return { outcome: 'answered', text, calls: [], finish: 'stop' };
  }
  const limits = { steps: 4, toolCalls: 4, concurrency: 1, outputTokens: 1024, contextTokens: 32_768 };
  const engine = builtInEngine({ model, name: 'fake', budget: { ...limits, tokens: 1e5, tokensPerMinute: 1e6 } });
  const { report, trajectory } = await ask({ question }, gate, { engine, use: 'always', deadlineMs: 500_000 });
  return { report, trajectory, text: render(report, 'text') };
}

test('a name that nothing has leads the report, with a model or without', async () => {
  const question = 'why is deploy/indxer failing in search?';
  const alone = (await ask({ question }, await crashed(), undefined)).report;
  expect(alone.findings).toHaveLength(1);
  expect(render(alone, 'text')).toMatch(/^SUMMARY +There is no Deployment "indxer"/);
  const { report, text } = await answered(await crashed(), question, { claims: ['search/indexer restarts.'] });
  expect(text).toMatch(/^Question .*\nNot found There is no Deployment "indxer"/);
  expect(report.summary).toMatch(/^There is no Deployment "indxer".* A model answers/);
});

test('a real name does not carry a cause that rivals the proven one', async () => {
  const claims = ['The indexer pod ran out of memory.', 'search/indexer lost its network.', 'search/indexer restarts.'];
  const { report } = await answered(await crashed(), 'why is indexer failing?', { claims });
  expect(report.model.claims.map(({ verified }) => verified)).toEqual([false, false, true]);
});

test.each([
  ['sum(container_memory_working_set_bytes)', 'bytes', 0],
  ['sum(container_memory_working_set_bytes)', 'seconds', 1],
  ['sum(container_memory_working_set_bytes) / 1024', 'bytes', 1],
])('%s in %s drops %d claims', async (query, unit, dropped) => {
  const script = { call: ['promql', { query }], claims: [`It uses 2469888 ${unit}.`] };
  const { model } = (await answered(shop(), 'how big is api?', script)).report;
  expect(model).toMatchObject({ dropped, claims: dropped ? [] : [{ verified: true }] });
});

test('a long excerpt shows the lines that a claim rests on, and the claim is said once', async () => {
  const { text } = await answered(shop(), 'why is api slow?', {
    call: ['get', { kind: 'deploy', name: 'api' }],
    claims: ['shop/api sets POOL_SIZE=2.'],
    cause: { kind: 'Deployment', namespace: 'shop', name: 'api', title: 'Its pool is small', fix: '' },
  });
  expect(text).toMatch(/more lines …\n.*name: POOL_SIZE\n.*value: "2"\n.*more lines …/);
  expect(text).toContain('Its pool is small');
  expect(text.match(/sets POOL_SIZE/g)).toHaveLength(1);
});

test("a workload's events include its pods', and not its neighbour's", async () => {
  const events = ['api', 'api-gateway'].map((name) => event(`Pod/${name}-59b6bd5964-knznm`, 'BackOff', 'Back-off'));
  const script = { call: ['events', { name: 'api' }], claims: ['It backs off.'] };
  const { trajectory } = await answered(shop(...events), 'is api well?', script);
  expect(trajectory.evidence[0].excerpt).toMatch(/^\S+ Warning Pod shop\/api-59b6bd5964-knznm BackOff.*$/);
});

test('the brief shows a pod that is being deleted as terminating', async () => {
  const pod = { ...object('Pod', 'old'), status: { phase: 'Running' } };
  Object.assign(pod.metadata, { namespace: 'shop', deletionTimestamp: new Date(NOW).toISOString() });
  const { trajectory } = await answered(shop(pod), 'is api well?', { claims: ['It runs.'] });
  expect(trajectory.brief.text).toContain('Pod shop/old: Terminating');
});

test('the reader is not given the orders that were meant for the model', async () => {
  const { report } = await answered(shop(), 'is api well?', { prose: 'Probably DNS.' });
  expect(report.gaps.at(-1).reason).toBe(
    'The model gave no valid answer, even when asked again. That is not an answer.',
  );
});

test('an edit and the rollout that it began 30 s later are one change', async () => {
  const { changes } = await changesOf(await recorded('liveness-path-changed'), { namespace: 'shop' });
  expect(changes).toMatchObject([{ via: 'rollout', revision: '2' }]);
});
