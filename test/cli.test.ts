import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';

// A copy of the bundle with only its one dependency beside it, as in an installed package.
const dir = mkdtempSync(join(tmpdir(), 'lookout-cli-'));
const cli = join(dir, 'dist/cli.js');

function start(line, { input = '', cwd = dir, env = {} } = {}) {
  const child = spawn(process.execPath, [cli, ...line.split(' ').filter(Boolean)], { cwd, env: { HOME: dir, ...env } });
  child.stdin.on('error', () => {}).end(input);
  return child;
}

async function lookout(line, options) {
  const child = start(line, options);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code, stdout, stderr };
}

async function reportOf(line, options) {
  const { code, stdout, stderr } = await lookout(`${line} -o json`, options);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return JSON.parse(stdout);
}

function unpullable(name) {
  const image = 'registry.test/checkout:v2';
  const waiting = { reason: 'ImagePullBackOff', message: `Back-off pulling image "${image}": manifest unknown` };
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, namespace: 'shop', uid: name, creationTimestamp: '2026-03-01T03:00:00Z' },
    spec: { nodeName: 'node-1', containers: [{ name: 'app', image }] },
    status: {
      phase: 'Pending',
      conditions: [{ type: 'Ready', status: 'False', lastTransitionTime: '2026-03-01T03:10:00Z' }],
      containerStatuses: [{ name: 'app', image, ready: false, restartCount: 0, state: { waiting } }],
    },
  };
}

const shop = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } };
const listOf = (...items) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
const broken = listOf(shop, unpullable('checkout'));
const many = listOf(...Array.from({ length: 300 }, (_, n) => unpullable(`checkout-${n}`)));
const alertOn = (pod) => ({
  status: 'firing',
  labels: { alertname: 'KubePodNotReady', namespace: 'shop', pod },
  startsAt: '2026-03-01T03:05:00Z',
});

// It hangs up on every caller, as a load balancer with no API server behind it does.
const deadCluster = createServer((socket) => socket.destroy());

beforeAll(async () => {
  cpSync('dist', join(dir, 'dist'), { recursive: true });
  mkdirSync(join(dir, 'node_modules'));
  symlinkSync(resolve('node_modules/libsql'), join(dir, 'node_modules/libsql'), 'junction');
  await once(deadCluster.listen(0, '127.0.0.1'), 'listening');
  mkdirSync(join(dir, 'configured'));
  const files = {
    'package.json': '{"type": "module"}',
    'broken.json': broken,
    'many.json': many,
    'bad.yaml': 'apiVersion: v1\nkind: Pod\nmetadata: {name: [x\n',
    'other.json': '{"hello": "world"}',
    'alert.json': `\ufeff// Saved by hand\r\n${JSON.stringify({ status: 'firing', alerts: [alertOn('checkout')] })}`,
    'typo.yaml': 'sever: {}',
    'configured/lookout.yaml': "redact: {patterns: ['(?i)REGISTRY\\.test']}",
    kubeconfig: JSON.stringify({
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': 'production',
      contexts: [{ name: 'production', context: { cluster: 'dead', user: 'nobody' } }],
      clusters: [{ name: 'dead', cluster: { server: `https://127.0.0.1:${deadCluster.address().port}` } }],
      users: [{ name: 'nobody', user: { token: 'none' } }],
    }),
  };
  for (const [name, contents] of Object.entries(files)) writeFileSync(join(dir, name), contents);
});

afterAll(() => {
  deadCluster.close();
  rmSync(dir, { recursive: true });
});

describe.concurrent('lookout', () => {
  it('prints its version, and its help when given nothing', async () => {
    const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
    expect(await lookout('--version')).toEqual({ code: 0, stdout: `${version}\n`, stderr: '' });
    expect(await lookout('')).toMatchObject({ code: 0, stdout: expect.stringContaining('Usage: lookout') });
  });

  it('demo names the cause and the change', async () => {
    const { code, stdout, stderr } = await lookout('demo');
    expect(code).toBe(0);
    expect(stdout).toMatch(/^CRITICAL {2}.*shop\/api.*liveness/);
    expect(stdout).toContain('livenessProbe.httpGet.path: /healthz -> /health\n');
    expect(stdout).not.toContain('\x1b');
    expect(stderr).toContain('lookout investigate -A');
  });
});

describe.concurrent('investigate', () => {
  const checkout = [{ object: { kind: 'Pod', namespace: 'shop', name: 'checkout' } }];

  it.each([
    'investigate --from broken.json',
    'investigate po checkout -n=shop --from -',
    '-n shop --from broken.json investigate pod/checkout',
    'investigate --alert alert.json --from broken.json',
  ])('%s finds the broken pod', async (line) => {
    expect(await reportOf(line, { input: broken })).toMatchObject({ status: 'concluded', findings: checkout });
  });

  it('prints the report and exits 1 when --fail-on is met, in any letter case', async () => {
    const { code, stdout } = await lookout('investigate --from broken.json --fail-on Warning -oMARKDOWN');
    expect(code).toBe(1);
    expect(stdout).toMatch(/^## (CRITICAL|WARNING): .*checkout/);
  });

  it('replays a recording to the same findings', async () => {
    const first = await reportOf('investigate pod/checkout --from broken.json --record saved.json.gz');
    expect(first.findings).toMatchObject(checkout);
    expect(await reportOf('investigate --from saved.json.gz')).toMatchObject({
      subject: first.subject,
      findings: first.findings,
    });
  });

  it('still prints the report when the recording cannot be saved', async () => {
    const { code, stdout, stderr } = await lookout('investigate --from broken.json --record broken.json/x.json');
    expect(code).toBe(2);
    expect(stdout).toContain('checkout');
    expect(stderr).toMatch(/^lookout: .*broken\.json\/x\.json.*\n$/);
  });

  it('redacts by the patterns of ./lookout.yaml', async () => {
    const report = await reportOf('investigate --from ../broken.json', { cwd: join(dir, 'configured') });
    expect(report.findings).toMatchObject(checkout);
    expect(JSON.stringify(report)).not.toContain('registry.test');
  });

  it('flushes a report larger than a pipe holds', async () => {
    const report = await reportOf('investigate --from many.json');
    expect(JSON.stringify(report).length).toBeGreaterThan(65_536);
  });

  it('is quiet when its reader goes away', async () => {
    const child = start('investigate --from broken.json');
    child.stdout.destroy();
    const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, 'close')]);
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  });
});

