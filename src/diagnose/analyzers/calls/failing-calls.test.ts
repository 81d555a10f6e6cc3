import { describe, expect, test } from 'vitest';
import { ago, app, crashing, deployment, log, object, problems, reportOn, service } from '../../testing/cluster.ts';

const env = (value) => ({ env: [{ name: 'DB_URL', value }] });
const client = (line, container = env('http://db'), spec = {}) => [
  ...deployment('cart', { spec: app(container, spec), pods: [{ app: crashing(1) }] }),
  log('cart-r1-0', [`FATAL ${line}`]),
];
const server = deployment('db', { spec: app({ ports: [{ name: 'sql', containerPort: 8080 }] }), pods: [{}] });
const dbService = service('db', { app: 'db' }, { clusterIP: '10.96.0.9', ports: [{ port: 80, targetPort: 8080 }] });
const db = [...server, dbService];
const inNamespace = (namespace, items) => items.map((item) => ({ ...item, metadata: { ...item.metadata, namespace } }));
const first = async (...items) => (await reportOn(items, { target: 'deploy/cart' })).findings[0];

describe('an address that leads nowhere', () => {
  test('a misspelt host is the caller’s fault, with the near match', async () => {
    const finding = await first(client('lookup bd on 10.96.0.10:53: no such host', env('http://bd')), db);
    expect(finding).toMatchObject({
      cause: 'dependency-address-wrong',
      remedy: { summary: 'Call db instead: change env DB_URL.' },
    });
  });

  test('so is a Service in another namespace, and a port that is not offered', async () => {
    expect((await first(client('lookup db: no such host'), inNamespace('data', db))).title).toContain(
      'is in namespace data, not shop',
    );
    expect((await first(client('dial tcp 10.96.0.9:8080: i/o timeout', env('db:8080')), db)).title).toContain(
      'calls db:8080, but Service db offers only port 80',
    );
  });

  test('a workload that lost its Service is not', async () => {
    expect(problems(await reportOn([client('lookup db: no such host'), server]))).toEqual([
      'service-missing Service/db',
    ]);
  });

  test('an outside host is named as such', async () => {
    expect((await first(client('dial tcp api.bank.example:443: connection refused'), db)).cause).toBe(
      'dependency-unreachable',
    );
  });
});

describe('a dependency that is down', () => {
  const down = [...deployment('db', { spec: app(), pods: [{ app: crashing(137, 'OOMKilled') }] }), dbService];

  test('is followed across namespaces, and from an error that names no address', async () => {
    const far = await first(
      client('connect ECONNREFUSED 10.96.0.9:80', env('http://db.data')),
      inNamespace('data', down),
    );
    expect(far.object).toMatchObject({ namespace: 'data', name: 'db' });
    expect((await first(client('[Errno 111] Connection refused'), down)).object.name).toBe('db');
  });

  test('is not taken for DNS because the error holds the word "lookup"', async () => {
    expect((await first(client('price lookup via http://db failed: connection refused'), down)).object.name).toBe('db');
  });

  test('does not explain an unrelated crash', async () => {
    expect(problems(await reportOn([client('index out of range'), down])).sort()).toEqual([
      'app-crash Deployment/cart',
      'oom-killed Deployment/db',
    ]);
  });
});

test('a client that passes on its server’s error is its victim', async () => {
  const full = 'could not extend file "base/1/2": No space left on device';
  const serverLog = log(
    'db-r1-0',
    Array.from({ length: 9 }, () => `ERROR ${full}`),
  );
  expect(problems(await reportOn([client(full), db, serverLog]))).toEqual(['volume-full Deployment/db']);
  expect(problems(await reportOn([client('index out of range'), db, serverLog]))).toHaveLength(2);
});

