import { expect, test } from 'vitest';
import { unknown } from '../domain/reads.ts';
import { Gate } from '../evidence/gate.ts';
import { ask } from './question.ts';
import { inventoryIn } from './question-inventory-words.ts';
import { clusterWith, workload } from './testing/inventory.ts';

const oldPod = {
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: 'api-5d-x', namespace: 'shop', ownerReferences: [{ kind: 'ReplicaSet', name: 'api-5d' }] },
  spec: { containers: [{ name: 'main', image: 'reg.example:5000/shop/server:v1' }] },
};
const node = { kind: 'Node', metadata: { name: 'n1' }, status: { nodeInfo: { kubeletVersion: 'v1.31.2' } } };
const api = workload('api', 'reg.example:5000/shop/server:v2');
const prod = clusterWith('prod', workload('web', 'nginx:1.25.3'), workload('old', 'nginx:1.250', 0), api, oldPod, node);
const asked = async (question, cluster = prod) => (await ask({ question }, new Gate({ cluster }), undefined)).report;

test.each([
  ['which clusters run nginx 1.25?', 'Runs nginx:1.25.3 in Deployment shop/web.'],
  ['do we use nginx:1.250 in shop?', 'Runs nginx:1.250 (scaled to 0) in Deployment shop/old.'],
  ['which clusters run redis?', 'Nothing runs redis.'],
  ['is web on 1.26?', 'Nothing runs web 1.26. It has nginx:1.25.3 in Deployment shop/web.'],
  [
    'what version is api on?',
    'Runs reg.example:5000/shop/server:v1 (in its pods, not its template) in Deployment shop/api; reg.example:5000/shop/server:v2 in Deployment shop/api.',
  ],
  ['which Kubernetes version is each cluster?', 'The nodes run Kubernetes v1.31.2.'],
])('code answers "%s"', async (question, summary) => {
  expect(await asked(question)).toMatchObject({ summary, status: 'concluded', gaps: [], evidence: [{ id: 'e1' }] });
});

test.each(['is api running?', 'why is nginx 1.25 failing?', 'which clusters have problems?', 'is the api image bad?'])(
  '"%s" is not about the inventory',
  (question) => expect(inventoryIn(question)).toBeUndefined(),
);

test('what could not be listed is not said to be absent', async () => {
  const list = async (query, ...rest) =>
    query.kind === 'StatefulSet' ? unknown('forbidden', 'StatefulSets are forbidden.') : prod.list(query, ...rest);
  expect(await asked('which clusters run redis?', { ...prod, list })).toMatchObject({
    summary: 'Nothing that could be read runs redis.',
    status: 'inconclusive',
    gaps: [{ reason: 'StatefulSets are forbidden.' }],
  });
});
