import { expect, test } from 'vitest';
import { Gate } from '../../evidence/gate.ts';
import { sweep } from '../../incidents/sweep.ts';
import { sourceOf } from '../../sources/files/objects.ts';
import { ago, app, deployment, NOW, object, problems } from '../testing/cluster.ts';

const DAY = 86_400;
const claim = (name, age = 30 * DAY) =>
  object('PersistentVolumeClaim', name, {
    metadata: { creationTimestamp: ago(age) },
    status: { phase: 'Bound', capacity: { storage: '10Gi' } },
  });
const data = { namespace: 'shop', persistentvolumeclaim: 'data' };

/** Answers for one metric, from a share by how many days ago. Every series passes the screen. */
function prometheus(metric, labelSets, shareAt, { asked = [], incomplete = undefined } = {}) {
  return async (query) => {
    asked.push(query);
    const { expr = '', range } = query;
    const point = (age) => [NOW / 1000 - age, `${shareAt(age / DAY)}`];
    if (!expr.includes(metric)) return { state: 'present', value: [] };
    if (range) {
      const steps = range.seconds / range.step;
      const points = Array.from({ length: steps + 1 }, (_, n) => point((steps - n) * range.step));
      return { state: 'present', value: [{ labels: labelSets[0], points }] };
    }
    const screened = expr.startsWith('label_replace')
      ? labelSets
          .filter(() => shareAt(0) > 0.85)
          .map((labels) => ({ labels: { ...labels, check: 'bytes' }, points: [point(0)] }))
      : labelSets.map((labels) => ({
          labels,
          points: [expr.includes('offset') ? [NOW / 1000, '2'] : point(0)],
          incomplete,
        }));
    return { state: 'present', value: screened };
  };
}

function sweepOf(items, signals?, before = []) {
  const source = sourceOf([object('Namespace', 'shop'), ...items.flat()], {
    name: 'test',
    logs: [],
    complete: true,
    now: NOW,
  });
  return sweep(new Gate({ cluster: { ...source, signals } }), undefined, before);
}

const bytes = (shareAt, more?) => prometheus('stats_available_bytes', [data], shareAt, more);
const titles = ({ report }) => report.findings.filter(({ severity }) => severity !== 'info').map(({ title }) => title);

test('a filling volume is one finding, with one fingerprint, until it is full', async () => {
  const early = await sweepOf(
    [claim('data')],
    bytes((days) => 0.7 - 0.06 * days),
  );
  expect(titles(early)).toEqual(['Volume shop/data will be full in about 5 days: it uses 70% of its 10Gi']);
  const late = await sweepOf(
    [claim('data')],
    bytes((days) => 0.94 - 0.06 * days),
    early.open,
  );
  expect(late.report.findings).toMatchObject([{ sweep: { state: 'open' }, title: expect.stringContaining('24 h') }]);
  const full = await sweepOf(
    [claim('data')],
    bytes((days) => 0.99 - 0.06 * days),
    late.open,
  );
  expect(problems(full.report)).toEqual(['volume-full PersistentVolumeClaim/data']);
});

test('a high tooth that is still rising is refuted by the teeth before it', async () => {
  expect(
    titles(
      await sweepOf(
        [claim('data')],
        bytes((days) => 0.92 - 0.4 * ((days + 0.1) % 1)),
      ),
    ),
  ).toEqual([]);
});

test('only a whole answer resolves a forecast', async () => {
  const { open } = await sweepOf(
    [claim('data')],
    bytes((days) => 0.7 - 0.06 * days),
  );
  const failing = async () => ({ state: 'unknown', obstacle: 'failed', reason: 'Prometheus refused the connection.' });
  const partial = prometheus('stats_available_bytes', [{}], () => 0.5, { incomplete: 'A store did not answer.' });
  for (const signals of [failing, partial, undefined]) {
    expect(await sweepOf([claim('data')], signals, open)).toMatchObject({ open, report: { resolved: [] } });
  }
  const level = await sweepOf(
    [claim('data')],
    bytes(() => 0.5),
    open,
  );
  expect(level.report.resolved).toMatchObject([{ cause: 'volume-filling' }]);
});

