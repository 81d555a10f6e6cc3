import type { PolicyRule } from '../../domain/permissions.ts';
import type { ReadContext, SelfReviews } from '../../domain/ports.ts';
import { present, type Read, type Unknown, unknown } from '../../domain/reads.ts';
import type { Client } from './client.ts';
import { Failure } from './failures.ts';
import { type Fields, fieldsOf } from './kubeconfig.ts';
import { type Review, reviewPaths } from './paths.ts';
import { parseObject } from './replies.ts';

function unanswered(why: string): Unknown {
  return unknown('failed', `The cluster did not say what this identity may do: ${why}.`);
}

const notAReview = unanswered('the answer is not from a Kubernetes API');

async function ask(client: Client, review: Review, context: ReadContext): Promise<Read<Fields>> {
  const reply = await client.get({ path: reviewPaths[review.kind], review }, context);
  if (reply instanceof Failure) return unanswered(reply.message);
  if (reply.status !== 200 && reply.status !== 201)
    return unanswered(`it answered ${reply.status} to a ${review.kind}`);
  const answer = parseObject(reply.body);
  return answer?.kind === review.kind ? present(fieldsOf(answer.status)) : notAReview;
}

function itemsOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

function ruleOf(value: unknown): PolicyRule {
  const list = (key: string): string[] => itemsOf(fieldsOf(value)[key]).map(String);
  return {
    verbs: list('verbs'),
    apiGroups: list('apiGroups'),
    resources: list('resources'),
    resourceNames: list('resourceNames'),
    nonResourceURLs: list('nonResourceURLs'),
  };
}

/** What `kubectl auth can-i` asks. The API server answers a review and stores nothing. */
export function selfReviews(client: Client): SelfReviews {
  return {
    async can({ verb, group, resource: path }, namespace, context) {
      const [resource, subresource] = path.split('/');
      const spec = { resourceAttributes: { namespace, verb, group, resource, subresource } };
      const status = await ask(client, { kind: 'SelfSubjectAccessReview', spec }, context);
      if (status.state !== 'present') return status;
      return typeof status.value.allowed === 'boolean' ? present(status.value.allowed) : notAReview;
    },
    async rules(namespace, context) {
      const status = await ask(client, { kind: 'SelfSubjectRulesReview', spec: { namespace } }, context);
      if (status.state !== 'present') return status;
      const { resourceRules, nonResourceRules, incomplete } = status.value;
      if (typeof incomplete !== 'boolean') return notAReview;
      return present({ rules: [...itemsOf(resourceRules), ...itemsOf(nonResourceRules)].map(ruleOf), incomplete });
    },
  };
}
