import { expect, it } from 'vitest';
import { parseObjects, requestFor } from './targets.ts';

const api = { kind: 'deploy', name: 'api' };
const alerts = [{ labels: { alertname: 'Down' } }];
const live = { defaultNamespace: 'team' };
const file = { defaultNamespace: undefined };
const recording = { ...file, recorded: { targets: [{ type: 'namespace', namespace: 'then' }], alerts: [] } };

it('reads both of the forms that kubectl takes', () => {
  const both = [api, { kind: 'deploy', name: 'web' }];
  expect(parseObjects(['deploy/api', 'deploy/web'])).toEqual(both);
  expect(parseObjects(['deploy', 'api', 'web'])).toEqual(both);
});

it.each([['api'], ['deploy/'], ['/api'], ['shop/deploy/api'], ['deploy/api', 'web']])('refuses %s', (...words) => {
  expect(() => parseObjects(words)).toThrow('does not name an object. Write KIND/NAME');
});

it.each([
  [{}, live, [{ type: 'namespace', namespace: 'team' }]],
  [{}, file, [{ type: 'cluster' }]],
  [{}, recording, [{ type: 'namespace', namespace: 'then' }]],
  [{ namespace: 'shop' }, recording, [{ type: 'namespace', namespace: 'shop' }]],
  [{ namespace: 'shop', allNamespaces: true }, live, [{ type: 'cluster' }]],
  [{ objects: [api] }, live, [{ type: 'object', ...api, namespace: 'team' }]],
  [{ objects: [api], allNamespaces: true }, live, [{ type: 'object', ...api }]],
  [{ objects: [{ kind: 'ns', name: 'shop' }] }, live, [{ type: 'namespace', namespace: 'shop' }]],
  [{ alerts }, live, []],
  [{ alerts }, recording, []],
])('%j over %j targets %j', (asked, source, targets) => {
  expect(requestFor({ objects: [], alerts: [], ...asked }, source)).toEqual({ targets, alerts: asked.alerts ?? [] });
});
