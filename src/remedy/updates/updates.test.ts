import { expect, test } from 'vitest';
import { present, unknown } from '../../domain/reads.ts';
import { createRedactor } from '../../evidence/redact/redactor.ts';
import { affectedBy } from './affected.ts';
import { MAX_PACKAGES, reviewComment } from './comment.ts';
import { takeInventory } from './inventory.ts';
import { remarksIn } from './notes.ts';
import { updatesIn } from './renovate.ts';
import { apiUpdate, notes, podOf, renovateBody, row, workload } from './testing/bodies.ts';
import { isBetween } from './versions.ts';

const parsed = (body, more = {}) =>
  updatesIn(
    { number: 1, url: '', title: '', head: '', author: 'bot', branch: 'renovate/x', body, ...more },
    MAX_PACKAGES,
  );
const review = (body, inventory = { uses: [], gaps: [] }) => reviewComment(parsed(body), inventory, createRedactor());
const withNotes = (text) => renovateBody([row('api', '1.0.0', '1.1.0')], notes('acme/api (api)', { 'v1.1.0': text }));
const inventoryOf = (objects) =>
  takeInventory('prod', { list: async ({ kind }) => present(objects.filter((each) => each.kind === kind)) });
const affected = async (line, objects) =>
  affectedBy(parsed(renovateBody([line])).updates[0], (await inventoryOf(objects)).uses);

test('quotes what lies between the versions, and names the workloads', async () => {
  const inventory = await inventoryOf([podOf('api', 'b4', 'ghcr.io/acme/api:1.2.0')]);
  expect(review(apiUpdate, inventory).split(/\n+/).slice(1, -1)).toEqual([
    '### ghcr.io/acme/api 1.2.0 → 1.4.0',
    '**Releases read:** v1.4.0 and v1.3.0',
    '**Security fixes**',
    '- v1.3.0: Patch CVE-2025-12345 `(#7)`',
    '**Breaking changes**',
    '- v1.4.0: --port is now --listen',
    '**Workloads**',
    '- prod: Deployment shop/api runs 1.2.0',
  ]);
});

test.each([
  ['CRLF', apiUpdate.replaceAll('\n', '\r\n')],
  ['the old arrow', apiUpdate.replace('→', '->')],
  ["GitLab's wording", apiUpdate.replace('This PR', 'This MR')],
  [
    'other columns',
    apiUpdate
      .replace('| Update | Change |', '| Change | [Age](https://example.com) |')
      .replace(/\| minor \| (.*) \|/, '| [$1](https://example.com/diff) | ![age](https://example.com) |'),
  ],
])('%s changes nothing', (_, body) => expect(review(body)).toBe(review(apiUpdate)));

test("takes no other pull request for Renovate's, nor one from a fork", () => {
  const totals = [
    parsed('Bump the API'),
    parsed(apiUpdate.replace(/<!--.*/, ''), { branch: 'feature' }),
    parsed(apiUpdate, { fork: true }),
    parsed(apiUpdate, { branch: 'refs/pull/1/head' }),
    parsed(apiUpdate, { branch: 'deps/api' }),
  ].map(({ total }) => total);
  expect(totals).toEqual([0, 0, 0, 0, 1]);
});

test('gives each package of a group its own notes', () => {
  const rows = [
    row('api', '1.0.0', '1.1.0'),
    row('worker', '1.0.0', '1.1.0'),
    row('db', '1.0.0', '1.1.0', 'minor', 'acme/db'),
    row('nginx', 'ab12ab1', 'cd34cd3', 'digest', 'x/y'),
    row('redis', '', 'cd34cd3', 'pinDigest', 'x/z'),
  ];
  const inner = '<details>\n<summary>More</summary>\n\n- One\n</details>';
  const { updates } = parsed(renovateBody(rows, notes('acme/api (api)', { 'v1.1.0': inner, 'v1.0.1': '- Two' })));
  expect(updates.map(({ kind, releases }) => `${kind} ${releases.length}`)).toEqual([
    'version 2',
    'version 2',
    'version 0',
    'digest 0',
    'pin 0',
  ]);
});

