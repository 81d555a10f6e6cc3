import { groupBy, maxBy } from '../../../diagnose/collections.ts';
import { findBuiltIn } from '../../../domain/kinds.ts';
import { groupOf, type KubeObject, nameOf, namespaceOf, type Ref, refOf } from '../../../domain/objects.ts';
import { fieldAt } from '../../../domain/queries.ts';
import { absent, present, type Read } from '../../../domain/reads.ts';
import type { Gate } from '../../../evidence/gate.ts';
import { removalOf } from '../checks/removed-apis-table.ts';
import { type Drift, driftOf } from './compare.ts';
import { isTransient, scales, unexcused } from './excuses.ts';
import type { Render } from './renders.ts';

/** An object in Git, and its counterpart. */
export interface Pair {
  ref: Ref;
  /** Redacted. */
  wanted: KubeObject;
  /** Undefined for what is never compared: a Secret, a hook, or a part of an origin that was not rendered. */
  live: Read<KubeObject> | undefined;
  drifts: Drift[];
}

export function isSecret({ group, kind }: Ref): boolean {
  return group === '' && kind === 'Secret';
}

/** The server keeps an object of a removed API under the group that replaced it. */
function servedRef(object: KubeObject): Ref {
  const replacement = removalOf(object.apiVersion, object.kind)?.replacement;
  return { ...refOf(object), ...(replacement && { group: groupOf(replacement) }) };
}

async function isNamespaced(gate: Gate, { group, kind }: Ref): Promise<boolean> {
  if (kind === 'CustomResourceDefinition' || kind === 'PodSecurityPolicy') return false;
  const known =
    findBuiltIn({ group, kind }) ??
    (kind === 'Secret' ? [] : (await gate.read({ type: 'kinds' })).value)?.find(
      (each) => each.group === group && each.kind === kind,
    );
  return known?.namespaced ?? true;
}

/** For manifests that leave it to `kubectl -n`: the namespace that has the most of them. */
async function likelyNamespace(gate: Gate, refs: Ref[]): Promise<string> {
  const homes = await Promise.all(
    refs
      .filter((ref) => !isSecret(ref))
      .map(async ({ group, kind, name }) => {
        const all = await gate.read({ type: 'list', group, kind, namespace: '' });
        return (all.value ?? []).filter((each) => nameOf(each) === name).map(namespaceOf);
      }),
  );
  return maxBy(groupBy(homes.flat(), String).values(), ({ length }) => length)?.[0] ?? 'default';
}

/** One list serves a kind in a namespace. Only a `get` tells whether a file proves an object absent. */
async function counterpart(gate: Gate, { group, kind, namespace, name }: Ref): Promise<Read<KubeObject>> {
  if (!gate.cluster.live) return gate.read({ type: 'get', group, kind, namespace, name });
  const list = await gate.read({ type: 'list', group, kind, namespace });
  if (list.state !== 'present') return list;
  const found = list.value.find((each) => nameOf(each) === name);
  return found ? present(found) : absent;
}

async function pairOf(gate: Gate, { owner, obstacle }: Render, object: KubeObject, ref: Ref): Promise<Pair> {
  if (obstacle || isSecret(ref) || isTransient(object)) {
    const wanted = { apiVersion: object.apiVersion, kind: object.kind, metadata: { name: ref.name } };
    return { ref, wanted, live: undefined, drifts: [] };
  }
  const read = await counterpart(gate, ref);
  const autoscalers =
    read.value && fieldAt(read.value, 'spec.replicas') !== undefined
      ? await gate.read({
          type: 'list',
          group: 'autoscaling',
          kind: 'HorizontalPodAutoscaler',
          namespace: ref.namespace,
        })
      : undefined;
  // Either side may reveal a secret that stands bare in the other, so the live one is redacted once more.
  const wanted = gate.redactor.object(object);
  if (!read.value) return { ref, wanted, live: read, drifts: [] };
  const live = gate.redactor.object(read.value);
  const autoscaled = autoscalers?.value?.some((each) => scales(each, live));
  const circumstances = { wanted, live, owner, autoscaled, samePlaceholders: gate.cluster.live };
  return { ref, wanted, live: present(live), drifts: unexcused(driftOf(wanted, live), circumstances) };
}

/** With `namespace`, only the objects in it. */
export async function pairsOf(gate: Gate, render: Render, namespace: string): Promise<Pair[]> {
  // Flux moves every object to its target, whatever namespace the object names.
  const forced = render.owner?.kind === 'Kustomization' ? render.origin.namespace : undefined;
  const typed = await Promise.all(
    render.objects.map(async (object) => {
      const ref = servedRef(object);
      return { object, ref, namespaced: await isNamespaced(gate, ref) };
    }),
  );
  const homeless = typed.filter(({ ref, namespaced }) => namespaced && !ref.namespace).map(({ ref }) => ref);
  const fallback = render.origin.namespace || namespace || (await likelyNamespace(gate, homeless));
  const placed = typed
    .map(({ object, ref, namespaced }) => ({
      object,
      ref: { ...ref, namespace: namespaced ? forced || ref.namespace || fallback : '' },
    }))
    .filter(({ ref }) => !namespace || ref.namespace === namespace)
    .filter(({ ref }) => !`${ref.namespace}${ref.name}`.includes('${'));
  return Promise.all(placed.map(({ object, ref }) => pairOf(gate, render, object, ref)));
}
