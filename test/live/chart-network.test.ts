import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { blockOf } from '../../src/diagnose/reach/blocked.ts';
import { World } from '../../src/diagnose/world.ts';
import { present } from '../../src/domain/reads.ts';
import { helm, objectsIn } from './testing/chart.ts';
import { apply, createNamespace, deleteNamespace } from './testing/lab.ts';

const [example, ciliumExample] = [...readFileSync('docs/network.md', 'utf8').matchAll(/```yaml\n(.*?)```/gs)].map(
  ([, text]) => parse(text),
);

/** The manual's example, changed by `edit`. */
function valuesWith(edit) {
  const values = structuredClone(example);
  edit(values.networkPolicy, values);
  return values;
}

const render = async (values, namespace = 'ops', ...flags) =>
  objectsIn(await helm('template', namespace, values, ...flags));
const named = (name) => ({ 'app.kubernetes.io/name': name });
const pod = (namespace, labels) => ({ metadata: { namespace, labels }, status: { podIP: '10.244.0.9' } });
const address = (podIP) => ({ metadata: {}, spec: { hostNetwork: true }, status: { podIP } });
const policiesOf = (objects) => objects.filter(({ kind }) => kind.endsWith('NetworkPolicy'));

const peers = {
  dns: pod('kube-system', { 'k8s-app': 'kube-dns' }),
  alertmanager: pod('monitoring', named('alertmanager')),
  prometheus: pod('monitoring', named('prometheus')),
  grafana: pod('monitoring', named('grafana')),
  proxy: pod('ingress-nginx', named('ingress-nginx')),
  postgres: pod('db', { 'cnpg.io/cluster': 'lookout' }),
  lookalike: pod('shop', { ...named('alertmanager'), 'k8s-app': 'kube-dns' }),
  neighbour: pod('ops', { app: 'other' }),
  api: address('10.0.0.10'),
  hooks: address('203.0.113.7'),
  internet: address('198.51.100.1'),
};
const ports = [53, 80, 443, 3000, 5432, 6443, 8080, 9090];

/** Judges connections by Lookout's own policy evaluator, between the chart's pods and the peers. */
function network(objects) {
  const world = new World(0);
  for (const [group, kind] of [
    ['networking.k8s.io', 'NetworkPolicy'],
    ['cilium.io', 'CiliumNetworkPolicy'],
  ])
    world.supply({ type: 'list', group, kind, namespace: '' }, present(objects.filter((each) => each.kind === kind)));
  const spec = (kind) => objects.find((each) => each.kind === kind).spec;
  const pods = {
    ...peers,
    server: pod('ops', spec('Deployment').template.metadata.labels),
    sweep: pod('ops', spec('CronJob').jobTemplate.spec.template.metadata.labels),
  };
  const passes = (from, to, port, protocol = 'TCP') =>
    !blockOf(world, { client: pods[from], server: pods[to], port, protocol });
  // The evaluator does not judge a client on the host's network.
  const clients = Object.keys(pods).filter((name) => !pods[name].spec);
  const open = (names, self, pair) =>
    names
      .filter((name) => name !== self)
      .flatMap((name) => ports.filter((port) => passes(...pair(name), port)).map((port) => `${name}:${port}`));
  return {
    passes,
    from: (self) => open(Object.keys(pods), self, (name) => [self, name]),
    to: (self) => open(clients, self, (name) => [name, self]),
  };
}