test.each([
  ['v1.10.0', '1.9.0', '1.10.0', true],
  ['v1.9.0', '1.9.0', '1.10.0', false],
  ['k8s-agent-2.1.0', '2.0.0', '2.1.0', true],
  ['release-1.27.3', '1.26-alpine', '1.27-alpine', true],
  ['v1.2.3', '1.2.2-alpine3.19', '1.2.3-alpine3.19', true],
  ['v2.0.0-rc.1', '1.9.0', '2.0.0', true],
  ['v2.0.0', '1.9.0', '2.0.0-rc.1', false],
  ['v2.0.0-rc.10', '2.0.0-rc.2', '2.0.0', true],
  ['v1.30.1+k3s2', 'v1.30.1+k3s1', 'v1.30.1+k3s2', true],
  ['RELEASE.2025-02-01T10-00-00Z', 'RELEASE.2025-01-20T14-49-07Z', 'RELEASE.2025-03-01T00-00-00Z', true],
  ['v3.1.2', '3.1.4rc1', '3.1.4', false],
  ['v3.1.4', '3.1.4b2', '3.1.4', true],
  ['v3.1.4', '3.1.3', '3.1.4rc1', false],
  ['nightly', '1.0.0', '2.0.0', false],
])('%s between %s and %s: %s', (release, from, to, is) => expect(isBetween(release, from, to)).toBe(is));

test.each([
  ['- feat(api)!: rename it', ['breaking']],
  ['- **BREAKING:** rename it', ['breaking']],
  ['- Drop support for Postgres 12', ['breaking']],
  ['#### Removed\n- The v1 API\n#### Fixed\n- A typo', ['breaking']],
  ['**Upgrade notes**\nRun the script', ['breaking']],
  ['#### Breaking changes\n```sh\n# run\nx\n```\n- Ports', ['breaking']],
  ['#### Security\n- Escape names', ['security']],
  ['- See [this](https://example.com/GHSA-2345-6789-cfgh)', ['security']],
  ['- Fix a path traversal in uploads', ['security']],
  ['- Bump x/net for GO-2025-3503', ['security']],
  ['- [CHANGE] Ingester: flush on exit', ['breaking']],
  ['- [chart] feat!: rename it', ['breaking']],
  ['- Store: __Breaking__: new layout', ['breaking']],
  ['- The format is not backwards compatible', ['breaking']],
  ['- The minimum Kubernetes version is now 1.30', ['breaking']],
  ['##### Major Changes\n- Rename the port', ['breaking']],
  ['- Remove the v1beta1 API', ['breaking']],
  ['No breaking changes, except for the port.', ['breaking']],
  ['#### Breaking changes\nNone of the v1 routes work', ['breaking']],
  ['#### Breaking changes\nThere is no migration: export your data first', ['breaking']],
  ['#### Breaking changes\n```diff\n-port\n+listen\n```', ['breaking']],
  ['##### Breaking changes\n##### Features\n- Faster', []],
  ['This release has no\nbreaking changes.', []],
  ['There are no breaking changes.', []],
  ['#### Breaking changes\nNone.', []],
  ['#### Non-breaking changes\n- Faster', []],
  ['Breaking changes: none', []],
  ['- Remove a stray space, and set securityContext', []],
])('%j is %j', (text, topics) => expect(remarksIn(text.split('\n')).map(({ topic }) => topic)).toEqual(topics));

test.each([
  ['missing', renovateBody([row('api', '1.0.0', '1.1.0')])],
  ['cut', withNotes('- Faster').split('</details>')[0]],
  ['cut with a notice', `> This PR body was truncated to 58000 characters.\n\n${withNotes('- Faster')}`],
  ['cut at the limit', withNotes(`${'Faster is '.repeat(90)}\n`.repeat(64))],
  ['empty', withNotes('')],
  ['only a link to the commits', withNotes('**Full Changelog**: <https://example.com/compare/v1.0.0...v1.1.0>')],
  ['only a pointer', withNotes('#### Notes\n\nSee [the changelog](https://example.com/CHANGELOG.md) for details.')],
  ['short of a release', withNotes('- Faster').replace(/(Compare Source[^)]+)/, '$1/compare/api-1.0.5...api-1.1.0')],
])('notes that are %s never clear an update', (_, body) => {
  expect(review(body)).toContain('**Not read**');
  expect(review(body)).toContain('**Breaking changes:** unknown');
});

test('notes that reach back to the old version are whole', () => {
  const body = withNotes('- Faster\n- See the changelog').replace(
    /(Compare Source[^)]+)/,
    '$1/compare/v1.0.0...v1.1.0',
  );
  expect(review(body)).toContain('**Breaking changes:** none found');
});

