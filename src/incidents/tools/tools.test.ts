import fc from 'fast-check';
import { expect, test } from 'vitest';
import { app, crashing, deployment, event, log, NOW, object } from '../../diagnose/testing/cluster.ts';
import { present } from '../../domain/reads.ts';
import { estimateTokens } from '../../engines/tokens.ts';
import { Gate } from '../../evidence/gate.ts';
import { sourceOf } from '../../sources/files/objects.ts';
import { replay } from '../../sources/files/recording.ts';
import { changesOf } from '../changes.ts';
import { lineDiff } from './line-diff.ts';
import { toolsFor } from './registry.ts';

const secret = ['Zq7', 'xW9k', 'P2mv', 'T5'].join('');
const request = { targets: [{ type: 'namespace', namespace: 'shop' }], alerts: [] };
const lines = [`retrying with ${secret}`, 'listening on :80', `password=${secret}`, 'ERROR db timeout'];
const objects = [
  object('Namespace', 'shop'),
  ...deployment(
    'api',
    { spec: app(), age: 9000 },
    { spec: app({ image: 'shop/app:2' }), pods: [{ app: crashing(1) }] },
  ),
  event('Pod/api-r2-0', 'BackOff', 'Back-off restarting'),
];
const commits = [{ id: 'a'.repeat(40), at: '2026-03-01T11:00:00Z', author: 'deployer', subject: 'Tune' }];
const answers = {
  promql: [{ labels: { __name__: 'up', job: 'api' }, points: [[NOW / 1000, '0']] }],
  logql: { lines: lines.map((text) => ({ text, stream: 'api/app' })) },
  'git-commit': { commits, files: [{ path: 'a.yaml', before: 'pool: 9\n', text: 'pool: 1\n' }] },
  'git-search': { commits, files: [{ path: 'a.yaml', text: `password: ${secret}\n` }] },
};

function bare() {
  return sourceOf(objects, { name: 'test', logs: [log('api-r2-0', lines)], complete: true, now: NOW });
}

function full(asked = []) {
  const signals = (query) => {
    asked.push(query);
    return query.type in answers ? Promise.resolve(present(answers[query.type])) : undefined;
  };
  const services = ['prometheus', 'loki', 'health-checks', 'git'];
  return new Gate({ cluster: { ...bare(), signals, services, repositories: ['platform'] }, record: true });
}

async function use(name, input, gate = full()) {
  const admission = toolsFor(gate, { request, outside: [] })
    .find(({ spec }) => spec.name === name)
    .admit(input);
  if (!admission.admitted) return `refused: ${admission.reason}`;
  const read = await admission.run(new AbortController().signal);
  return read.value?.map(({ excerpt }) => excerpt).join('\n') ?? `${read.state}: ${read.reason ?? ''}`;
}

test('offers only tools whose source is configured, in few tokens', () => {
  const specs = (gate) => toolsFor(gate, { request, outside: [] }).map(({ spec }) => spec);
  expect(specs(new Gate({ cluster: bare() })).map(({ name }) => name)).toEqual([
    'diagnose',
    'get',
    'events',
    'logs',
    'changes',
  ]);
  expect(specs(full())).toHaveLength(9);
  expect(estimateTokens(JSON.stringify(specs(full())))).toBeLessThan(900);
});

test.each([
  ['get', { kind: 'po', name: null }, 'shop/api-r2-0 | 0/1 | CrashLoopBackOff | 5 | node-1 | 10 min'],
  ['get', { kind: 'deploy', name: 'api', namespace: '*' }, 'image: shop/app:2'],
  ['get', { kind: 'pods', labels: 'app=other' }, 'There are none.'],
  ['get', { kind: 'pod', name: 'gone' }, 'absent'],
  ['get', { kind: 'deploymnt' }, 'Did you mean "Deployment"?'],
  ['get', { kind: 'Secrets.v1' }, 'refused: kind: Lookout never reads Secrets'],
  ['get', { kind: 'pod', namespce: 'a' }, 'refused: An argument is unknown. Did you mean "namespace"?'],
  ['get', {}, 'refused: kind: is required.'],
  ['events', { name: 'api-r2-0' }, 'Warning Pod shop/api-r2-0 BackOff (x9): Back-off restarting'],
  ['logs', { name: 'deploy/api' }, 'ERROR db timeout'],
  ['logs', { name: 'api', search: 'TIMEOUT' }, 'Matches: 1 of 4 lines\n2026-03-01T11:59:39Z ERROR db timeout'],
  ['logs', { name: 'api', search: '.*' }, 'Matches: 0 of 4 lines'],
  ['logs', { name: 'api', container: 'web' }, 'Its containers are app.'],
  ['changes', {}, 'containers[app].image: shop/app:1 -> shop/app:2'],
  ['changes', { kind: 'deploy', name: 'apj' }, 'Did you mean "api"?'],
  ['diagnose', { kind: 'deploy', name: 'api' }, 'Deployment shop/api: '],
  ['promql', { query: 'up{pod=~"api.*"}', minutes: '5' }, 'up{job="api"}: 0'],
  [
    'logql',
    { query: '{namespace="shop"} |~ "(?i)error|listening" != ":80"' },
    'Matches: 1 of 4 lines\napi/app:\nERROR db timeout',
  ],
  ['git', { action: 'diff' }, 'a.yaml changed\n-pool: 9\n+pool: 1'],
  ['git', { action: 'diff', commit: '--all' }, 'refused: commit: must be a commit id'],
])('%s %j', async (name, input, expected) => {
  expect(await use(name, input)).toContain(expected);
});

