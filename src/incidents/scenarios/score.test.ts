import { expect, test } from 'vitest';
import { parseScenario } from './schema.ts';
import { score } from './score.ts';

const ref = (kind, name) => ({ cluster: 'lab', namespace: 'shop', group: '', kind, name });

const finding = (overrides = {}) => ({
  severity: 'critical',
  cause: 'oom-killed',
  object: ref('Deployment', 'api'),
  affected: [ref('Service', 'api')],
  path: [],
  title: 'api is out of memory',
  explanation: 'Its limit is 32Mi.',
  change: { fields: [{ path: 'containers[api].resources.limits.memory', from: '128Mi', to: '32Mi' }], evidence: [] },
  evidence: ['e1'],
  remedy: { summary: 'Raise it.', commands: [] },
  ...overrides,
});

function scored(findings, expected, status = 'concluded') {
  const evidence = [
    { id: 'e1', excerpt: 'exit code 137' },
    { id: 'e2', excerpt: 'never cited' },
  ];
  const source = `{description: x, namespace: shop, written: x, expect: {status: concluded, findings: ${expected}}}`;
  return score({ status, findings, evidence }, parseScenario(source, 'scenario.yaml').expect);
}

test('a right answer passes on every count', () => {
  const expected = `[{object: [Pod/x, shop/Deployment/api], cause: oom-killed, mentions: [32mi, 137, [absent, raise]],
    omits: never cited, affected: Service/api, change: {field: limits.memory, from: 128Mi, to: 32Mi}}]`;
  expect(scored([finding()], expected)).toEqual({
    passed: true,
    object: true,
    cause: true,
    change: true,
    falseAlarms: 0,
    misses: [],
  });
});

test('cause and change miss apart from the object', () => {
  const result = scored([finding()], '[{object: Deployment/api, cause: app-crash, change: {field: memory, to: 32M}}]');
  expect(result).toMatchObject({ passed: false, object: true, cause: false, change: false, falseAlarms: 0 });
  expect(result.misses).toEqual([
    'cause: expected app-crash, got critical oom-killed on Deployment shop/api ("api is out of memory")',
    'change: expected memory: * -> 32M, got containers[api].resources.limits.memory: 128Mi -> 32Mi',
  ]);
});

test('a null change forbids blame, and a missing one is not scored', () => {
  expect(scored([finding()], '[{object: Deployment/api, change: null}]').change).toBe(false);
  expect(scored([finding({ change: null })], '[{object: Deployment/api, change: null}]').change).toBe(true);
  expect(scored([finding()], '[{object: Deployment/api}]')).toMatchObject({ passed: true, cause: null, change: null });
});

test('the root must come first, and only warnings or worse are false alarms', () => {
  const others = [finding({ object: ref('Service', 'api') }), finding({ object: ref('Pod', 'x'), severity: 'info' })];
  expect(scored([...others, finding()], '[{object: Deployment/api}]')).toMatchObject({ object: false, falseAlarms: 1 });
});

test('an object of that name in another namespace is another object', () => {
  const result = scored([finding()], '[{object: blog/Deployment/api, cause: oom-killed, change: null}]');
  expect(result).toMatchObject({ object: false, cause: false, change: false, falseAlarms: 1 });
});

test('two faults on one object are paired by cause', () => {
  const findings = [finding(), finding({ cause: 'a' }), finding({ cause: 'b' })];
  const expected = ['oom-killed', 'b', 'a'].map((cause) => `{object: Deployment/api, cause: ${cause}}`);
  expect(scored(findings, `[${expected}]`).misses).toEqual([]);
});

test('status and details are named when they miss', () => {
  const expected = '[{object: Deployment/api, mentions: never cited, omits: 137, affected: Deployment/web}]';
  expect(scored([finding({ severity: 'info' })], expected, 'healthy').misses).toEqual([
    'status: expected concluded, got healthy',
    'detail: Deployment/api is info, not critical or warning',
    'detail: Deployment/api does not mention "never cited"',
    'detail: Deployment/api mentions "137"',
    'detail: Deployment/api does not list Deployment/web as affected',
  ]);
});
