import { expect, test } from 'vitest';
import { lightened } from './pod-pages.ts';

const ownerReferences = [{ name: 'api', controller: true, blockOwnerDeletion: true }];
const managedFields = [{ manager: 'kubelet', fieldsV1: { 'f:metadata': { 'k:{"uid":"1"}': {} }, 'f:spec': {} } }];
const pod = (metadata) => ({ metadata, spec: { nodeName: 'a' } });
const page = (...items) => JSON.stringify({ kind: 'PodList', items });

test('only owned pods lose their managedFields, and text that quotes a pod is kept', () => {
  const owned = pod({ ownerReferences, managedFields });
  const bare = pod({ annotations: { copy: JSON.stringify(owned) }, managedFields });
  expect(lightened(page(owned, bare, owned))).toBe(page(pod({ ownerReferences }), bare, pod({ ownerReferences })));
});

test('another layout stays as it is', () => {
  for (const odd of [
    pod({ ownerReferences, managedFields, name: 'a' }),
    { metadata: { ownerReferences, managedFields } },
  ]) {
    const text = page(odd, pod({ managedFields }));
    expect(lightened(text)).toBe(text);
  }
});