test.each([
  ['a plain label', 'BREAKING CHANGES:\n\n- Ports moved\n\nIMPROVEMENTS:\n\n- Faster'],
  ['an underlined heading', 'Breaking changes\n-----\n- Ports moved\n\nFeatures\n-----\n- Faster'],
  ['an HTML heading', '<h2>Breaking changes</h2>\n<li>Ports moved</li>\n<h2>Other</h2>\n<li>Faster</li>'],
  ['headings that Renovate made level', '##### Breaking changes\n##### Ports moved\n##### Bug fixes\n- Faster'],
  ['a heading in code style', '### `serve`\n#### Breaking changes\n- Ports moved'],
  ["a heading with another program's version", '### v7.2.0\n#### Breaking changes\n- Ports moved'],
  ['a wrapped line', '#### Breaking changes\n- Ports\n  moved'],
  ['a repeated line', '#### Breaking changes\n- Ports moved\n- Ports moved'],
  ['a warning', '> [!WARNING]\n> Ports moved\n\n- Faster'],
  ['the notice of a cut', '#### Breaking changes\n- Ports moved\n\n> ✂ **Note**\n> \n> MR body was truncated to here.'],
])('quotes the change and no more, given %s', (_, text) => {
  expect(review(withNotes(text))).toContain('**Breaking changes**\n\n- v1.1.0: Ports moved\n\n');
});

test.each([
  [
    '### GitHub Vulnerability Alerts\n\n#### [CVE-2025-1111](https://example.com/GHSA-2345-6789-cfgh)\n\n### Impact\nLike CVE-2019-2222.',
    '- CVE-2025-1111 (GHSA-2345-6789-cfgh)',
  ],
  [
    '### Smuggling by @all\n[CVE-2025-1111](https://example.com) / [GO-2025-3503](https://example.com)\n\n<details>\n<summary>More information</summary>\n\n#### References\n- [CVE-2019-2222](https://example.com)\n</details>',
    '- Smuggling by `@all:` CVE-2025-1111 / GO-2025-3503',
  ],
])("lists Renovate's own advisories, though the notes are silent", (advisory, line) => {
  const comment = review(withNotes('- Faster').replace('---\n\n### Release', `${advisory}\n\n$&`));
  expect(comment).toContain(`**Security advisories**\n\n${line}\n\n`);
  expect(comment).toContain('**Security fixes:** see the advisories above.');
});

test('a security update by its title is not cleared', () => {
  const found = parsed(withNotes('- Faster'), { title: 'Update api to v1.1.0 [SECURITY]' });
  expect(reviewComment(found, { uses: [], gaps: [] }, createRedactor())).toContain('marks this as a security update');
});

test('a major version is breaking without notes', () => {
  expect(review(renovateBody([row('api', '1.9.0', '2.0.0')]))).toContain(': a new major version.');
});

test('hostile notes stay short, inert and free of secrets', () => {
  const token = `ghp_${'a1B2c3'.repeat(6)}`;
  const long = ['[', '](', '<a ', '#', 'no ', 'remove ', '`', '*'].map((part) => `- ${part.repeat(2000)}`);
  const lines = ['#### Security', `- @all <script> ![x](https://example.com/x) ${token}`, '/merge', ...long];
  const comment = review(withNotes(lines.join('\n')));
  expect(comment).toContain('- v1.1.0: `@all` &lt;script&gt; `!x` \\[redacted-1\\]');
  expect(comment).not.toMatch(/^\/merge|example\.com/m);
  expect(comment.length).toBeLessThan(5000);
});

test('a secret that Markdown escapes is hidden too', () => {
  expect(review(withNotes(`#### Security\n- Revoke ghp\\_${'a1B2c3'.repeat(6)}`))).not.toContain('a1B2c3');
});

test('releases past the limit are not taken as read', () => {
  const releases = Object.fromEntries(Array.from({ length: 501 }, (_, at) => [`v1.0.${501 - at}`, '- Faster']));
  const [update] = parsed(renovateBody([row('api', '1.0.0', '1.0.501')], notes('acme/api (api)', releases))).updates;
  expect([update.releases.length, update.cut]).toEqual([500, true]);
});

test('says how many packages it left out', () => {
  const rows = Array.from({ length: 53 }, (_, at) => row(`p${at}`, '1.0.0', '1.0.1'));
  expect(review(renovateBody(rows))).toContain('**Not reviewed:** 3 more packages');
});

