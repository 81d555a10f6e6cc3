import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { unknown } from '../domain/reads.ts';
import { Gate } from '../evidence/gate.ts';
import { openFiles } from '../sources/files/open.ts';
import { writeRecording } from '../sources/files/recording.ts';
import { ask } from './question.ts';

const object = (apiVersion, kind, namespace, name, rest = {}) => ({
  apiVersion,
  kind,
  metadata: { name, namespace },
  ...rest,
});
const deployment = (namespace, name) =>
  object('apps/v1', 'Deployment', namespace, name, { spec: { replicas: 0 }, status: { observedGeneration: 1 } });
const items = [
  ...['shop', 'blog', 'default', 'payments'].map((name) => object('v1', 'Namespace', undefined, name)),
  deployment('shop', 'checkout'),
  deployment('shop', 'api'),
  deployment('blog', 'api'),
  deployment('payments', 'ledger'),
  object('v1', 'Service', 'shop', 'checkout'),
  object('v1', 'ConfigMap', 'shop', 'settings'),
  object('v1', 'Pod', 'blog', 'import-once'),
  object('v1', 'Node', undefined, 'node-1'),
];

let cluster: Awaited<ReturnType<typeof openFiles>>['cluster'];
beforeAll(async () => {
  const folder = mkdtempSync(join(tmpdir(), 'lookout-question-'));
  writeFileSync(join(folder, 'all.json'), JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  ({ cluster } = await openFiles([join(folder, 'all.json')]));
  rmSync(folder, { recursive: true });
});

async function asked(question, given = {}, source = cluster) {
  const { report, request } = await ask({ question, ...given }, new Gate({ cluster: source }), undefined);
  const targets = request.targets.map(({ type, namespace, name }) =>
    type === 'cluster' ? '*' : [namespace, name].filter(Boolean).join('/'),
  );
  const missing = report.gaps.filter(({ source }) => source === 'question').map(({ reason }) => reason);
  return { report, targets, missing };
}

const inBlog = { request: { targets: [{ type: 'namespace', namespace: 'blog' }], alerts: [] } };

test.each([
  ['why is checkout failing in shop?', {}, ['shop/checkout']],
  ["What is Checkout's problem", inBlog, ['shop/checkout']],
  ['what about `deploy/api` -n blog', {}, ['blog/api']],
  ['is shop/api well?', {}, ['shop/api']],
  ['is api well?', {}, ['shop/api', 'blog/api']],
  ['is api well?', inBlog, ['blog/api']],
  ['is api well?', { namespace: 'shop' }, ['shop/api']],
  ['is api in shop well?', { namespace: 'blog' }, ['shop/api']],
  ['can checkout reach payments?', {}, ['shop/checkout', 'payments']],
  ['what did import-once log?', {}, ['blog/import-once']],
  ['who edited configmap settings in the shop namespace', {}, ['shop/settings']],
  ['is node-1 full?', { namespace: 'shop' }, ['node-1']],
  ['anything wrong in blog?', {}, ['blog']],
  ['what is the default I/O limit, and is it broken?', inBlog, ['blog']],
  ['why are pods failing in this namespace now?', { namespace: 'shop' }, ['shop']],
  ['which namespace is unwell?', {}, ['*']],
  ['¿qué pasa?', {}, ['*']],
])('"%s" with %j is about %j', async (question, given, targets) => {
  expect(await asked(question, given)).toMatchObject({ targets, missing: [] });
});

test.each([
  ['why is deploy/chekout down in shop', {}, ['shop'], /no Deployment "chekout".* Did you mean "checkout"\?/],
  ['why is chekout failing', inBlog, ['blog'], /named "chekout"\. Did you mean "checkout"\?/],
  ['what killed checkout-7d9f8b6c4-x2x9z', {}, ['shop/checkout'], /named "checkout-7d9f8b6c4-x2x9z"/],
  ['anything wrong in shopp?', {}, ['*'], /namespace "shopp"\. Did you mean "shop"\?/],
  ['anything wrong?', { namespace: 'gone' }, ['*'], /namespace "gone"/],
  ['show secret/db', { namespace: 'shop' }, ['shop'], /never reads Secrets/],
])('"%s" with %j says what does not exist', async (question, given, expected, said) => {
  const { report, targets, missing } = await asked(question, given);
  expect({ targets, missing }).toEqual({ targets: expected, missing: [expect.stringMatching(said)] });
  expect(report.summary).toMatch(said);
  expect(report.status).not.toBe('healthy');
});

test('finds a name with the rights to one namespace only', async () => {
  const list = async (query, ...rest) =>
    query.namespace === 'blog' ? cluster.list(query, ...rest) : unknown('forbidden', 'No.');
  expect((await asked('is api well?', inBlog, { ...cluster, list })).targets).toEqual(['blog/api']);
});

test('says that no model is configured, and refuses an empty or long question', async () => {
  const { report } = await asked('why is checkout failing');
  expect(report.gaps.at(-1).reason).toMatch(
    /^No model is configured, so this is what code found in Deployment shop\/checkout/,
  );
  await expect(asked(' \n')).rejects.toThrow('The question is empty.');
  await expect(asked('x'.repeat(2001))).rejects.toThrow('has 2,001 characters, and the limit is 2000');
});

test('any question gets a report', async () => {
  const word = fc.oneof(
    fc.string(),
    fc.constantFrom('in', 'namespace', '-n', 'pod', 'deploy/x', 'ns/x', 'a/b/c', 'api', 'shop', 'is', 'down'),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(word), async (words) => (await asked(`why ${words.join(' ')}`)).targets.length > 0),
    { numRuns: 25 },
  );
});

test.each(['why is checkout failing in shop?', 'which version of Kubernetes is this?'])(
  'the answer to "%s" names once what the files held unread',
  async (question) => {
    const source = { ...cluster, skipped: ['Kustomize was not run.'] };
    const { report } = await ask({ question }, new Gate({ cluster: source }), undefined);
    expect(report.gaps.filter(({ reason }) => reason === 'Kustomize was not run.')).toHaveLength(1);
  },
);

test('a recording keeps what the files held unread, redacted', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'lookout-question-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const gate = new Gate({ cluster: { ...cluster, skipped: ['Not read: acme.bin.'] }, redact: [/acme/g], record: true });
  const question = 'why is checkout failing in shop?';
  const { report } = await ask({ question }, gate, undefined);
  await writeRecording(join(folder, 'r.json'), gate.recording({ targets: [], alerts: [] }));

  const replayed = await ask({ question }, new Gate(await openFiles([join(folder, 'r.json')])), undefined);
  expect(replayed.report.gaps).toEqual(report.gaps);
  expect(report.gaps).toContainEqual({ source: 'kubernetes', reason: expect.stringMatching(/^Not read: (?!acme)/) });
});
