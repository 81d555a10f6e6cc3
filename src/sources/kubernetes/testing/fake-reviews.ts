import { json } from 'node:stream/consumers';
import { sendJson, sendStatus } from './fake-api.ts';

const everyone = [
  {
    verbs: ['create'],
    apiGroups: ['authorization.k8s.io'],
    resources: ['selfsubjectaccessreviews', 'selfsubjectrulesreviews'],
  },
];

/**
 * An `intercept` for the fake API that answers self reviews. `rights` may change while it runs.
 * - `everywhere`: cluster-wide rules. `byNamespace`: more rules in each.
 * - `webhook(attributes)`: an authorizer that cannot list its rules. `down`: every answer is 503.
 */
export function answerReviews(rights) {
  function statusOf({ namespace, resourceAttributes }) {
    if (resourceAttributes) return { allowed: rights.webhook?.(resourceAttributes) ?? false };
    return {
      resourceRules: [...everyone, ...(rights.everywhere ?? []), ...(rights.byNamespace?.[namespace] ?? [])],
      nonResourceRules: [{ verbs: ['get'], nonResourceURLs: ['/api/*'] }],
      incomplete: rights.webhook !== undefined,
    };
  }
  return (request, response) => {
    if (request.method !== 'POST') return false;
    if (rights.down) sendStatus(response, 503, 'starting');
    else
      json(request).then(
        ({ kind, spec }) => sendJson(response, 201, { kind, status: statusOf(spec) }),
        () => {},
      );
    return true;
  };
}

export const namespaceObjects = (...names) =>
  names.map((name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } }));
