import { expect, it } from 'vitest';
import { raisedLimit } from '../../domain/quantity.ts';
import { memoryWorktree } from '../testing/worktree.ts';
import { api, deployment, draft, edited, filesOf, limitPath } from './testing/orders.ts';

const folder = (text) => memoryWorktree({ commits: [{ files: { 'shop/a.yaml': text } }] });
const killed = edited('oom-killed', limitPath, '128Mi', '192Mi');
const range = (limit) => ({
  ranges: [{ metadata: { name: 'bounds' }, spec: { limits: [{ type: 'Container', ...limit }] } }],
});

it("rounds a raised limit in the old one's style", () => {
  const limits = ['32Mi', '100Mi', '1Gi', '2Gi', '500M', '2G', '134217728'];
  expect(limits.map((each) => raisedLimit(each))).toEqual(['48Mi', '160Mi', '1536Mi', '3Gi', '800M', '3G', '192Mi']);
});

it.each([
  [0, '192Mi', 'Prometheus gave no measure'],
  [100, '192Mi', 'measured a peak of 100Mi in the last 7 days, and its samples miss a spike'],
  [200, '320Mi', "measured a peak of 200Mi in the last 7 days, above today's limit"],
])('raises the limit from a peak of %d Mi, and says what was measured', async (peak, to, why) => {
  const drafted = await draft(folder(deployment), killed, { peak: peak * 2 ** 20 });
  expect(filesOf(drafted)).toEqual({ 'shop/a.yaml': deployment.replace('128Mi', to) });
  expect(drafted.patch.body.why).toContain(why);
});

it('keeps an equal request equal', async () => {
  const text = `${deployment}            requests: { memory: 128Mi }\n`;
  expect(filesOf(await draft(folder(text), killed))).toEqual({ 'shop/a.yaml': text.replaceAll('128Mi', '192Mi') });
});

it('stays within a LimitRange, and raises nothing for a leak', async () => {
  const capped = await draft(folder(deployment), killed, range({ max: { memory: '150Mi' } }));
  expect(filesOf(capped)).toEqual({ 'shop/a.yaml': deployment.replace('128Mi', '150Mi') });
  expect((await draft(folder(deployment), killed, range({ max: { memory: '128Mi' } }))).refused).toContain(
    'LimitRange bounds',
  );
  expect((await draft(folder(deployment), { cause: 'memory-leak' })).refused).toContain('only delay the kill');
});

it('sets any field that an analyzer has worked out', async () => {
  const drafted = await draft(folder(deployment), edited('single-replica', 'spec.minReadySeconds', null, 5));
  expect(drafted.patch).toMatchObject({
    kind: 'set-field',
    effects: [{ fields: [{ path: 'spec.minReadySeconds', to: '5' }] }],
  });
});

const rules =
  'groups:\n  - name: shop\n    rules:\n      - alert: Slow\n        expr: |\n          p99 > 1\n        for: 1m # short\n      - alert: Down\n        expr: up == 0\n';
const indented = (by) => rules.replace(/^(?=.)/gm, ' '.repeat(by));
const flapping = (name, from) => ({
  ...edited('rule-flapping', 'for', from, '5m'),
  object: { ...api, namespace: '', group: '', kind: 'AlertRule', name },
});

it.each([
  ['a rule file', rules],
  [
    'a PrometheusRule',
    `apiVersion: monitoring.coreos.com/v1\nkind: PrometheusRule\nmetadata: { name: r, namespace: shop }\nspec:\n${indented(2)}`,
  ],
  [
    'a ConfigMap',
    `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: r, namespace: shop }\ndata:\n  rules.yml: |\n${indented(4)}`,
  ],
])('changes or adds a `for` in %s', async (_, text) => {
  expect(filesOf(await draft(folder(text), flapping('Slow', '60s')))['shop/a.yaml']).toBe(text.replace('1m', '5m'));
  expect(filesOf(await draft(folder(text), flapping('Down', null)))['shop/a.yaml']).toBe(
    text.replace(/( +)expr: up == 0\n/, '$&$1for: 5m\n'),
  );
});

it('refuses a rule that is missing, changed or defined twice', async () => {
  expect((await draft(folder(rules), flapping('Gone', null))).refused).toContain('No configured repository defines');
  expect((await draft(folder(rules), flapping('Slow', '120s'))).refused).toContain('may be fixed already');
  expect((await draft(folder(`${rules}---\n${rules}`), flapping('Slow', '60s'))).refused).toContain('more than once');
});
