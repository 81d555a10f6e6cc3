import { builtInKinds, matchKind, refTo } from '../../../domain/kinds.ts';
import { nameOf, type Objects, refOf } from '../../../domain/objects.ts';
import { clip, duration, sentence } from '../../../domain/text.ts';
import { citeCondition, citeObject } from '../../cite.ts';
import { conditionOf, isTrue } from '../../conditions.ts';
import type { Fault, Lead } from '../../fault.ts';
import { ownerOf } from '../../graph/owners.ts';
import { kubectlOn } from '../../kubectl.ts';
import { MINUTE, SECOND, timeOf } from '../../time.ts';
import type { World } from '../../world.ts';
import { overdueBy, stuckDeletion } from './stuck-deletion.ts';

type Namespace = Objects['Namespace'];

/** A namespace that does not finish terminating. Its conditions say what remains. */
export function stuckNamespace(namespace: Namespace, world: World): Fault[] {
  const overdue = overdueBy(namespace, world);
  if (overdue < 25 * SECOND) return [];
  const blocks = (namespace.status?.conditions ?? []).filter(({ status }) => status === 'True');
  if (blocks.length === 0 && namespace.metadata?.finalizers?.length) return stuckDeletion(namespace, world);
  const proven = blocks.some(({ type = '' }) => /Finalizers|Discovery/.test(type));
  if (!proven && overdue < 10 * MINUTE) return [];
  const said = blocks.map(({ message = '' }) => sentence(clip(message, 300)));
  const decisive = blocks.findLast(({ type = '' }) => /Finalizers|Discovery/.test(type))?.message;
  const { deletionTimestamp } = namespace.metadata ?? {};
  return [
    {
      cause: 'deletion-stuck',
      object: refOf(namespace),
      severity: 'warning',
      confidence: blocks.length ? 'high' : 'low',
      title: `Namespace ${nameOf(namespace)} is stuck terminating${decisive ? `: ${clip(decisive, 140)}` : ''}`,
      explanation: [`It was deleted ${duration(overdue)} ago.`, ...said].join(' '),
      symptom: 'is stuck terminating',
      since: timeOf(deletionTimestamp),
      evidence: [citeObject(namespace, { deletionTimestamp }), ...blocks.map((each) => citeCondition(namespace, each))],
      remedy: {
        summary: "Clear what its conditions name. Removing the namespace's own finalizer would orphan its content.",
        commands: [kubectlOn(refOf(namespace), 'describe')],
      },
      leads: world.optional(() => [...remaining(namespace, world), ...undiscovered(namespace)]),
    },
  ];
}

function remaining(namespace: Namespace, world: World): Lead[] {
  const message = conditionOf(namespace, 'NamespaceContentRemaining')?.message ?? '';
  return [...message.matchAll(/(\S+?)\.? has \d+ resource/g)].flatMap(([, resource = '']) => {
    const type = matchKind(resource, builtInKinds) ?? matchKind(resource, world.read({ type: 'kinds' }).value ?? []);
    if (!type) return [];
    const { group, kind } = type;
    const objects = world.read({ type: 'list', group, kind, namespace: nameOf(namespace) }).value ?? [];
    return objects.slice(0, 1).flatMap((object): Lead[] => {
      const link = `still holds ${kind} ${nameOf(object)}`;
      if (!group && ['Pod', 'PersistentVolumeClaim'].includes(kind))
        return [{ link, to: ownerOf(world, object), accepts: ({ cause }) => /deletion|stranded/.test(cause) }];
      return stuckDeletion(object, world).map((fault) => ({ link, fault }));
    });
  });
}

function undiscovered(namespace: Namespace): Lead[] {
  if (!isTrue(namespace, 'NamespaceDeletionDiscoveryFailure')) return [];
  const message = conditionOf(namespace, 'NamespaceDeletionDiscoveryFailure')?.message ?? '';
  const [, group, version] = /([\w.-]+)\/(v\d\w*)/.exec(message) ?? [];
  return group ? [{ link: `cannot list ${group}/${version}`, to: refTo('APIService', '', `${version}.${group}`) }] : [];
}