describe.concurrent('sweep', () => {
  it('remembers the previous sweep, and survives a damaged history', async () => {
    const env = { XDG_STATE_HOME: join(dir, 'state') };
    const states = async () => (await reportOf('sweep --from broken.json', { env })).findings.map((f) => f.sweep.state);
    expect([await states(), await states()]).toEqual([['new'], ['open']]);
    const folder = join(dir, 'state/lookout/sweeps');
    writeFileSync(join(folder, readdirSync(folder)[0]), '{"format":');
    expect(await lookout('sweep --from broken.json --fail-on warning', { env })).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('1 new, 0 still open'),
      stderr: expect.stringContaining('damaged'),
    });
  });

  it('only notes a history that cannot be saved', async () => {
    expect(await lookout('sweep --from broken.json', { env: { XDG_STATE_HOME: join(dir, 'broken.json') } })).toEqual({
      code: 0,
      stdout: expect.stringContaining('checkout'),
      stderr: expect.stringMatching(/^lookout: Cannot save this sweep.*\n$/),
    });
  });
});

describe.concurrent('eval', () => {
  it('scores each scenario and the total, and exits 0 despite a miss', async () => {
    for (const name of ['checkout', 'other']) {
      const folder = join(dir, 'scenarios', name);
      const expected = { status: 'concluded', findings: [{ object: `Pod/${name}` }] };
      const scenario = { description: name, namespace: 'shop', written: 'by a test', expect: expected };
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, 'scenario.yaml'), JSON.stringify(scenario));
      writeFileSync(join(folder, 'cluster.yaml'), broken);
    }
    expect(await reportOf('eval')).toMatchObject({
      total: { passed: { right: 1, of: 2 }, object: { right: 1, of: 2 }, cause: { right: 0, of: 0 }, falseAlarms: 1 },
      scenarios: [
        { name: 'checkout', passed: true },
        { name: 'other', passed: false },
      ],
    });
    expect((await lookout('eval -o markdown')).stdout).toContain('| Total | 1/2 | 1/2 | 0/0 | 0/0 | 1 |\n');
  });
});

describe.concurrent('bad input gets one line and no report', () => {
  it.each([
    ['investigate --kubeconfig missing', 2, /kubeconfig.*missing/],
    ['investigate --kubeconfig bad.yaml', 2, /bad\.yaml/],
    ['investigate --kubeconfig kubeconfig --context prodution', 2, /"prodution".*Did you mean "production"/],
    ['investigate --kubeconfig kubeconfig --record never.json', 3, /127\.0\.0\.1/],
    ['investigate --from broken.json -n shpo', 2, /"shpo".*Did you mean "shop"/],
    ['investigate --from broken.json pod/chekout -n shop', 2, /chekout.*Did you mean .*checkout/],
    ['investigate --from broken.json deploymnet/api', 2, /deploymnet.*Did you mean/],
    ['investigate --from bad.yaml', 2, /bad\.yaml.*line \d/],
    ['investigate --from other.json', 2, /no Kubernetes objects/],
    ['investigate --from missing.json', 2, /missing\.json/],
    ['investigate --from broken.json --alert bad.yaml', 2, /"bad\.yaml" is not valid JSON/],
    ['investigate --from broken.json --alert other.json', 2, /alerts/],
    ['investigate --from broken.json --record ./broken.json', 2, /would overwrite/],
    ['investigate --from - --alert -', 2, /Only one flag can read standard input/],
    ['investigate --config typo.yaml', 2, /typo\.yaml, line 1: .*Did you mean "server"/],
    ['investigate -o yaml', 2, /--format must be one of text, markdown, json/],
    ['investigate --namespce shop', 2, /Unknown option '--namespce'\. Did you mean --namespace\?/],
    ['sweep --kubeconfig kubeconfig', 3, /127\.0\.0\.1/],
    ['eval nowhere', 2, /no folder "nowhere"/],
    ['rules', 2, /--prometheus/],
    ['investgate', 2, /Did you mean investigate\?/],
    ['-n shop', 2, /Name a command/],
    ['serve --from broken.json', 2, /webhookToken is not set/],
  ])('%s', async (line, expected, cause) => {
    const { code, stdout, stderr } = await lookout(line);
    expect(stderr).toMatch(/^lookout: [^\n]+\n$/);
    expect(stderr).toMatch(cause);
    expect({ code, stdout }).toEqual({ code: expected, stdout: '' });
    expect(existsSync(join(dir, 'never.json'))).toBe(false);
  });
});
