import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { selfSigned } from './kubernetes/testing/certificates.ts';
import { openServices } from './signals.ts';
import { startReceiver } from './testing/receiver.ts';

const NOW = 1_800_000_000_000;

/** `answer` gets the URL and yields a body, or a status and a body; undefined never answers. */
async function serve(name, answer, { path = '', tls = undefined, ...config } = {}) {
  const { url, requests } = await startReceiver((response) => {
    const given = answer(new URL(response.req.url, 'http://fake'));
    if (given === undefined) return;
    const [status, body] = Array.isArray(given) ? given : [200, given];
    response.writeHead(status).end(typeof body === 'string' ? body : JSON.stringify(body));
  }, tls);
  const service = { url: url + path, timeout: 5000, ...config };
  const { signals, close } = openServices({
    [name]: name === 'healthChecks' ? [{ name: 'shop', ...service }] : service,
  });
  onTestFinished(close);
  const calls = [];
  const context = { signal: new AbortController().signal, onCall: (call) => calls.push(call) };
  return { ask: (query, within = context) => signals(query, NOW, within), context, calls, requests, url };
}

describe('Prometheus', () => {
  const success = (data, more = {}) => ({ status: 'success', data, ...more });
  const vector = (size, more = {}) =>
    success(
      {
        resultType: 'vector',
        result: Array.from({ length: size }, (_, n) => ({ metric: { n: `${n}` }, value: [1, '+Inf'] })),
      },
      more,
    );
  const up = { type: 'promql', expr: 'up' };

  it('asks under a path prefix, with a tenant, over a private CA', async () => {
    const tls = selfSigned('mimir');
    const folder = mkdtempSync(join(tmpdir(), 'lookout-ca-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const caFile = join(folder, 'ca.pem');
    writeFileSync(caFile, tls.cert);
    const { ask, calls, requests } = await serve(
      'prometheus',
      ({ pathname }) => (pathname === '/prometheus/api/v1/query' ? vector(1) : [404, '']),
      {
        path: '/prometheus/',
        headers: { 'X-Scope-OrgID': () => 'shop' },
        tls,
        caFile,
      },
    );
    expect((await ask({ ...up, offset: 60 })).value).toEqual([{ labels: { n: '0' }, points: [[1, '+Inf']] }]);
    expect(requests[0].headers['x-scope-orgid']).toBe('shop');
    expect(calls).toMatchObject([
      { source: 'prometheus', status: 200, path: expect.stringContaining('time=1799999940') },
    ]);
    expect(ask({ type: 'health-checks' })).toBeUndefined();
  });

  it('cuts too many series, and says so', async () => {
    const { value } = await (await serve('prometheus', () => vector(1500))).ask(up);
    expect(value).toHaveLength(1000);
    expect(value[0].incomplete).toBe('Only 1,000 series were read; there are more.');
  });

  it('never takes a partial answer for proof that nothing is there', async () => {
    const ask = async (body, query = up) => (await serve('prometheus', () => body)).ask(query);
    const warnings = ['store eu is unreachable'];
    expect((await ask(vector(1, { warnings }))).value[0].incomplete).toContain('store eu');
    expect((await ask(vector(0, { warnings }))).obstacle).toBe('failed');
    expect((await ask(vector(0, { isPartial: true }))).obstacle).toBe('failed');
    expect(
      (await ask(success(['up'], { warnings }), { type: 'label-values', label: 'job', seconds: 60 })).obstacle,
    ).toBe('failed');
    expect((await ask(vector(0, { warnings: ['PromQL info: metric might not be a counter'] }))).value).toEqual([]);
  });

  it.each([
    [up, [400, { error: 'parse error' }], 'unavailable', 'parse error'],
    [up, [422, { error: 'too many samples' }], 'unavailable', 'too many samples'],
    [up, [503, { error: 'query timed out' }], 'failed', 'query timed out'],
    [up, [404, 'not found'], 'failed', 'Check the path'],
    [up, [401, 'no org id'], 'failed', 'tenant'],
    [up, [302, ''], 'failed', 'redirect'],
    [up, [200, '<html>Sign in</html>'], 'failed', 'not its API'],
    [{ type: 'scrape-targets' }, [404, ''], 'unavailable', 'scrape targets'],
    [{ type: 'rules' }, [400, 'unsupported path requested'], 'unavailable', 'rules'],
  ])('%j answered with %j is %s', async (query, answer, obstacle, words) => {
    const read = await (await serve('prometheus', () => answer)).ask(query);
    expect(read).toMatchObject({ obstacle, reason: expect.stringContaining(words) });
  });

  it('waits for a silent server once in an investigation, and tries again in the next', async () => {
    const { ask, calls, context } = await serve('prometheus', () => undefined, { timeout: 30 });
    expect((await ask(up)).reason).toBe('Prometheus did not answer within 30 ms.');
    expect((await ask({ type: 'rules' })).obstacle).toBe('failed');
    expect(calls).toHaveLength(1);
    await ask(up, { ...context });
    expect(calls).toHaveLength(2);
  });
});

describe('Loki', () => {
  const query = { type: 'archived-logs', namespace: 'shop', pod: 'api-0', seconds: 3600 };

  /** Three lines share each nanosecond, in two streams. */
  function loki(lines, max = 5000) {
    const all = Array.from({ length: lines }, (_, n) => [
      BigInt(NOW - 1000) * 1_000_000n + BigInt(Math.floor(n / 3)),
      `line ${n}`,
    ]);
    return ({ searchParams: given }) => {
      const limit = Number(given.get('limit'));
      if (limit > max)
        return [400, `max entries limit per query exceeded, limit > max_entries_limit_per_query (${limit} > ${max})`];
      const page = all
        .filter(([ns]) => ns >= BigInt(given.get('start')) && ns < BigInt(given.get('end')))
        .reverse()
        .slice(0, limit);
      const stream = (odd) => ({
        stream: {},
        values: page.filter(([ns]) => ns % 2n === odd).map(([ns, text]) => [`${ns}`, text]),
      });
      return { status: 'success', data: { resultType: 'streams', result: [stream(0n), stream(1n)] } };
    };
  }

  it("pages within a tenant's limit, without losing or repeating a line", async () => {
    const { value } = await (await serve('loki', loki(250, 100))).ask(query);
    expect(value.lines.map(({ text }) => text)).toEqual(Array.from({ length: 250 }, (_, n) => `line ${n}`));
    expect(value.lines[0].at).toBe(new Date(NOW - 1000).toISOString());
    expect(value.cut).toBeUndefined();
  });

  it('keeps the end of a long log, and says so', async () => {
    const { value } = await (await serve('loki', loki(1000, 100))).ask(query);
    expect(value.lines.at(-1).text).toBe('line 999');
    expect(value.cut).toBe(`only the last ${value.lines.length} lines were read from Loki`);
  });

  it('keeps names text', async () => {
    const { ask, requests } = await serve('loki', loki(0));
    expect((await ask({ ...query, pod: 'a.b"}', prefix: true, container: 'c\\' })).state).toBe('absent');
    expect(new URL(requests[0].url, 'http://fake').searchParams.get('query')).toBe(
      String.raw`{namespace="shop", pod=~"a\\.b\"\\}.*", container="c\\"}`,
    );
  });
});

describe('Grafana', () => {
  const query = { type: 'grafana-rule', uid: 'abc' };
  const A = { model: { expr: 'rate(errors[5m])' }, relativeTimeRange: { from: 600 } };
  const above = { evaluator: { type: 'gt', params: [5] } };
  const threshold = { type: 'threshold', expression: 'B', conditions: [above] };
  const reduce = (reducer) => ({ type: 'reduce', expression: 'A', reducer });

  it.each([
    [reduce('last'), threshold, '(rate(errors[5m])) > 5'],
    [reduce('mean'), threshold, '(avg_over_time((rate(errors[5m]))[600s:])) > 5'],
    [
      reduce('last'),
      { type: 'math', expression: '$B > 1 && $B < 9' },
      '(rate(errors[5m])) > 1 and (rate(errors[5m])) < 9',
    ],
    [reduce('last'), { type: 'math', expression: '$B * 2' }, '((rate(errors[5m])) * 2) != 0'],
    [
      reduce('last'),
      { ...threshold, conditions: [{ evaluator: { type: 'within_range', params: [1, 9] } }] },
      '(rate(errors[5m])) > 1 < 9',
    ],
    [
      {},
      { type: 'classic_conditions', conditions: [{ ...above, query: { params: ['A'] }, reducer: { type: 'last' } }] },
      '(rate(errors[5m])) > 5',
    ],
    [{ rawSql: 'select 1' }, threshold, undefined],
    [{ expr: 'count_over_time({a="b"}[1m])', datasource: { type: 'loki' } }, threshold, undefined],
    [threshold, threshold, undefined],
  ])('turns %j and %j into %s', async (B, C, expr) => {
    const data = [
      { refId: 'A', ...A },
      { refId: 'B', model: B },
      { refId: 'C', model: C },
    ];
    const read = await (await serve('grafana', () => ({ title: 'Errors', condition: 'C', for: '1m30s', data }))).ask(
      query,
    );
    expect(read).toMatchObject(
      expr ? { value: { name: 'Errors', expr, forSeconds: 90 } } : { obstacle: 'unavailable' },
    );
  });

  it('falls back to the newer API', async () => {
    const expressions = { B: A, C: { model: threshold, source: true } };
    const spec = { title: 'Errors', trigger: { interval: '30s' }, expressions };
    const { ask } = await serve('grafana', ({ pathname }) => (pathname.startsWith('/apis/') ? { spec } : [404, '']));
    expect((await ask(query)).value).toMatchObject({ expr: '(rate(errors[5m])) > 5', intervalSeconds: 30 });
  });

  it('sends nothing for a UID that is not one', async () => {
    const { ask, requests } = await serve('grafana', () => ({}));
    expect((await ask({ ...query, uid: '../../users' })).state).toBe('absent');
    expect(requests).toEqual([]);
  });
});

describe('health checks', () => {
  it('quotes a failure, and shows no path', async () => {
    const { ask, url } = await serve('healthChecks', () => [503, 'db down'], { path: '/private/health' });
    expect((await ask({ type: 'health-checks' })).value).toEqual([
      { name: 'shop', url, ok: false, outcome: expect.stringMatching(/^503 after \d+ ms: db down$/) },
    ]);
  });

  it('passes a redirect without following it', async () => {
    const { ask, requests } = await serve('healthChecks', () => [302, '']);
    expect((await ask({ type: 'health-checks' })).value[0].ok).toBe(true);
    expect(requests).toHaveLength(1);
  });
});
