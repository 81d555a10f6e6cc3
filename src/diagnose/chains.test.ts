import { expect, test } from 'vitest';
import { app, crashing, deployment, log, problems, reportOn, service } from './testing/cluster.ts';

const failing = (name, exit, line) => [
  ...deployment(name, { spec: app(), pods: [{ app: exit }] }),
  service(name, { app: name }),
  log(`${name}-r1-0`, [line]),
];

test('three services down behind one database are one finding', async () => {
  const clients = ['cart', 'orders', 'search'].map((name) =>
    failing(name, crashing(1), 'FATAL connect to db:80: connection refused'),
  );
  const report = await reportOn([...clients, failing('db', crashing(137, 'OOMKilled'), 'loading')]);
  expect(problems(report)).toEqual(['oom-killed Deployment/db']);
  expect(report.findings[0].affected.filter(({ kind }) => kind === 'Deployment').map(({ name }) => name)).toEqual([
    'cart',
    'orders',
    'search',
  ]);
});

test('the path runs from what was asked about to the cause', async () => {
  const items = [
    failing('cart', crashing(1), 'FATAL connect to db:80: connection refused'),
    failing('db', crashing(137, 'OOMKilled'), 'loading'),
  ];
  const [{ path }] = (await reportOn(items, { target: 'deploy/cart' })).findings;
  expect(path.map(({ object }) => `${object.kind}/${object.name}`)).toEqual([
    'Deployment/cart',
    'Service/db',
    'Deployment/db',
  ]);
});

test('two workloads that blame each other are one finding', async () => {
  const items = [
    failing('cart', crashing(1), 'FATAL orders:80: connection refused'),
    failing('orders', crashing(1), 'FATAL cart:80: connection refused'),
  ];
  expect(problems(await reportOn(items))).toHaveLength(1);
});
