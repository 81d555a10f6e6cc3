import { Command } from 'commander';
import { expect, it, onTestFinished, vi } from 'vitest';
import { fakeApi, scratch } from '../sources/kubernetes/testing/harness.ts';
import { startFakeOpenAi } from '../sources/models/testing/fake-openai.ts';
import { runAsk } from './ask.ts';
import { defaultConfig } from './config/defaults.ts';
import { fleetFlags, sourceFlags } from './flags.ts';
import { runInvestigate } from './investigate.ts';
import { runSweep } from './sweep.ts';
import { chooseFleet, openClusters } from './wiring.ts';

const shop = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } };
const claim = {
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  metadata: { name: 'data', namespace: 'shop', creationTimestamp: '2020-01-01T00:00:00Z' },
  spec: { storageClassName: 'gone' },
  status: { phase: 'Pending' },
};

/** eu and us have the same fault, `bare` has nothing, `locked` refuses the login, and `stale` has no server. */
async function fleet() {
  const write = scratch();
  const apis = {
    eu: await fakeApi({ objects: [shop, claim] }),
    us: await fakeApi({ objects: [shop, claim] }),
    bare: await fakeApi(),
    locked: await fakeApi({ token: 'other' }),
  };
  const kubeconfig = write('kubeconfig', {
    clusters: Object.entries(apis).map(([name, { url }]) => ({ name, cluster: { server: url } })),
    contexts: [...Object.keys(apis), 'stale'].map((name) => ({ name, context: { cluster: name } })),
  });
  vi.stubEnv('XDG_STATE_HOME', write.folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  async function run(command, flags, ...words) {
    let printed = '';
    const out = vi.spyOn(process.stdout, 'write').mockImplementation((text, done) => {
      printed += text;
      done();
    });
    const err = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
    const listeners = process.listeners('SIGINT');
    try {
      await command(...(command === runSweep ? [] : [words]), { kubeconfig, format: 'json', ...flags });
    } finally {
      out.mockRestore();
      err.mockRestore();
      for (const each of process.listeners('SIGINT')) if (!listeners.includes(each)) process.off('SIGINT', each);
    }
    return JSON.parse(printed);
  }
  return { apis, write, kubeconfig, run };
}

it('takes a second --context only where a command reads several', () => {
  const parse = (options) =>
    options
      .reduce((command, option) => command.addOption(option), new Command())
      .parse(['--context', 'a', '--context', 'b'], { from: 'user' })
      .opts();
  expect(parse(fleetFlags())).toEqual({ context: ['a', 'b'] });
  expect(() => parse(sourceFlags())).toThrow('This command reads one cluster, and --context names "a" and "b".');
});

it('gives no two clusters one name', async () => {
  const { kubeconfig } = await fleet();
  const config = { ...defaultConfig('.'), clusters: [{ name: 'us', context: 'eu' }] };
  const chosen = await chooseFleet(config, { kubeconfig, context: ['eu', 'us', 'bare', 'bare'] });
  expect(chosen.map(({ name, context }) => [name, context])).toEqual([
    ['us', 'eu'],
    ['bare', 'bare'],
  ]);
});

it('investigates an object where it exists, and names the clusters that gave nothing', async () => {
  const { run } = await fleet();
  const report = await run(runInvestigate, { allContexts: true, namespace: 'shop' }, 'pvc/data');
  expect(report.findings.map(({ clusters }) => clusters)).toEqual([['eu', 'us']]);
  expect(report.summary).toContain('What was asked about is not in bare. No answer from locked and stale.');
  expect(report.gaps.map(({ reason }) => reason)).toEqual([
    expect.stringMatching(/^No answer from locked: Cannot log in/),
    expect.stringMatching(/^No answer from stale: .* is not defined/),
  ]);
});

it.each([
  [{ context: ['eu', 'baer'] }, 'input', 'Did you mean "bare"?'],
  [{ context: ['eu', 'us'], record: 'r.json' }, 'input', '--record saves one cluster'],
  [{ context: ['eu', 'us'], prometheus: 'http://prometheus.test' }, 'input', '--prometheus names'],
  [{ context: ['eu', 'us'], namespace: 'nowhere' }, 'input', 'Lookout looked in eu and us.'],
  [{ context: ['locked', 'stale'] }, 'unreachable', 'No cluster answered. locked: Cannot log in'],
])('refuses %j', async (flags, kind, words) => {
  const { run } = await fleet();
  await expect(run(runInvestigate, flags)).rejects.toMatchObject({ kind, message: expect.stringContaining(words) });
});

it('reads only the cluster that an alert names, and never guesses', async () => {
  const { run, write, apis } = await fleet();
  const flags = (cluster) => ({
    allContexts: true,
    alert: write('alert.json', {
      alerts: [{ status: 'firing', labels: { alertname: 'A', namespace: 'shop', cluster } }],
    }),
  });
  const report = await run(runInvestigate, flags('us'));
  expect([report.clusters, report.findings[0].object.cluster, apis.eu.requests]).toEqual([undefined, 'us', []]);
  await expect(run(runInvestigate, flags('mars'))).rejects.toThrow('cluster="mars"');
});

it('resolves nothing in a cluster that is down', async () => {
  const { run, apis } = await fleet();
  const tally = async () =>
    (await run(runSweep, { context: ['eu', 'us', 'bare'], namespace: 'shop' })).summary.split('.')[0];
  expect(await tally()).toBe('2 new, 0 still open, 0 resolved');
  Object.assign(apis.us, { token: 'other', objects: [shop] });
  expect(await tally()).toBe('0 new, 1 still open, 0 resolved');
  apis.us.token = undefined;
  expect(await tally()).toBe('0 new, 1 still open, 1 resolved');
});

it('asks only the clusters that a question names', async () => {
  const { run, apis } = await fleet();
  const report = await run(runAsk, { allContexts: true }, 'what is wrong with pvc/data in eu and us?');
  expect([report.status, report.findings[0].clusters, apis.bare.requests]).toEqual(['concluded', ['eu', 'us'], []]);
});

it('costs a server only the cluster whose context is misspelt', async () => {
  const { kubeconfig } = await fleet();
  const clusters = ['eu', 'baer'].map((name) => ({ name, context: name, kubeconfig }));
  const open = (some) => openClusters({ ...defaultConfig('.'), clusters: some }, {});
  const [eu, baer] = await open(clusters);
  eu.close();
  expect(eu.outage()).toBeUndefined();
  expect(await baer.kinds()).toMatchObject({ reason: expect.stringMatching(/"baer".* Did you mean "bare"\?/) });
  await expect(open(clusters.slice(1))).rejects.toThrow('Did you mean "bare"?');
});

it('asks the model once for each cluster that answers', async () => {
  const { run, write } = await fleet();
  const reply = { text: { claims: [{ text: 'The claim data is Pending.', evidence: ['e1'] }] } };
  const fake = await startFakeOpenAi([reply, reply]);
  onTestFinished(() => fake.close());
  const model = { provider: 'openai-compatible', url: fake.url, name: 'm', budget: { concurrency: 1 } };
  const flags = { context: ['eu', 'us', 'locked'], config: write('lookout.yaml', { model }) };
  const report = await run(runAsk, flags, 'what is wrong in shop?');
  expect(report.model.claims.map(({ text }) => text)).toEqual([
    'In eu: The claim data is Pending.',
    'In us: The claim data is Pending.',
  ]);
  expect([report.status, report.cost.modelCalls]).toEqual(['degraded', 2]);
  expect(report.summary).toContain('No answer from locked.');
});