describe.concurrent('the rendered policies', () => {
  test('allow the configured flows and no others', async () => {
    const net = network(await render(example));
    expect(net.from('server')).toEqual([
      'dns:53',
      'prometheus:9090',
      'grafana:3000',
      'postgres:5432',
      'api:6443',
      'hooks:443',
    ]);
    expect(net.to('server')).toEqual(['alertmanager:8080', 'prometheus:8080', 'proxy:8080', 'sweep:8080']);
    expect(net.from('sweep')).toEqual(['dns:53', 'server:8080']);
    expect(net.to('sweep')).toEqual([]);
    expect(['server', 'sweep'].map((from) => net.passes(from, 'dns', 53, 'UDP'))).toEqual([true, true]);
    expect(net.passes('server', 'prometheus', 9090, 'UDP')).toBe(false);
  });

  test('isolate a backend only when its flow says so', async () => {
    const objects = await render(example);
    const net = network(objects);
    expect(net.passes('grafana', 'prometheus', 9090)).toBe(true);
    expect(net.to('postgres')).toEqual(['server:5432']);

    const closed = { kind: 'NetworkPolicy', metadata: { name: 'deny', namespace: 'monitoring' }, spec: {} };
    const behind = network([...objects, closed]);
    expect(behind.to('grafana')).toEqual(['server:3000']);
    expect(behind.to('prometheus')).toEqual([]);
  });

  test('by default confine the sweep and leave the server alone', async () => {
    const objects = await render({});
    const net = network(objects);
    expect(policiesOf(objects).map(({ metadata }) => metadata.name)).toEqual(['lookout-sweep']);
    expect(net.from('sweep').filter((flow) => !flow.endsWith(':53'))).toEqual(['server:8080']);
    expect(net.passes('sweep', 'dns', 53, 'UDP')).toBe(true);
    expect([net.passes('server', 'api', 6443), net.passes('alertmanager', 'server', 8080)]).toEqual([true, true]);
  });

  test('under Cilium reach the API server as an entity, and a host by name through the DNS proxy', async () => {
    const objects = await render(ciliumExample);
    const tcp = (...list) => [{ ports: list.map((port) => ({ protocol: 'TCP', port })) }];
    expect(objects.find(({ kind }) => kind === 'CiliumNetworkPolicy').spec.egress).toEqual([
      { toEntities: ['kube-apiserver'], toPorts: tcp('443', '6443') },
      {
        toEndpoints: [{ matchLabels: { 'k8s:io.kubernetes.pod.namespace': 'kube-system', 'k8s-app': 'kube-dns' } }],
        toPorts: [{ ports: [{ protocol: 'ANY', port: '53' }], rules: { dns: [{ matchPattern: '*' }] } }],
      },
      { toFQDNs: [{ matchName: 'hooks.example.com' }], toPorts: tcp('443') },
    ]);
    const net = network(objects);
    expect(net.from('server')).toEqual(['dns:53']);
    expect([443, 80].map((port) => net.passes('server', 'an outside host', port))).toEqual([true, false]);
  });

  test('match a url to its flow by host and port, and need none for what is not a call', async () => {
    const values = valuesWith(({ egress }, { config }) => {
      config.server = { publicUrl: 'https://lookout.example.com' };
      config.alerts = { ignore: [{ url: 'http://ignored' }] };
      config.notify.push(
        {
          type: 'webhook',
          url: 'HTTPS://Hooks.Example.com:443/b',
          headers: { url: { file: '/secrets/lookout-db/header' } },
        },
        { type: 'webhook', url: 'http://127.0.0.1:9000' },
      );
      config.clusters.push({ name: 'edge', kubeconfig: '/secrets/lookout-db/edge' });
      egress.edge = { url: '/secrets/lookout-db/edge', cidrs: ['198.51.100.0/24'], port: 443 };
    });
    expect(network(await render(values)).passes('server', 'internet', 443)).toBe(true);
  });
});

