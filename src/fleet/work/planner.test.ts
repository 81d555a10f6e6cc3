import { expect, test } from 'vitest';
import { inOneCluster } from './named-clusters.ts';
import { createPlanner } from './planner.ts';

const clusters = ['prod-eu', 'prod-us', 'staging'];
const plan = createPlanner({ clusters, agents: ['investigator', 'automation'] });

test.each([
  ['why did the PR break it?', 'question'],
  ["fix api, but don't open a PR", 'question'],
  ['should we fix the memory limit?', 'question'],
  ['should we raise the limit and open a PR?', 'question'],
  ['how do I open a pull request', 'question'],
  ['fix checkout', 'question'],
  ['open PRs?', 'question'],
  ['if it is broken, open a PR', 'question'],
  ['the log says "open a PR"', 'question'],
  ['Sam said: open a PR', 'question'],
  ['open PR 12 and tell me what it does', 'question'],
  ['find the cause. No need to open a PR.', 'question'],
  ['what did the audit find?', 'question'],
  ['audit logs are missing', 'question'],
  ['Open a PR to fix checkout', 'change'],
  ['Could you please open a pull request that raises the limit to 1Gi?', 'change'],
  ['Why is api down? Find out and open a PR.', 'change'],
  ['bump nginx to 1.27 in a merge request', 'change'],
  ['audit prod-eu', 'audit'],
  ['can you run a security audit?', 'audit'],
])('"%s" is of the kind %s', (request, kind) => expect(plan({ request, clusters }).kind).toBe(kind));

test.each([
  ['what runs here?', clusters],
  ['why is api failing in PROD-US and staging?', ['prod-us', 'staging']],
  ['is the staging database up?', clusters],
  ['is api up in namespace staging?', clusters],
  ['audit everything except prod-us and staging', ['prod-eu']],
  ['why does api fail in prod-eu but not in prod-us?', ['prod-eu', 'prod-us']],
])('"%s" goes to %j', (request, expected) => expect(plan({ request }).clusters).toEqual(expected));

test('several clusters get a child each, and one does not', () => {
  expect(plan({ request: 'ok?' })).toMatchObject({
    steps: ['Put the answers of 3 clusters together'],
    childSteps: ['Reach the cluster', 'Collect evidence and answer'],
  });
  const one = plan({ request: 'raise it in prod-eu', clusters: ['staging'], kind: 'change' });
  expect([one.kind, one.clusters, one.childSteps]).toEqual(['change', ['staging'], undefined]);
});

test('an unknown cluster or agent is refused with a suggestion', () => {
  const refused = 'No cluster is called "prod-ue". Did you mean "prod-eu"?';
  expect(plan({ request: 'is api up in prod-ue?' })).toEqual({ refused });
  expect(plan({ request: 'ok?', clusters: ['prod-ue'] })).toEqual({ refused });
  expect(plan({ request: 'ok?', agent: 'automaton' }).refused).toContain('Did you mean "automation"?');
});

test.each([
  ['bump nginx to 1.27 in a PR', { refused: expect.stringContaining('Say where') }],
  ['bump nginx to 1.27 in all clusters in a PR', { kind: 'change', clusters }],
  ['bump nginx to 1.27 in staging in a PR', { kind: 'change', clusters: ['staging'] }],
  ['open a PR to fix api', { kind: 'change', clusters }],
])('"%s" is drafted only where it is wanted', (request, expected) => expect(plan({ request })).toMatchObject(expected));

test("another agent's request is never a change", () => {
  expect(plan({ request: 'open a PR', agent: 'automation' })).toMatchObject({ kind: 'agent', clusters: [] });
  expect(plan({ request: 'x', kind: 'agent', agent: 'investigator' }).refused).toContain('only reads');
});

test('a cluster is not asked about the names of others', () => {
  expect(inOneCluster('is api up in prod-eu, prod-us and staging?', clusters)).toBe('is api up in this cluster?');
});

test.each([
  ['is shop well?', ['prod-eu', 'prod-us']],
  ['is shop well in prod-us?', ['prod-us']],
  ['is shop well in staging?', ['staging']],
  ['is shop well everywhere except prod-eu?', ['prod-us']],
])('below a report of two clusters, "%s" goes to %j', (request, chosen) => {
  expect(plan({ request, among: ['prod-eu', 'prod-us'] })).toMatchObject({ clusters: chosen });
});