test.each([
  ['promql', 'label_replace(up, "a", "$1", "dsn", ".*:(.).*")'],
  ['promql', 'sum(label_join # note\n(up, "a", "", "b"))'],
  ['promql', 'absent(up{reason="the disk is full"})'],
  ['promql', '41 + 1'],
  ['promql', 'label_copy(up, "a", "b")'],
  ['promql', 'rate(up{dsn=~".*:Z.*"}[5m])'],
  ['promql', 'topk(scalar(up{dsn!~"Z.*"}), up)'],
  ['logql', '{app="a"} | line_format "{{ b64enc __line__ }}"'],
  ['logql', '{app="a"} | logfmt | label_format a=password'],
  ['logql', 'count_over_time({app="a"} |= "password=Z" [1h])'],
  ['logql', '{dsn=~"Z.*"}'],
])('%s never sends %s', async (name, query) => {
  const asked = [];
  expect(await use(name, { query }, full(asked))).toMatch(/^(refused|unknown): \S/);
  expect(asked).toEqual([]);
});

test.each([
  ['logs', (search) => ({ name: 'api', search })],
  ['logql', (text) => ({ query: `{app="api"} |= "${text}"` })],
  ['logql', (text) => ({ query: `{app="api"} != "${text}"` })],
  ['git', (text) => ({ action: 'search', text })],
])('%s answers a right guess at a secret as it does a wrong one, and echoes neither', async (name, input) => {
  expect(await use(name, input(secret.slice(0, 5)))).toBe(await use(name, input('Zq7xA')));
});

test('a recording answers what was read, any search of a log that it holds, and nothing else', async () => {
  const gate = full();
  const calls = [
    ['logs', { name: 'api', search: 'db' }],
    ['logql', { query: '{app="api"}' }],
    ['git', { action: 'diff' }],
  ];
  const run = (through) => Promise.all(calls.map(([name, input]) => use(name, input, through)));
  const live = await run(gate);
  const recording = JSON.stringify(gate.recording(request));
  expect(recording).not.toContain(secret);
  const again = new Gate({ cluster: replay(JSON.parse(recording)) });
  expect(await run(again)).toEqual(live);
  expect(await use('logs', { name: 'api', search: 'listening' }, again)).toContain('listening on :80');
  expect(await use('git', { action: 'log' }, again)).toMatch(/^unknown: The recording does not hold/);
  expect(await use('get', { kind: 'svc' }, again)).toMatch(/^unknown: The recording does not hold/);
});

test('a pod stands for its workload in changesOf', async () => {
  const { changes } = await changesOf(full(), { kind: 'pod', name: 'api-r2-0', namespace: 'shop' });
  expect(changes).toMatchObject([
    { revision: '2', summary: 'Rollout 2 of Deployment shop/api (2026-03-01T11:50:00Z)' },
  ]);
});

test('an outside tool that hangs or throws gives unknown, and a long result is capped', async () => {
  const long = async () => present([{ source: 'x', query: 'x', excerpt: 'word '.repeat(20_000) }]);
  const outside = [() => new Promise(() => {}), () => Promise.reject(new Error(`password=${secret}`)), long].map(
    (run, at) => ({
      spec: { name: `x${at}`, description: '', parameters: {} },
      admit: () => ({ admitted: true, needsApproval: true, run }),
    }),
  );
  const admitted = toolsFor(full(), { request, outside })
    .slice(-3)
    .map((tool) => tool.admit({}));
  const [hung, thrown, capped] = await Promise.all(
    admitted.map(({ run }, at) => run(AbortSignal.timeout(at ? 9000 : 5))),
  );
  expect([hung.obstacle, thrown.reason, admitted[0].needsApproval]).toEqual([
    'over-budget',
    'password=[redacted-1]',
    true,
  ]);
  expect(capped.value[0].excerpt.length).toBeLessThanOrEqual(32 * 1024);
});

test('a diff accounts for every line that was added or removed', () => {
  const text = fc.array(fc.constantFrom('a\n', 'b\n', 'c\n'), { maxLength: 20 });
  fc.assert(
    fc.property(text, text, (before, after) => {
      const diff = lineDiff(before.join(''), after.join(''));
      const times = (all, line) => all.filter((each) => each === line).length;
      expect(diff.length === 0).toBe(before.join() === after.join());
      expect(times(diff, '+a') - times(diff, '-a')).toBe(times(after, 'a\n') - times(before, 'a\n'));
    }),
  );
});