test('tells what runs from what is asked for', async () => {
  const init = workload('StatefulSet', 'db', 'postgres:16');
  Object.assign(init.spec.template.spec, { initContainers: [{ image: 'index.docker.io/library/nginx' }] });
  const objects = [
    workload('Deployment', 'web', 'nginx:1.27'),
    podOf('web', 'a1', 'docker.io/library/nginx:1.25'),
    podOf('web', 'b2', 'nginx:1.27', { waiting: { reason: 'ImagePullBackOff' } }),
    workload('CronJob', 'warm', 'nginx:1.26'),
    workload('DaemonSet', 'other', 'registry.example:5000/nginx:1.25'),
    init,
  ];
  expect(await affected(row('nginx', '1.25', '1.27'), objects)).toEqual([
    'prod: Deployment shop/web runs 1.25, and is set to 1.27',
    'prod: CronJob shop/warm is set to 1.26',
    'prod: StatefulSet shop/db is set to latest',
  ]);
  expect(await affected(row('nginx', 'ab12ab1', 'cd34cd3', 'digest'), [objects[1]])).toEqual([
    'prod: Deployment shop/web runs 1.25 digest ab12ab1',
  ]);
});

test('finds a chart by label, in Argo CD and in Flux, and not the image of that name', async () => {
  const metadata = { namespace: 'cd', name: 'cache' };
  const sources = [{ repoURL: 'https://git.example/x' }, { chart: 'redis', targetRevision: '19.0.0' }];
  const objects = [
    workload('StatefulSet', 'cache', 'redis:7.2', { 'helm.sh/chart': 'redis-19.0.0' }),
    workload('StatefulSet', 'ha', 'x', { 'helm.sh/chart': 'redis-ha-19.0.0' }),
    {
      kind: 'Application',
      metadata,
      spec: { sources },
      status: { history: [{ sources, revisions: ['a', '18.0.0'] }] },
    },
    {
      kind: 'HelmRelease',
      metadata,
      status: { history: [{ chartName: 'redis', chartVersion: '17.1.0', status: 'deployed' }] },
    },
  ];
  expect(await affected(row('redis', '19.0.0', '19.1.0'), objects)).toEqual([
    'prod: Application cd/cache runs chart 18.0.0, and is set to chart 19.0.0',
    'prod: StatefulSet shop/cache runs chart 19.0.0',
    'prod: HelmRelease cd/cache runs chart 17.1.0',
  ]);
});

test('finds the old version behind a mirror', async () => {
  const objects = [
    podOf('web', 'a1', 'harbor.example/hub/library/nginx:1.25'),
    podOf('new', 'a1', 'harbor.example/hub/library/nginx:1.26'),
    podOf('api', 'a1', 'harbor.example/ghcr/acme/api:1.2.0'),
    podOf('other', 'a1', 'ghcr.io/not-acme/api:1.2.0'),
  ];
  expect([
    ...(await affected(row('nginx', '1.25', '1.27'), objects)),
    ...(await affected(row('ghcr.io/acme/api', '1.2.0', '1.3.0'), objects)),
  ]).toEqual([
    'prod: Deployment shop/web runs 1.25 from another registry',
    'prod: Deployment shop/api runs 1.2.0 from another registry',
  ]);
});

test('a chart at the old version does not hide the image that is named in full', async () => {
  const objects = [
    podOf('api', 'a1', 'ghcr.io/acme/api:1.1.0'),
    workload('Deployment', 'billing', 'x', { 'helm.sh/chart': 'api-1.2.0' }),
  ];
  expect(await affected(row('ghcr.io/acme/api', '1.2.0', '1.3.0'), objects)).toEqual([
    'prod: Deployment shop/api runs 1.1.0',
  ]);
});

test('workloads at the old version come first, so that a long list does not hide them', async () => {
  const objects = [podOf('a', 'a1', 'postgres:17.1'), podOf('z', 'a1', 'postgres:16.1')];
  expect(await affected(row('postgres', '16.1', '16.2'), objects)).toEqual([
    'prod: Deployment shop/z runs 16.1',
    'prod: Deployment shop/a runs 17.1',
  ]);
});

test('a chart that is scaled to zero does not run', async () => {
  const idle = workload('Deployment', 'cache', 'x', { 'helm.sh/chart': 'redis-19.0.0' });
  Object.assign(idle.spec, { replicas: 0 });
  expect(await affected(row('redis', '19.0.0', '19.1.0'), [idle])).toEqual([
    'prod: Deployment shop/cache is set to chart 19.0.0',
  ]);
});

test('a cluster that cannot be read is a gap', async () => {
  const comment = review(
    apiUpdate,
    await takeInventory('edge', { list: async () => unknown('failed', 'After 31 ms') }),
  );
  expect(comment).toContain('**Gaps**\n\n- Cluster edge could not be read.\n');
  expect(comment).toContain('**Workloads:** none in what could be read.');
});
