import { expect, test } from 'vitest';
import { parseScenario, requestOf } from './schema.ts';

const head = 'description: x\nnamespace: [shop, data]\nexpect: {status: healthy}\n';
const staged = `${head}steps: [{apply: manifests.yaml}]\n`;

test.for([
  ['namespace', { type: 'namespace', namespace: 'shop' }],
  ['cluster', { type: 'cluster' }],
  ['deploy/api', { type: 'object', kind: 'deploy', name: 'api', namespace: 'shop' }],
  ['data/sts/db', { type: 'object', kind: 'sts', name: 'db', namespace: 'data' }],
])('investigate: %s', ([investigate, target]) => {
  const scenario = parseScenario(`${staged}investigate: ${investigate}`, 'a.yaml');
  expect(requestOf(scenario, [])).toEqual({ targets: [target], alerts: [] });
});

test('a byte order mark and CRLF change nothing', () => {
  expect(parseScenario(`\ufeff${staged.replaceAll('\n', '\r\n')}`, 'a.yaml')).toEqual(parseScenario(staged, 'a.yaml'));
});

test.for([
  ['steps: [', 'a.yaml is not valid YAML'],
  [`${staged}exclusiv: true`, 'Unrecognized key: "exclusiv"'],
  [`${head}steps: [{aply: x}]`, 'steps.0: expected one of apply'],
  [`${head}steps: [{wait: {pods: api}}]`, 'expected restarts, state, log or event'],
  [`${staged}investigate: api`, 'investigate: expected'],
  [head, 'expected steps or written'],
  [`${staged}written: The lab has one node.`, 'expected steps or written'],
])('a fault is named: %#', ([source, message]) => {
  expect(() => parseScenario(source, 'a.yaml')).toThrow(message);
});
