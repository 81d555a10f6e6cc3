import { expect, it } from 'vitest';
import { rule } from './policy.ts';

const policy = {
  tiers: { 1: 'open', 2: 'ask', 3: 'report' },
  allow: ['memory-limit', 'revert-field'],
  draftReverts: true,
};
const proven = { matches: 12, successes: 12 };

function effect(id, path = 'spec.x', to = '1', action = 'change') {
  const [kind, name, namespace = 'shop'] = id.split('/');
  return { object: { kind, name, namespace }, action, fields: [{ path, from: '2', to }] };
}

const patch = (kind, rest = {}) => ({ kind, effects: [effect('Deployment/api')], ...rest });

it.each([
  [12, 12, 'memory-limit', 1, 'open'],
  [2, 2, 'memory-limit', 2, 'ask'],
  [19, 20, 'model', 3, 'report'],
  [4, 4, 'memory-limit', 2, 'ask'],
  [5, 5, 'memory-limit', 1, 'open'],
  [9, 10, 'memory-limit', 1, 'open'],
  [89, 100, 'memory-limit', 2, 'ask'],
])('%i of %i for %s is tier %i: %s', (successes, matches, kind, tier, action) => {
  expect(rule(patch(kind), { matches, successes }, policy)).toMatchObject({ tier, action, draft: false });
});

it.each([
  ['deletes', [effect('ConfigMap/api', '', null, 'delete')]],
  ['storage', [effect('PersistentVolumeClaim/data')]],
  ['storage', [effect('StatefulSet/db', 'spec.volumeClaimTemplates[0].spec.resources.requests.storage')]],
  ['immutable', [effect('Deployment/api', 'spec.selector.matchLabels.app')]],
  ['access', [effect('RoleBinding/api', 'subjects', 'x', 'create')]],
  ['scales to zero', [effect('Deployment/api', 'spec.replicas', '0')]],
  ['more than one service', [effect('Deployment/api'), effect('Deployment/api-worker')]],
  ['more than one service', [effect('Deployment/api'), effect('Service/web')]],
  ['more than one service', [effect('Deployment/api'), effect('Service/api/other')]],
  ['more than one service', [effect('ValidatingWebhookConfiguration/all/')]],
])('gives tier 3 for %s, whatever the record', (why, effects) => {
  const reason = expect.stringContaining(why);
  expect(rule(patch('memory-limit', { effects }), proven, policy)).toMatchObject({ tier: 3, reason });
});

it('gives tier 3 for what others use too', () => {
  expect(rule(patch('memory-limit', { shared: 'its base is also used by test' }), proven, policy)).toMatchObject({
    tier: 3,
    reason: 'Tier 3: it touches more than one service, since its base is also used by test.',
  });
});

it('counts a workload with its own ConfigMap and Service as one service', () => {
  const workload = effect('Deployment/api', 'spec.template.spec.volumes[v].configMap.name', 'settings');
  const effects = [
    workload,
    effect('ConfigMap/api-env'),
    effect('ConfigMap/settings'),
    effect('Service/api', 'spec.selector.app'),
  ];
  expect(rule(patch('memory-limit', { effects }), proven, policy).tier).toBe(1);
});

it('opens a revert as a draft unless that is turned off, and never pushes what was not rendered', () => {
  const none = { matches: 0, successes: 0 };
  expect(rule(patch('revert-field'), none, policy)).toMatchObject({ tier: 2, action: 'open', draft: true });
  expect(rule(patch('revert-field'), none, { ...policy, draftReverts: false }).action).toBe('ask');
  const bold = { ...policy, tiers: { 1: 'open', 2: 'open', 3: 'open' } };
  expect(rule(patch('revert-field', { unrendered: 'No helm.' }), proven, bold)).toMatchObject({
    tier: 3,
    action: 'report',
  });
});