describe('policies', () => {
  const timesOut = client('dial tcp 10.96.0.9:80: i/o timeout');
  const policy = (ingress, more = {}) =>
    object('NetworkPolicy', 'guard', { spec: { podSelector: { matchLabels: { app: 'db' } }, ingress, ...more } });
  const cart = { matchLabels: { app: 'cart' } };
  const blocks = async (...items) => (await first(timesOut, db, ...items)).cause === 'network-policy-blocks';

  test.for([
    ['no rules', [], true],
    ['an empty rule', [{}], false],
    ['an empty pod selector', [{ from: [{ podSelector: {} }] }], false],
    [
      'both selectors, of which one fails',
      [{ from: [{ podSelector: cart, namespaceSelector: { matchLabels: { team: 'x' } } }] }],
      true,
    ],
    [
      'either selector',
      [{ from: [{ podSelector: cart }, { namespaceSelector: { matchLabels: { team: 'x' } } }] }],
      false,
    ],
    ['an empty namespace selector', [{ from: [{ podSelector: cart, namespaceSelector: {} }] }], false],
    [
      'an expression that matches',
      [{ from: [{ podSelector: { matchExpressions: [{ key: 'app', operator: 'In', values: ['cart'] }] } }] }],
      false,
    ],
    [
      'an expression that does not',
      [{ from: [{ podSelector: { matchExpressions: [{ key: 'app', operator: 'NotIn', values: ['cart'] }] } }] }],
      true,
    ],
    ["the Service's port instead of the pod's", [{ ports: [{ port: 80 }] }], true],
    ['a named port', [{ ports: [{ port: 'sql' }] }], false],
    ['a range', [{ ports: [{ port: 8000, endPort: 9000 }] }], false],
  ])('with %s', async ([, ingress, blocked]) => {
    expect(await blocks(policy(ingress))).toBe(blocked);
  });

  test('a refusal is not a policy’s doing', async () => {
    expect((await first(client('dial tcp 10.96.0.9:80: connection refused'), db, policy([]))).object.name).toBe('cart');
  });

  test.for([
    [{ ingress: [{ fromEndpoints: [{ matchLabels: { 'k8s:app': 'cart' } }] }] }, false],
    [{ ingress: [{ fromEndpoints: [{ matchLabels: { app: 'web' } }] }] }, true],
    [{ ingress: [{ fromEntities: ['cluster'] }], ingressDeny: [{ fromEndpoints: [cart] }] }, true],
  ])('Cilium’s %j', async ([rules, blocked]) => {
    const metadata = { name: 'guard', namespace: 'shop' };
    const spec = { endpointSelector: { matchLabels: { app: 'db' } }, ...rules };
    expect(await blocks({ apiVersion: 'cilium.io/v2', kind: 'CiliumNetworkPolicy', metadata, spec })).toBe(blocked);
  });

  test('a blocked call that the log does not complain of is only a note', async () => {
    const quiet = [
      ...deployment('cart', { spec: app(env('http://db')), pods: [{}] }),
      log('cart-r1-0', ['order 1 stored']),
    ];
    expect(problems(await reportOn([quiet, db, policy([])]))).toEqual([]);
  });
});

describe('lookups', () => {
  const line = 'lookup db on 10.96.0.10:53: read udp 10.244.0.4:5->10.96.0.10:53: i/o timeout';
  const dnsService = service('kube-dns', { app: 'coredns' }, { ports: [{ port: 53, protocol: 'UDP' }] });
  const dns = (status) =>
    inNamespace('kube-system', [...deployment('coredns', { spec: app(), pods: [status] }), dnsService]);

  test('lead to a DNS server that is down', async () => {
    expect((await first(client(line), db, dns({ app: crashing(137, 'OOMKilled') }))).object.name).toBe('coredns');
  });

  test('to an egress policy that forgets port 53', async () => {
    const spec = { podSelector: {}, policyTypes: ['Egress'], egress: [{ to: [{ podSelector: {} }] }] };
    expect((await first(client(line), db, dns({}), object('NetworkPolicy', 'egress', { spec }))).title).toContain(
      'cluster DNS on UDP port 53',
    );
  });

  test('to the pod’s own dnsPolicy', async () => {
    expect(
      (await first(client('lookup db: no such host', undefined, { dnsPolicy: 'Default' }), db, dns({}))).cause,
    ).toBe('dns-policy-wrong');
  });

  test('and to a Corefile without the kubernetes plugin', async () => {
    const corefile = object('ConfigMap', 'coredns', {
      metadata: { namespace: 'kube-system', creationTimestamp: ago(9e5) },
      data: { Corefile: '.:53 {\n  forward . 10.0.0.2\n}' },
    });
    expect((await first(client('lookup db: no such host'), db, dns({}), corefile)).cause).toBe(
      'cluster-dns-misconfigured',
    );
  });
});
