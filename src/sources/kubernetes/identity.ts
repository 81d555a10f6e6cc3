import {
  type Access,
  allows,
  barredAccess,
  breachesOf,
  type PolicyRule,
  resourceText,
  telltaleAccess,
} from '../../domain/permissions.ts';
import type { ClusterSource, ReadContext, SelfReviews } from '../../domain/ports.ts';
import { present, type Read, type Unknown, unknown } from '../../domain/reads.ts';
import { count, listOf } from '../../domain/text.ts';

/** No namespace can have this name, so only cluster-wide bindings apply in it. */
const NOWHERE = 'lookout.cluster-wide';
const AT_ONCE = 4;

/** What an identity may do in one namespace, or with an empty name in all of them. */
export interface Scope {
  namespace: string;
  rules: PolicyRule[];
  /** An authorizer, such as a cloud's IAM, could not list its rules. */
  incomplete: boolean;
  /** Those of `barredAccess` that are allowed. */
  barred: Access[];
  /** Why it is not read-only here. A namespace does not repeat what holds cluster-wide. */
  breaches: string[];
}

export interface Identity {
  everywhere: Scope;
  namespaces: Scope[];
  /** What the survey could not cover. */
  limits: string[];
}

interface Reach {
  /** Looked at first, even if namespaces cannot be listed. */
  namespaces?: string[];
  /** About how many requests may go to namespaces. */
  requests: number;
}

/** A few at a time, and no more after one fails. */
export async function askEach<Item, Answer>(
  items: readonly Item[],
  ask: (item: Item) => Promise<Read<Answer>>,
): Promise<{ state: 'present'; value: Answer[] } | Unknown> {
  const answers: Answer[] = [];
  let failure: Unknown | undefined;
  const queue = items.entries();
  async function work(): Promise<void> {
    for (const [at, item] of queue) {
      if (failure) return;
      const read = await ask(item);
      if (read.state === 'present') answers[at] = read.value;
      else failure ??= read.state === 'unknown' ? read : unknown('failed', 'The cluster serves no access reviews.');
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return failure ?? { state: 'present', value: answers };
}

async function scopeOf(reviews: SelfReviews, namespace: string, context: ReadContext): Promise<Read<Scope>> {
  const listed = await reviews.rules(namespace || NOWHERE, context);
  if (listed.state !== 'present') return listed;
  const { rules, incomplete } = listed.value;
  const inNamespace = incomplete ? telltaleAccess : [];
  const questions = namespace ? inNamespace : barredAccess;
  const answers = await askEach(questions, (access) => reviews.can(access, namespace, context));
  if (answers.state !== 'present') return answers;
  const unlisted = questions.filter((access, at) => answers.value[at] && !allows(rules, access));
  const barred = barredAccess.filter((access) => unlisted.includes(access) || allows(rules, access));
  const breaches = [...breachesOf(rules), ...unlisted.map((access) => `${access.verb} on ${resourceText(access)}`)];
  return present({ namespace, rules, incomplete, barred, breaches });
}

/** Asks the API server what the identity may do: cluster-wide, then in each namespace, since one binding is enough. */
export async function surveyIdentity(
  cluster: ClusterSource,
  reviews: SelfReviews,
  reach: Reach,
  context: ReadContext,
): Promise<Read<Identity>> {
  const wide = await scopeOf(reviews, '', context);
  if (wide.state !== 'present') return wide;
  const everywhere = wide.value;
  if (everywhere.breaches.length > 0) return present({ everywhere, namespaces: [], limits: [] });

  const query = { type: 'list', group: '', kind: 'Namespace', namespace: '' } as const;
  const listed = await cluster.list(query, ({ metadata }) => metadata?.name ?? '', context);
  if (listed.state === 'unknown' && listed.obstacle !== 'forbidden') return listed;
  const first = [...(reach.namespaces ?? []), cluster.defaultNamespace ?? 'default', 'kube-system', 'default'];
  const all = [...new Set([...first, ...(listed.value ?? [])])].filter(Boolean);
  const chosen = all.slice(0, Math.floor(reach.requests / (everywhere.incomplete ? 1 + telltaleAccess.length : 1)));
  const found: Scope[] = [];
  const scopes = await askEach(chosen, async (namespace) => {
    const scope = await scopeOf(reviews, namespace, context);
    if (scope.value?.breaches.length) found.push(scope.value);
    return scope;
  });
  // A breach stands even if a later question goes unanswered.
  if (scopes.state !== 'present')
    return found.length > 0 ? present({ everywhere, namespaces: found, limits: [] }) : scopes;

  const limits: string[] = [];
  if (!listed.value) limits.push(`Namespaces cannot be listed, so only ${listOf(chosen, 8)} were checked.`);
  if (chosen.length < all.length)
    limits.push(`Only ${chosen.length} of ${count(all.length, 'namespace')} were checked.`);
  if ([everywhere, ...scopes.value].some(({ incomplete }) => incomplete)) {
    limits.push('An authorizer cannot list its rules, so it was asked only about the main dangerous rights.');
  }
  return present({ everywhere, namespaces: scopes.value, limits });
}

/** One sentence on why the identity is not read-only, or undefined if it is. */
export function breachText({ everywhere, namespaces }: Identity): string | undefined {
  const places = [everywhere, ...namespaces]
    .filter(({ breaches }) => breaches.length > 0)
    .map(({ namespace, breaches }) => {
      const shown = breaches.slice(0, 3).join('; ') + (breaches.length > 3 ? `; and ${breaches.length - 3} more` : '');
      return `${namespace ? `in namespace ${namespace}` : 'cluster-wide'} it has ${shown}`;
    });
  if (places.length === 0) return undefined;
  const rest = places.length > 1 ? ` It has such rights in ${count(places.length - 1, 'more namespace')}.` : '';
  return `The identity is not read-only: ${places[0]}.${rest}`;
}
