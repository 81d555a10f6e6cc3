import { nameOf, namespaceOf, type Objects, type Pod } from '../../../domain/objects.ts';
import { formatSelector } from '../../../domain/selectors.ts';
import { listOf } from '../../../domain/text.ts';
import { touching } from '../../changes/touches.ts';
import { citeObject } from '../../cite.ts';
import type { World } from '../../world.ts';
import { claimNames, usersOf, volumesOf } from '../storage/claims.ts';
import { matchesTerms, type Placement, type Reading, type requiredTerms } from './placement.ts';

type Terms = ReturnType<typeof requiredTerms>;

function termsOf(volume: Objects['PersistentVolume']): Terms {
  return volume.spec?.nodeAffinity?.required?.nodeSelectorTerms ?? [];
}

/** For each of the pod's bound volumes, the nodes that can reach it. */
export function volumeTerms(pod: Pod, world: World): Terms[] {
  return volumesOf(pod, world).map(termsOf);
}

export function volumeOutOfReach({ pod, world, open, refusals }: Placement): Reading {
  const common = {
    cause: 'volume-placement-conflict',
    touches: touching([/volumes|nodeSelector|nodeAffinity/, 2]),
  };
  if (refusals.some(({ text }) => text.includes('ReadWriteOncePod'))) {
    const claims = claimNames(pod);
    const holders = claims
      .flatMap((claim) => usersOf(world, namespaceOf(pod), claim))
      .filter(({ spec }) => spec?.nodeName);
    return {
      ...common,
      problem: `its ReadWriteOncePod claim ${listOf(claims)} is in use by ${listOf(holders.map(nameOf)) || 'another pod'}`,
      fix: 'Run one replica with the Recreate strategy, or give each pod its own claim.',
    };
  }
  const volume = volumesOf(pod, world).find(
    (each) => termsOf(each).length > 0 && !open.some((node) => matchesTerms(node, termsOf(each))),
  );
  const fix = 'Add a node where the volume is, let the pod run there, or move the data.';
  if (!volume) return { ...common, problem: 'its volume cannot be used on any free node', fix };
  const matchExpressions = termsOf(volume).flatMap((term) => term.matchExpressions ?? []);
  const key = matchExpressions[0]?.key ?? '';
  const places = [...new Set(open.flatMap((node) => node.metadata?.labels?.[key] ?? []))];
  return {
    ...common,
    problem: `its volume ${nameOf(volume)} is only reachable from ${formatSelector({ matchExpressions })}`,
    detail: `Claim ${volume.spec?.claimRef?.name ?? listOf(claimNames(pod))} is bound to that volume.${places.length ? ` The nodes that the pod may use have ${key} ${listOf(places)}.` : ''}`,
    evidence: [citeObject(volume, { nodeAffinity: termsOf(volume) })],
    fix,
  };
}
