import { ago, app, crashing, deployment, event, log, NOW, object, running, service } from '../../../testing/cluster.ts';

const Mi = 2 ** 20;
const pod = 'api-r1-0';
const limited = app({ resources: { limits: { memory: '100Mi', cpu: '100m' } }, ports: [{ containerPort: 8080 }] });
const api = (status = running(), spec = limited) => deployment('api', { spec, pods: [{ app: status }] });
const crash = (line, spec = limited) => [api(crashing(1), spec), log(pod, [line]), log(pod, [line], true)];
const oomKilled = api(crashing(137, 'OOMKilled', 300, 10));
const node = object('Node', 'node-1', {
  status: { addresses: [{ address: '10.0.0.1' }], conditions: [{ type: 'Ready', status: 'True' }] },
});
const claim = object('PersistentVolumeClaim', 'data', { status: { phase: 'Bound', capacity: { storage: '10Gi' } } });
const withClaim = app({}, { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] });
const withGpu = app({ resources: { limits: { 'nvidia.com/gpu': '1' } } });
const probed = { containers: [{ ...limited.containers[0], readinessProbe: { httpGet: { path: '/', port: 8080 } } }] };
const timingOut = [
  api(running({ ready: false }), probed),
  event(`Pod/${pod}`, 'Unhealthy', 'Readiness probe failed: Get "http://10.1.0.4:8080/": context deadline exceeded'),
];

/** Thirty values, ten seconds apart, up to ten seconds ago. */
const over = (valueAt, labels = {}) => [
  { labels, points: Array.from({ length: 30 }, (_, n) => [NOW / 1000 - 300 + 10 * n, `${valueAt(n)}`]) },
];
const now = (value, labels) => [{ labels, points: [[NOW / 1000, `${value}`]] }];
const alert = (labels) => [{ fingerprint: '1', status: 'firing', labels, annotations: {}, startsAt: ago(60) }];
const inApi = { pod, container: 'app' };
const onClaim = (check, value) => now(value, { check, persistentvolumeclaim: 'data' });
const onGpu = (check, value) => now(value, { check, Hostname: 'node-1', gpu: '3' });
const target = (lastError, more = {}) => [
  {
    labels: { job: 'api', namespace: 'shop', pod },
    url: 'http://10.1.0.4:9102/metrics',
    health: 'down',
    lastError,
    ...more,
  },
];
const targetDown = alert({ alertname: 'TargetDown', job: 'api', namespace: 'shop' });
const check = (url) => [{ name: 'front', url, ok: false, outcome: '503 after 4 ms: db down' }];
const stats = (line) => [
  oomKilled,
  log(
    pod,
    Array.from({ length: 200 }, (_, n) => line(n)),
  ),
];