describe.concurrent('rendering fails', () => {
  const set = (path, value) =>
    valuesWith((_, values) => {
      const keys = path.split('.');
      keys.slice(0, -1).reduce((parent, key) => parent[key], values)[keys.at(-1)] = value;
    });
  test.each([
    ['config.mcp', [{ url: 'http://tools/mcp' }], 'config.mcp[0].url leads to tools:80, which no'],
    ['config.notify', [{ type: 'Slack', token: 'x', channel: 'C1' }], 'config.notify[0].type leads to slack.com:443'],
    ['config.model', { provider: 'Anthropic' }, 'config.model.provider leads to api.anthropic.com:443'],
    ['config.repositories', [{ url: 'https://git.example/x.git' }], 'repositories[0].url leads to git.example:443'],
    [
      'config.repositories',
      [{ url: 'https://github.com/a/b', forge: { type: 'GitHub' } }],
      'leads to api.github.com:443',
    ],
    ['config.repositories', [{ url: '/repo', forge: { url: 'https://forge.example' } }], 'leads to forge.example:443'],
    ['config.postmortems', { notion: { token: 'x' } }, 'config.postmortems.notion leads to api.notion.com:443'],
    ['config.clusters.0.prometheus.url', 'http://prometheus.monitoring:9091', 'leads to prometheus.monitoring:9091'],
    ['config.clusters.0.kubeconfig', '/secrets/edge/config', 'clusters[0].kubeconfig leads to /secrets/edge/config'],
    ['config.memory', { embeddings: { url: 'http://llm:8080/v1', name: 'm' } }, 'embeddings.url leads to llm:8080'],
    ['config.memory', { qdrant: { url: 'http://qdrant:6333' } }, 'config.memory.qdrant.url leads to qdrant:6333'],
    ['config.notify', [], 'egress.hooks is for hooks.example.com:443, which config does not use'],
    ['networkPolicy.egress.postgres', undefined, 'Add one named networkPolicy.egress.postgres'],
    ['networkPolicy.egress.grafana.port', undefined, 'egress.grafana has no port'],
    ['networkPolicy.egress.grafana.podLabels', {}, 'egress.grafana has a namespace but no podLabels'],
    ['networkPolicy.egress.grafana.namespace', undefined, 'egress.grafana has podLabels but no namespace'],
    ['networkPolicy.egress.grafana.ingressRule', undefined, 'egress.grafana has no ingressRule'],
    ['networkPolicy.egress.grafana.cidrs', ['10.0.0.0/8'], 'egress.grafana needs exactly one of'],
    ['networkPolicy.egress.hooks.cidrs', [], 'egress.hooks needs exactly one of'],
    ['networkPolicy.egress.hooks.cidrs', ['203.0.113.7'], '/networkPolicy/egress/hooks/cidrs/0'],
    ['networkPolicy.egress.hooks.ingressRule', 'join', 'egress.hooks has an ingressRule, which is only for pods'],
    ['networkPolicy.egress.hooks', { fqdn: 'hooks.example.com', port: 443 }, 'Give cidrs, or set networkPolicy.cilium'],
    ['networkPolicy.ingress', {}, 'no alert could arrive'],
    ['networkPolicy.ingress.people', {}, 'ingress.people needs exactly one of'],
    ['networkPolicy.ingress.scraper', undefined, 'Prometheus could not scrape'],
    ['networkPolicy.apiServer.port', undefined, 'apiServer needs cidrs and port'],
    ['networkPolicy.dns', [], 'no name would resolve'],
    ['networkPolicy.dns', [{ namespace: 'kube-system' }], 'dns[0] has a namespace but no podLabels'],
    ['networkPolicy', { cilium: true }, 'Turn on both or neither'],
  ])('with %s set to %j', async (path, value, message) => {
    await expect(render(set(path, value))).rejects.toThrow(message);
  });

  test('but not for a local repository, or for an argument of an MCP tool that is named url', async () => {
    const values = valuesWith((_, { config }) => {
      config.repositories = [{ url: '/repos/platform' }, { url: 'repos/apps' }];
      config.mcp = [{ command: ['x'], env: { url: 'y' }, tools: { get: { arguments: { url: { forbidden: true } } } } }];
    });
    expect(policiesOf(await render(values))).toEqual(policiesOf(await render(example)));
  });

  test('until Slack with users has the flows of its manual', async () => {
    const { networkPolicy } = parse(/```yaml\n(networkPolicy.*?)```/s.exec(readFileSync('docs/slack.md', 'utf8'))[1]);
    const values = structuredClone(ciliumExample);
    const token = { file: '/secrets/slack/token' };
    values.secretMounts = ['slack'];
    values.config.notify = [{ type: 'slack', token, appToken: token, channel: 'C1', users: [{ id: 'U1' }] }];
    values.networkPolicy.egress = { slack: networkPolicy.egress.slack };
    await expect(render(values)).rejects.toThrow(/Socket Mode.* leads to wss-\w+.slack.com:443/);
    values.networkPolicy.egress = networkPolicy.egress;
    expect(JSON.stringify(policiesOf(await render(values)))).toContain('{"matchName":"wss-backup.slack.com"}');
  });

  test('when an fqdn is not the host of its url', async () => {
    const values = structuredClone(ciliumExample);
    values.networkPolicy.egress.hooks.fqdn = 'example.com';
    await expect(render(values)).rejects.toThrow('opens example.com:443, but its url leads to hooks.example.com:443');
  });

  test('without repeating the secret parts of a url', async () => {
    const { message } = await render(set('config.model', { url: 'https://llm/private' })).catch((e) => e);
    expect(message).toContain('config.model.url leads to llm:443,');
    expect(message).not.toContain('private');
  });
});

describe('against the API server', () => {
  let namespace;
  const values = () =>
    valuesWith(({ egress }, all) => {
      all.monitoring = {};
      for (const flow of Object.values(egress)) if (flow.namespace) flow.namespace = namespace;
    });
  beforeAll(async () => {
    namespace = await createNamespace('flows');
  });
  afterAll(() => deleteNamespace(namespace));

  test('every NetworkPolicy passes a strict dry run', async () => {
    const rendered = await Promise.all([values(), {}, ciliumExample].map((each) => render(each, namespace)));
    const items = rendered.flat().filter(({ kind }) => kind === 'NetworkPolicy');
    const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
    const said = execFileSync('kubectl', ['create', '--dry-run=server', '--validate=strict', '-f', '-'], { input });
    expect(`${said}`.match(/created \(server dry run\)/g)).toHaveLength(7);
  });

  test('"join" is refused until another policy isolates the pods', async () => {
    const install = () => render(values(), namespace, '--dry-run=server');
    const policy = (name, type, operator) => ({
      apiVersion: 'networking.k8s.io/v1',
      kind: 'NetworkPolicy',
      metadata: { name },
      spec: { policyTypes: [type], podSelector: { matchExpressions: [{ key: 'tier', operator, values: ['ui'] }] } },
    });
    const grafana = {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'grafana', labels: { ...named('grafana'), tier: 'ui' } },
      spec: { schedulingGates: [{ name: 'example.com/never' }], containers: [{ name: 'app', image: 'pause:3.10' }] },
    };
    await apply(namespace, grafana, policy('outbound', 'Egress', 'In'), policy('others', 'Ingress', 'NotIn'));
    await expect(install()).rejects.toThrow(`no NetworkPolicy isolates pod ${namespace}/grafana`);

    await apply(namespace, policy('inbound', 'Ingress', 'In'));
    const names = policiesOf(await install()).map(({ metadata }) => metadata.name);
    expect(names).toContain(`lookout.${namespace}.grafana`);
  });
});
