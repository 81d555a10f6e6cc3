import { randomUUID } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createApplication } from './testing/argocd.ts';
import { startGitea } from './testing/gitea.ts';
import { apply, deleteNamespace, kubectl, lab, labPath, until } from './testing/lab.ts';
import { startServer } from './testing/lookout.ts';

const file = 'apps/web.yaml';
const good = `# The shop's front page.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  strategy: { type: Recreate }
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      terminationGracePeriodSeconds: 1
      volumes:
        - { name: site, configMap: { name: site } } # published by the editors, not from Git
      containers:
        - name: web
          image: busybox:1.36
          command: [httpd, -f, -p, "8080", -h, /site]
          volumeMounts: [{ name: site, mountPath: /site }]
          env:
            - name: BANNER
              value: "Winter sale"   # marketing owns this
          readinessProbe: { httpGet: { path: /index.html, port: 8080 }, periodSeconds: 1, timeoutSeconds: 5 }
          # Restart it when it stops serving.
          livenessProbe:
            httpGet:
              path: /index.html # any static page will do
              port: 8080
            initialDelaySeconds: 2
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 2
`;
const mended = good.replace('Winter sale', 'Spring sale');
const bad = mended.replace('path: /index.html #', 'path: /healthz #');

const misspelt = `apiVersion: v1
kind: ConfigMap
metadata: { name: web-config }
data: { database_host: db }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: web
          image: busybox:1.36
          command: [sleep, "3600"]
          env:
            - name: DATABASE_HOST
              valueFrom:
                configMapKeyRef:
                  name: web-config
                  key: databse_host
`;

const opsToken = randomUUID();
const postmortems = mkdtempSync(join(tmpdir(), 'lookout-postmortems-'));
const apps = {} as Record<string, Awaited<ReturnType<typeof createApplication>>>;
let gitea;
let server;
let auditStart;

beforeAll(async () => {
  auditStart = statSync(labPath('LAB_AUDIT_LOG')).size;
  await Promise.all([lab('argocd'), startGitea().then((started) => (gitea = started))]);
  await lab('expose', String(gitea.port));
  const cases = { approved: misspelt, recovers: good, unhelped: good };
  await Promise.all(
    Object.entries(cases).map(async ([name, text]) => {
      apps[name] = await createApplication(gitea, name, { [file]: text });
      if (text === good) await publishSite(apps[name], 'index.html');
    }),
  );
  const sections = {
    clusters: [{ name: 'lab', prometheus: { url: process.env.PROMETHEUS_URL } }],
    repositories: Object.values(apps).map(({ repository }) => repository),
    proposals: { settle: '10s' },
    postmortems: { dir: postmortems },
  };
  server = await startServer(sections, [{ name: 'ops', token: opsToken, can: ['read', 'ask', 'approve'] }]);
  await lab('webhook', `${server.url}/webhook/alertmanager`, server.webhookToken);
});

afterAll(async () => {
  await server?.stop();
  await lab('webhook', 'off');
  await lab('argocd', 'off');
  await Promise.all([gitea?.stop(), ...Object.values(apps).map(({ name }) => deleteNamespace(name))]);
  rmSync(postmortems, { recursive: true });
});

function publishSite({ name }, page) {
  return apply(name, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'site' }, data: { [page]: 'Hello' } });
}

async function api(path, body = undefined) {
  const headers = { authorization: `Bearer ${opsToken}` };
  const sent = body && { method: 'POST', body: JSON.stringify(body) };
  const response = await fetch(`${server.url}/api/v1${path}`, { headers, ...sent });
  return { status: response.status, body: await response.json() };
}

const approve = ({ id, patch }) => api(`/proposals/${id}/approval`, { approve: true, digest: patch.digest });
const inGitea = ({ name }, path) => fetch(`${gitea.url}/${gitea.owner}/${name}/${path}`).then((page) => page.text());
const changedLines = (diff) => diff.split('\n').filter((line) => /^[-+] /.test(line));

/** The first message that tells of the application's proposal in one of these states. */
async function told({ name }, ...states) {
  const matches = ({ proposal }) => proposal?.patch.repository === name && states.includes(proposal.state);
  return (await server.delivery(matches)).proposal;
}

/** Once the good version serves, commits the bad one, and yields that commit. */
async function breakLiveness(app) {
  await until('the first rollout', () => kubectl(app.name, 'rollout', 'status', 'deploy/web', '--timeout=60s'));
  const commit = await gitea.commit(app.name, 'Start the spring sale', { [file]: bad });
  await app.synced(commit);
  return commit;
}

async function mergeAndVerify(app, { published }) {
  const commit = await gitea.merge(app.name, published.number);
  await app.refresh();
  const judged = await told(app, 'worked', 'did-not-help', 'unverified');
  expect(judged.merged.commit).toBe(commit);
  return judged;
}

async function remembered({ fingerprint }) {
  return (await api('/memory')).body.items.find((entry) => entry.fingerprint === fingerprint);
}