/** Each key of `answers` is a type of query, or a part of an expression; the first that fits answers. */
export const cases = [
  {
    name: 'a climb to the kill',
    items: [oomKilled],
    answers: { '^container_memory_rss': over((n) => (10 + 3 * n) * Mi) },
    finds: 'memory-leak Deployment/api',
    says: 'from 10Mi to 97Mi, about 18Mi a minute',
  },
  {
    name: 'level use near the limit',
    items: [oomKilled],
    answers: { '^container_memory_rss': over(() => 95 * Mi) },
    finds: 'oom-killed Deployment/api',
    says: 'leaves it no room',
  },
  {
    name: 'level use far below the limit',
    items: [oomKilled],
    answers: { '^container_memory_rss': over(() => 30 * Mi) },
    finds: 'oom-killed Deployment/api',
    says: 'sudden spike',
  },
  {
    name: 'a heap that grows in the log',
    items: stats((n) => `stats heap_used=${10 + n}MB`),
    finds: 'memory-leak Deployment/api',
    says: 'heap_used=209MB',
  },
  {
    name: 'a counter that grows in the log',
    items: stats((n) => `stats cache_hits=${10 + n} heap=40MB`),
    finds: 'oom-killed Deployment/api',
  },
  {
    name: 'data that is loaded at start',
    items: stats((n) => `loading index, memory ${10 + n}MB`),
    finds: 'oom-killed Deployment/api',
  },
  {
    name: 'a climb towards the limit',
    items: [api()],
    answers: {
      '"memory", ""': now(0.88, { check: 'memory', ...inApi }),
      '^container_memory_rss': over((n) => (30 + 2 * n) * Mi),
    },
    finds: 'memory-leak Deployment/api',
    says: 'in about 60 s',
  },
  {
    name: 'a climb that the log shows too',
    items: [
      api(),
      log(
        pod,
        Array.from({ length: 200 }, (_, n) => `stats heap_used=${10 + 2 * n}MB`),
      ),
    ],
    answers: {
      '"memory", ""': now(0.88, { check: 'memory', ...inApi }),
      '^container_memory_rss': over((n) => (30 + 2 * n) * Mi),
    },
    finds: 'memory-leak Deployment/api',
  },
  {
    name: 'throttling and latency in the log',
    items: [
      api(),
      log(
        pod,
        Array.from({ length: 200 }, (_, n) => `GET /cart 200 latency=${n < 120 ? 20 + (n % 5) : 2000 + n}ms`),
      ),
    ],
    answers: { throttled: now(0.9, inApi) },
    finds: 'cpu-throttled Deployment/api',
  },
  {
    name: 'a cache that has filled',
    items: [api()],
    answers: {
      '"memory", ""': now(0.88, { check: 'memory', ...inApi }),
      '^container_memory_rss': over((n) => Math.min(88, 30 + 4 * n) * Mi),
    },
  },
  { name: 'throttling alone', items: [api()], answers: { throttled: now(0.9, inApi) } },
  {
    name: 'throttling and probe timeouts',
    items: timingOut,
    answers: { throttled: now(0.9, inApi) },
    finds: 'cpu-throttled Deployment/api',
    says: '90%',
  },
  {
    name: 'probe timeouts and little throttling',
    items: timingOut,
    answers: { throttled: now(0.1, inApi) },
    finds: 'readiness-probe-failing Deployment/api',
  },
  {
    name: 'throttling and an alert about it',
    items: [api()],
    alerts: alert({ alertname: 'CPUThrottlingHigh', namespace: 'shop', ...inApi }),
    answers: { throttled: now(0.3, inApi) },
    finds: 'cpu-throttled Deployment/api',
  },
  {
    name: 'throttling after requests rose',
    items: timingOut,
    answers: { throttled: now(0.9, inApi), http_requests_total: over((n) => (n < 20 ? 50 : 200)) },
    finds: 'load-beyond-capacity Deployment/api',
    says: 'from 50 to 200',
  },
  {
    name: 'a crash on a full volume',
    items: [...crash('FATAL write /data/wal: no space left on device', withClaim), claim],
    answers: { '"bytes"': onClaim('bytes', 1) },
    finds: 'volume-full PersistentVolumeClaim/data',
    says: '100% of its 10Gi',
  },
  {
    name: 'no inodes left',
    items: [api(running(), withClaim), claim],
    answers: { '"inodes"': onClaim('inodes', 1) },
    finds: 'volume-full PersistentVolumeClaim/data',
    says: 'inodes',
  },
  {
    name: 'a volume that fills',
    items: [claim],
    answers: { '"bytes"': onClaim('bytes', 0.9), '^1 - ': over((n) => 0.871 + n / 1000) },
    finds: 'volume-filling PersistentVolumeClaim/data',
    says: 'in about 17 min',
  },
  {
    name: 'a volume that stays at 90%',
    items: [claim],
    answers: { '"bytes"': onClaim('bytes', 0.9), '^1 - ': over(() => 0.9) },
  },
  {
    name: 'a scrape of the wrong port',
    items: [api()],
    alerts: targetDown,
    answers: { 'scrape-targets': target('connect: connection refused') },
    finds: 'scrape-misconfigured Deployment/api',
    says: 'declares 8080',
  },
  {
    name: 'a monitor with the wrong path',
    items: [api()],
    alerts: targetDown,
    answers: {
      'scrape-targets': target('server returned HTTP status 404 Not Found', { pool: 'serviceMonitor/shop/api/0' }),
    },
    finds: 'scrape-misconfigured ServiceMonitor/api',
    says: 'nothing at /metrics',
  },
  {
    name: 'a target whose app is down',
    items: [oomKilled],
    alerts: targetDown,
    answers: { 'scrape-targets': target('connect: connection refused') },
    finds: 'oom-killed Deployment/api',
  },
  {
    name: 'a GPU off the bus',
    items: [...crash('RuntimeError: CUDA error: unknown error', withGpu), node],
    answers: { '"xid"': onGpu('xid', 79) },
    finds: 'gpu-fault Node/node-1',
    says: 'GPU 3 reported XID 79',
  },
  { name: "an application's XID", items: [node], target: 'node/node-1', answers: { '"xid"': onGpu('xid', 31) } },
  {
    name: 'an old XID',
    items: [node],
    target: 'node/node-1',
    answers: { '"xid"': [...onGpu('xid', 48), ...onGpu('oldXid', 48)] },
  },
  {
    name: 'a hot GPU',
    items: [node],
    target: 'node/node-1',
    answers: { '"heat"': onGpu('heat', 93) },
    finds: 'gpu-overheating Node/node-1',
    says: '93 °C',
  },
  {
    name: 'a GPU out of memory',
    items: crash('torch.OutOfMemoryError: CUDA out of memory', withGpu),
    answers: { FB_USED: now(0.99, {}) },
    finds: 'Deployment/api',
    says: "GPU's memory reached 99%",
  },
  {
    name: 'a full conntrack table',
    items: [...timingOut, node],
    answers: { '"conntrack"': now(1, { check: 'conntrack', instance: '10.0.0.1:9100' }) },
    finds: 'conntrack-exhausted Node/node-1',
  },
  {
    name: 'descriptors near their limit',
    items: crash('ERROR accept: too many open files'),
    answers: { '"descriptors"': now(0.99, { check: 'descriptors', pod }) },
    finds: 'descriptors-exhausted Deployment/api',
  },
  {
    name: 'descriptors near their limit, before any error',
    items: [api()],
    answers: { '"descriptors"': now(0.95, { check: 'descriptors', pod }) },
    finds: 'descriptors-exhausted Deployment/api',
    says: '95%',
  },
  {
    name: 'a certificate about to expire',
    items: [],
    alerts: alert({ alertname: 'SslCertExpiresSoon', instance: 'shop.example:443' }),
    answers: { cert_expiry: now(NOW / 1000 + 3 * 86_400, { instance: 'shop.example:443' }) },
    finds: 'certificate-expiring Endpoint/shop.example:443',
    says: 'in 3 days',
  },
  {
    name: 'a lost lease over a slow etcd',
    items: crash('FATAL leaderelection lost'),
    answers: { '"disk"': [...now(4, { check: 'slow' }), ...now(1.2, { check: 'disk' })] },
    finds: 'etcd-overloaded ControlPlane/etcd',
    says: '1.2 s',
  },
  {
    name: 'a failing check of a Service',
    items: [api(), service('api', { app: 'api' }, { ports: [{ port: 8080 }] })],
    target: 'deploy/api',
    answers: { 'health-checks': check('http://api.shop.svc:8080') },
    finds: 'health-check-failing Service/api',
    says: 'db down',
  },
  {
    name: 'a failing check of a broken workload',
    items: [oomKilled, service('api', { app: 'api' }, { ports: [{ port: 8080 }] })],
    answers: { 'health-checks': check('http://api.shop.svc:8080') },
    finds: 'oom-killed Deployment/api',
  },
  {
    name: 'a failing check of something else',
    items: [api()],
    answers: { 'health-checks': check('https://pay.example.com') },
  },
];

/** For `reportOn`: answers signal queries, and lists them in `asked`. */
export function answering(answers = {}, asked = []) {
  return (source) => ({
    ...source,
    async signals(query) {
      asked.push(query);
      const [, value = []] =
        Object.entries(answers).find(([key]) => new RegExp(key).test(query.expr ?? query.type)) ?? [];
      return { state: 'present', value };
    },
  });
}
