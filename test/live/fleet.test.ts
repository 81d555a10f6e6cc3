// Three real API servers, each with the chart's role, through the built command and server. The tests are one story.
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { helm } from './testing/chart.ts';
import { betaObject, deployment, fleetKubeconfig, ground, inGit, startMember } from './testing/fleet.ts';
import { until } from './testing/lab.ts';
import { cliPath, startServer } from './testing/lookout.ts';

const root = mkdtempSync(join(tmpdir(), 'lookout-fleet-'));
const kubeconfig = join(root, 'kubeconfig');
const question = 'which clusters run the image shop/cart?';
const answers = { eu: 'shop/cart:2.0', us: 'shop/cart:2.1', ap: 'shop/cart:2.0' };
const fleet = {};
let server;
let card;

function lookout(...args) {
  const env = { ...process.env, KUBECONFIG: kubeconfig, XDG_STATE_HOME: root, LOOKOUT_TOKEN: server?.apiToken };
  return new Promise((resolve) => {
    execFile(process.execPath, [cliPath(), ...args], { cwd: root, env }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

async function json(...args) {
  const { code, stdout, stderr } = await lookout(...args, '-o', 'json');
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

const audit = ['audit', '--repo', 'gitops', '--target-version', '1.37'];
const tasks = (...args) => json('tasks', ...args, '--server', server.url);
const told = ({ cause, object, clusters = [object.cluster] }) => `${cause} ${object.kind}/${object.name} ${clusters}`;
const apply = ({ kubectl }, ...manifests) => kubectl(['apply', '-f', '-'], manifests.join('\n---\n'));

/** What the clusters have in common. */
const posture = (clusters) => [
  `missing-network-policy Namespace/ops ${clusters}`,
  `missing-network-policy Namespace/shop ${clusters}`,
  `privileged-container Pod/debug ${clusters}`,
  `tenant-no-default-deny Namespace/team-red ${clusters}`,
  `tenant-no-pod-security Namespace/team-red ${clusters}`,
  `tenant-no-quota Namespace/team-red ${clusters}`,
];
const findings = ({ findings }) =>
  findings
    .filter(({ cause }) => cause !== 'upgrade-skips-minor')
    .map(told)
    .sort();

beforeAll(async () => {
  mkdirSync(join(root, 'gitops'));
  for (const [name, text] of Object.entries(inGit)) writeFileSync(join(root, 'gitops', name), text);
  const role = await helm('template', 'lookout', {}, '--show-only', 'templates/rbac.yaml');
  const started = await Promise.allSettled(
    Object.entries(answers).map(async ([name, image]) => {
      fleet[name] = await startMember(root, name);
      await apply(fleet[name], ground, role, ...Object.values(inGit), deployment('cart', image));
    }),
  );
  expect(started.filter(({ status }) => status === 'rejected')).toEqual([]);
  await Promise.all([
    fleet.eu.kubectl(['-n', 'shop', 'set', 'image', 'deploy/api', 'app=shop/api:1.4.1-hotfix']),
    apply(fleet.us, betaObject),
    fleet.ap.kubectl(['-n', 'shop', 'delete', 'configmap/plain']),
  ]);
  writeFileSync(kubeconfig, await fleetKubeconfig([fleet.eu, fleet.us, fleet.ap]));
});

afterAll(async () => {
  await server?.stop();
  await Promise.all(Object.values(fleet).map(({ stop }) => stop()));
  rmSync(root, { recursive: true });
});

test('an audit finds what was planted, once for the fleet, and no drift in what Git applied', async () => {
  const report = await json(...audit, '--all-contexts');
  expect(report).toMatchObject({ status: 'concluded', gaps: [] });
  expect(findings(report)).toEqual(
    [
      'cluster-drift ConfigMap/plain ap',
      'cluster-drift Deployment/api eu',
      'cluster-drift Deployment/cart us',
      'git-drift Deployment/api eu',
      'git-missing ConfigMap/plain ap',
      'removed-api VolumeAttributesClass/fast us',
      ...posture('eu,us,ap'),
    ].sort(),
  );
  const found = (rule) => report.findings.find(({ cause }) => cause === rule);
  expect(found('git-drift')).toMatchObject({
    title: 'Deployment shop/api differs from Git in containers[app].image',
    explanation: expect.stringMatching(/api:1.4.1-hotfix in the cluster \(set by kubectl-set.*api:1.4.0 in Git/),
    file: { path: 'gitops/api.yaml', line: 1 },
  });
  expect(found('removed-api').title).toBe(
    'VolumeAttributesClass fast is written as storage.k8s.io/v1beta1, which Kubernetes 1.37 removes',
  );
});

test('with one cluster stopped, the rest is still open, and nothing of that one is resolved', async () => {
  await fleet.ap.halt();
  const report = await json(...audit, '--all-contexts');
  expect(report).toMatchObject({ status: 'degraded', resolved: [] });
  expect(report.summary).toMatch(/^0 new, 11 still open, 0 resolved\..* Not audited: ap\.$/);
  expect(report.gaps.map(({ reason }) => reason)).toEqual([expect.stringMatching(/^No answer from ap: .*refused/)]);
  // Of two that differ, it is still the one that left Git.
  expect(findings(report)).toContain('cluster-drift Deployment/api eu');
});

test('a fix resolves its finding', async () => {
  await Promise.all([
    apply(fleet.eu, inGit['api.yaml']),
    apply(fleet.us, betaObject.replace('v1beta1', 'v1')),
    ...[fleet.eu, fleet.us].map(({ kubectl }) =>
      kubectl(['-n', 'team-red', 'create', 'quota', 'cap', '--hard=pods=9']),
    ),
  ]);
  const { code, stdout } = await lookout(...audit, '--all-contexts', '--fail-on', 'critical');
  expect(code).toBe(1);
  expect(stdout).toContain('Open      Pod ops/debug runs a privileged container (in eu and us)');
  expect(
    /^Resolved.*?(?=\n\S)/ms
      .exec(stdout)[0]
      .split(/\n? {2,}/)
      .slice(1)
      .sort(),
  ).toEqual([
    'Deployment shop/api differs from Git in containers[app].image (in eu)',
    'Deployment shop/api differs from other clusters in containers[app].image (in eu)',
    'Namespace team-red of tenant red has no ResourceQuota (in eu and us)',
    'VolumeAttributesClass fast is written as storage.k8s.io/v1beta1, which Kubernetes 1.37 removes (in us)',
  ]);
});

function expectAnswers(report, ...names) {
  expect(report.clusters.map(({ name, summary }) => [name, summary])).toEqual(
    Object.entries(answers).map(([name, image]) => [
      name,
      expect.stringContaining(names.includes(name) ? image : 'the connection was refused'),
    ]),
  );
}

test("a question gets both live clusters' answers, and names the gap", async () => {
  const report = await json('ask', '--all-contexts', question);
  expectAnswers(report, 'eu', 'us');
  expect(report).toMatchObject({ status: 'degraded', summary: expect.stringMatching(/No answer from ap\.$/) });
  expect(report.gaps.map(({ reason }) => reason)).toEqual([expect.stringMatching(/^No answer from ap: /)]);
});

test('so does a card on the board, which stays open', async () => {
  const clusters = Object.keys(answers).map((name) => ({ name, context: name, kubeconfig }));
  server = await startServer({ clusters }, [], { requireReadOnlyIdentity: true });
  const { id } = await tasks('add', question);
  card = await until('two answers and a failure', async () => {
    const shown = await tasks('show', id);
    return shown.children.every(({ state, retry }) => state === 'done' || retry) && shown;
  });
  await fleet.ap.restart();
  expect(card).toMatchObject({ state: 'waiting', result: { report: { final: false, status: 'degraded' } } });
  expectAnswers(card.result.report, 'eu', 'us');
  expect(card.result.summary).toMatch(/^Answers from 2 of 3 clusters, none from ap\./);
});

test('the cluster that is back has its findings still open, and SARIF has them with an exception', async () => {
  const exceptions = [{ rule: 'privileged-container', cluster: 'eu', name: 'debug', reason: 'Break glass.' }];
  writeFileSync(join(root, 'except.yaml'), JSON.stringify({ audit: { exceptions } }));
  const { stdout } = await lookout(...audit, '--all-contexts', '--config', 'except.yaml', '-o', 'sarif');
  const { results } = JSON.parse(stdout).runs[0];
  const of = (rule) =>
    results
      .filter(({ ruleId }) => ruleId === rule)
      .map(({ locations, baselineState, suppressions }) => [
        locations[0].physicalLocation.artifactLocation.uri,
        suppressions?.[0]?.justification ?? baselineState,
      ]);
  expect(of('privileged-container')).toEqual([
    ['clusters/us/ops/Pod/debug', 'unchanged'],
    ['clusters/ap/ops/Pod/debug', 'unchanged'],
    ['clusters/eu/ops/Pod/debug', expect.stringContaining('Break glass.')],
  ]);
  expect(of('git-missing')).toEqual([['gitops/estate.yaml', 'unchanged']]);
  expect(of('tenant-no-quota')).toEqual([[expect.stringMatching(/^clusters\/ap\//), 'unchanged']]);
  expect(of('git-drift')).toEqual([]);
});

test('the card then ends whole by itself', async () => {
  const { state, result } = await tasks('show', card.id, '--wait');
  expect([state, result.report.final, result.report.gaps]).toEqual(['done', true, []]);
  expectAnswers(result.report, 'eu', 'us', 'ap');
});

test('by their own audit logs, nothing was written to any cluster', () => {
  for (const { requests } of Object.values(fleet)) {
    const all = requests();
    const others = all.filter(({ verb }) => !['get', 'list', 'watch'].includes(verb));
    expect(all.length).toBeGreaterThan(others.length + 50);
    // A review of one's own rights is a POST that stores nothing.
    expect(others.filter(({ requestURI }) => !/\/selfsubject\w*reviews\b/.test(requestURI))).toEqual([]);
    expect(all.filter(({ requestURI }) => /\/secrets\b/.test(requestURI))).toEqual([]);
  }
});
