import { expect, test } from 'vitest';
import { parseRefusals } from './scheduler-message.ts';

test('the nodes that came nearest to fitting are first, and preemption is left out', () => {
  const message =
    '0/6 nodes are available: 3 node(s) had untolerated taint {node-role.kubernetes.io/control-plane: }, 2 Insufficient memory, ' +
    "1 node(s) didn't match Pod's node affinity/selector. preemption: 0/6 nodes are available: 6 Preemption is not helpful.";
  expect(parseRefusals(message).map(({ obstacle, nodes }) => `${nodes} ${obstacle}`)).toEqual([
    '2 resources',
    '1 selector',
    '3 taint',
  ]);
});