test.concurrent('a bad commit is named, its field is reverted, and the recovery is confirmed and written up', async () => {
  const app = apps.recovers;
  const commit = await breakLiveness(app);
  // On a busy machine the first report does not wait for Git, and a revision names the commit.
  const { report, incident } = await server.delivery(
    ({ report }) => report?.findings[0]?.change?.source?.repository === app.name,
  );
  expect(report.findings[0]).toMatchObject({
    cause: 'liveness-probe-failing',
    change: { source: { repository: app.name, commit, author: gitea.owner, subject: 'Start the spring sale' } },
  });

  const open = await told(app, 'open');
  expect(open).toMatchObject({
    incident: incident.id,
    approval: null,
    patch: { kind: 'revert-field', reverts: commit },
  });
  const [pull, ...others] = await gitea.pulls(app.name);
  expect(others).toEqual([]);
  expect(pull).toMatchObject({ draft: true, user: { login: gitea.user }, html_url: open.published.url });
  expect(pull.body).toMatch(/CAUSE.*CHANGE.*WHY.*EXPECT.*RISK/s);
  expect(pull.body).toContain(commit.slice(0, 7));
  expect(changedLines(await inGitea(app, `pulls/${pull.number}.diff`))).toEqual([
    '-              path: /healthz # any static page will do',
    '+              path: /index.html # any static page will do',
  ]);

  const judged = await mergeAndVerify(app, open);
  expect(await inGitea(app, `raw/branch/main/${file}`)).toBe(mended);
  expect(judged).toMatchObject({
    state: 'worked',
    reason: expect.stringMatching(/the expression of Kube\w+ is false on fresh data/),
  });

  const written = () => readdirSync(postmortems).find((name) => name.endsWith(`${incident.id}.md`));
  const postmortem = readFileSync(join(postmortems, await until('the postmortem', written)), 'utf8');
  for (const fact of [app.name, commit.slice(0, 7), gitea.owner, 'Start the spring sale', '/healthz', pull.html_url]) {
    expect(postmortem).toContain(fact);
  }
  expect(postmortem).toMatch(/Time to diagnose: \d.*\n- Time to recover: \d/);
  expect(postmortem).toContain(`merged as ${judged.merged.commit.slice(0, 7)}`);
  expect(await remembered(judged)).toMatchObject({ count: 1, fixes: [{ worked: 1, failed: 0 }] });
  expect(await gitea.pulls(app.name)).toHaveLength(1);
});

test.concurrent('a merged fix that does not help is reported and remembered as such', async () => {
  const app = apps.unhelped;
  await breakLiveness(app);
  const open = await told(app, 'open');
  await publishSite(app, 'home.html');
  const judged = await mergeAndVerify(app, open);
  expect(judged).toMatchObject({
    state: 'did-not-help',
    reason: expect.stringMatching(/^The fix has not helped .* after it reached the cluster\. .*probe/),
  });
  const { fixes } = await remembered(judged);
  expect(fixes.filter(({ summary }) => summary.includes('livenessProbe'))).toMatchObject([{ worked: 0, failed: 1 }]);
});

test.concurrent('a commit in conflict leaves no branch, and a stale or a replayed approval is refused', async () => {
  const app = apps.approved;
  const first = await told(app, 'awaiting-approval');
  expect(first).toMatchObject({ tier: 2, patch: { kind: 'misspelt-key' } });
  const quoted = misspelt.replace('databse_host', '"databse_host"');
  const commit = await gitea.commit(app.name, 'Quote the key', { [file]: quoted });
  expect((await approve(first)).status).toBe(200);
  const { state, reason } = await told(app, 'closed', 'open');
  expect(state).toBe('closed');
  expect(reason).toContain(`Nothing was pushed. Commit ${commit.slice(0, 7)} by ${gitea.owner} changed ${file}`);
  expect([await gitea.branches(app.name), await gitea.pulls(app.name)]).toEqual([['main'], []]);

  const { body: second } = await api('/proposals', { incident: first.incident });
  expect(second.state).toBe('awaiting-approval');
  const refusal = (words) => ({ status: 409, body: { error: expect.stringContaining(words) } });
  expect(await approve({ ...second, patch: first.patch })).toMatchObject(refusal('another diff'));
  expect(await approve(first)).toMatchObject(refusal('already approved by ops'));
  expect(await approve(second)).toMatchObject({ status: 200, body: { approval: { by: 'ops', approved: true } } });
  const { published } = await told(app, 'open');
  expect(await approve(second)).toMatchObject(refusal('already approved by ops'));
  expect(await gitea.pulls(app.name)).toMatchObject([{ number: published.number, draft: false }]);
  expect(changedLines(await inGitea(app, `pulls/${published.number}.diff`))).toEqual([
    '-                  key: "databse_host"',
    '+                  key: "database_host"',
  ]);
});

test('through all of it, Lookout only read the cluster, and logged no token', () => {
  const lines = readFileSync(labPath('LAB_AUDIT_LOG')).subarray(auditStart).toString().split('\n').slice(1, -1);
  const requests = lines.map((line) => JSON.parse(line)).filter(({ userAgent }) => userAgent?.startsWith('lookout'));
  expect(requests.map(({ objectRef }) => objectRef?.resource)).toContain('applications');
  // Asking what it may do is a POST that stores nothing.
  const writes = requests.filter(
    ({ verb, objectRef }) => !/^(get|list|watch)$/.test(verb) && !/^selfsubject\w*reviews$/.test(objectRef?.resource),
  );
  expect(writes).toEqual([]);
  for (const token of [gitea.token, opsToken]) expect(server.log()).not.toContain(token);
});