test('the histories read are bounded, and the rest is a gap', async () => {
  const [names, asked] = [Array.from({ length: 50 }, (_, n) => `data${n}`), []];
  const labelSets = names.map((name) => ({ ...data, persistentvolumeclaim: name }));
  const signals = prometheus('stats_available_bytes', labelSets, () => 0.5, { asked });
  const { report } = await sweepOf(
    names.map((name) => claim(name)),
    signals,
  );
  expect(asked.filter(({ range }) => range)).toHaveLength(20);
  expect(report.gaps).toMatchObject([{ reason: expect.stringContaining('30 more series') }]);
});

test('replicas that leak are one finding', async () => {
  const api = deployment('api', { spec: app({ resources: { limits: { memory: '1Gi' } } }), pods: [{}, {}, {}] });
  const pods = [0, 1, 2].map((n) => ({ namespace: 'shop', pod: `api-r1-${n}`, container: 'app' }));
  expect(
    titles(
      await sweepOf(
        api,
        prometheus('memory_rss', pods, (days) => Math.max(0.1, 0.5 - 0.25 * days)),
      ),
    ),
  ).toEqual([
    expect.stringMatching(
      /^shop\/api: container app will reach its memory limit in about (48 h|2 days): it uses 50% of its 1Gi/,
    ),
  ]);
});

test('without Prometheus, the ages of claims foretell their quota', async () => {
  const hard = { persistentvolumeclaims: '30' };
  const quota = object('ResourceQuota', 'team', {
    spec: { hard },
    status: { hard, used: { persistentvolumeclaims: '20' } },
  });
  const claims = (ageOf) => Array.from({ length: 20 }, (_, n) => claim(`data${n}`, ageOf(n)));
  expect(titles(await sweepOf([quota, claims((n) => ((n + 0.5) * DAY) / 2)]))).toEqual([
    'ResourceQuota shop/team will run out of persistentvolumeclaims in about 5 days: it uses 67% of its 30',
  ]);
  expect(titles(await sweepOf([quota, claims((n) => (n < 10 ? DAY : 30 * DAY))]))).toEqual([]);
});

const certificate = (endsIn, renewsIn, ready = 'True') => ({
  apiVersion: 'cert-manager.io/v1',
  kind: 'Certificate',
  metadata: { name: 'site', namespace: 'shop' },
  status: {
    notAfter: ago(-endsIn * DAY),
    renewalTime: ago(-renewsIn * DAY),
    conditions: [{ type: 'Ready', status: ready, reason: ready === 'True' ? 'Ready' : 'Expired' }],
  },
});
const probed = (endAt) =>
  prometheus(
    'probe_ssl',
    [{ __name__: 'probe_ssl_earliest_cert_expiry', instance: 'shop.example' }],
    (days) => NOW / 1000 + endAt(days) * DAY,
  );

test.each([
  ['renewed on time', [certificate(1, 0.5)], undefined, []],
  ['being renewed', [certificate(30, -0.01)], undefined, []],
  ['overdue', [certificate(9, -21)], undefined, ['certificate-expiring Certificate/site']],
  ['overdue and probed', [certificate(9, -21)], probed(() => 9), ['certificate-expiring Certificate/site']],
  ['failing', [certificate(-1, -31, 'False')], undefined, ['custom-resource-failing Certificate/site']],
  ['only probed', [], probed(() => 9), ['certificate-expiring Endpoint/shop.example']],
  ['short-lived', [], probed((days) => 2 - Math.floor(days + 0.5)), []],
  [
    'short-lived and stuck',
    [],
    probed((days) => (days < 3 ? 0.3 : -1)),
    ['certificate-expiring Endpoint/shop.example'],
  ],
])('a certificate that is %s', async (_, items, signals, expected) => {
  expect(problems((await sweepOf([claim('data'), ...items], signals)).report)).toEqual(expected);
});
