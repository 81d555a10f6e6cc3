import { refTo } from '../../../domain/kinds.ts';
import { nameOf, namespaceOf, qualifiedName, refOf } from '../../../domain/objects.ts';
import { parseQuantity } from '../../../domain/quantity.ts';
import { clip, duration, listOf, sentence } from '../../../domain/text.ts';
import { citeCondition, citeEvents, citeObject } from '../../cite.ts';
import { eventsOf } from '../../events.ts';
import type { Fault, Lead } from '../../fault.ts';
import { ownerOf } from '../../graph/owners.ts';
import { kubectlOn } from '../../kubectl.ts';
import { ageOf, SECOND, timeOf } from '../../time.ts';
import type { World } from '../../world.ts';
import { overdueBy, stuckDeletion } from '../nodes/stuck-deletion.ts';
import { type Trouble, whyUnbound } from './binding.ts';
import { type Claim, usersOf, type Volume } from './claims.ts';

export function claimHealth(claim: Claim, world: World): Fault[] {
  if (claim.metadata?.deletionTimestamp) return heldClaim(claim, world);
  const { phase } = claim.status ?? {};
  const trouble =
    phase === 'Pending' ? whyUnbound(claim, world) : phase === 'Lost' ? lostVolume(claim) : failedResize(claim, world);
  if (!trouble) return [];
  const { problem, fix, symptom = 'cannot bind', explanation, evidence, leads = [], ...rest } = trouble;
  const ref = refOf(claim);
  const { storageClassName, accessModes, resources, volumeName } = claim.spec ?? {};
  const origin = phase === 'Pending' ? templateOf(claim, trouble.cause, world) : undefined;
  return [
    {
      object: ref,
      severity: 'warning',
      confidence: 'high',
      ...rest,
      title: `Claim ${qualifiedName(ref)} ${symptom}: ${problem}`,
      explanation: `${explanation}${origin?.note ?? ''}`,
      symptom,
      since: phase === 'Pending' ? timeOf(claim.metadata?.creationTimestamp) : undefined,
      evidence: [
        citeObject(claim, { phase, storageClassName, accessModes, requests: resources?.requests, volumeName }),
        ...evidence,
      ],
      remedy: { summary: fix, commands: [kubectlOn(ref, 'describe')] },
      leads: [...leads, ...(origin?.leads ?? [])],
    },
  ];
}

/** The StatefulSet template that made the claim. Its claims fail alike, so the first stands for all. */
function templateOf(claim: Claim, cause: string, world: World): { note: string; leads: Lead[] } | undefined {
  const [, stem] = /^(.+)-\d+$/.exec(nameOf(claim)) ?? [];
  const namespace = namespaceOf(claim);
  const sets = stem ? (world.optional(() => world.list('StatefulSet', namespace).value) ?? []) : [];
  const set = sets.find((each) =>
    each.spec?.volumeClaimTemplates?.some((template) => `${nameOf(template)}-${nameOf(each)}` === stem),
  );
  if (!set) return undefined;
  const claims = world.optional(() => world.list('PersistentVolumeClaim', namespace).value) ?? [];
  const first = claims.find((each) => each.status?.phase === 'Pending' && nameOf(each).replace(/-\d+$/, '') === stem);
  return {
    note: ` The claim comes from the volumeClaimTemplates of StatefulSet ${nameOf(set)}, which can be changed only by recreating it.`,
    leads: first
      ? [{ link: 'comes from the same template', to: refOf(first), accepts: (fault) => fault.cause === cause }]
      : [],
  };
}

function lostVolume({ spec }: Claim): Trouble {
  return {
    cause: 'pvc-lost',
    symptom: 'is Lost',
    problem: `its volume ${spec?.volumeName ?? ''} is gone`,
    explanation: `PersistentVolume ${spec?.volumeName ?? ''} was deleted or bound to another claim. The disk behind it may still exist.`,
    evidence: [],
    fix: 'Recreate the PersistentVolume over the same disk, or restore a backup into a new claim.',
  };
}

function failedResize(claim: Claim, world: World): Trouble | undefined {
  const [wanted, actual] = [claim.spec?.resources?.requests?.storage, claim.status?.capacity?.storage];
  if (!actual || parseQuantity(wanted) <= parseQuantity(actual)) return undefined;
  const condition = claim.status?.conditions?.find(
    ({ type = '', status }) => status === 'True' && /ResizeError/.test(type),
  );
  const events = eventsOf(
    world,
    claim,
    'VolumeResizeFailed',
    'FileSystemResizeFailed',
    'FileSystemResizeRequired',
    'ExternalExpanding',
    'Resizing',
  );
  const failure =
    events[0]?.reason === 'FileSystemResizeRequired'
      ? undefined
      : events.find(({ reason }) => reason?.endsWith('Failed'));
  const ignored =
    events.length === 1 &&
    !claim.status?.conditions?.length &&
    ageOf(events[0]?.firstTimestamp, world.now) > 25 * SECOND;
  const event = failure ?? (ignored ? events[0] : undefined);
  if (!condition && !event) return undefined;
  return {
    cause: 'volume-resize-failed',
    symptom: 'cannot grow',
    problem: `it asks for ${wanted} and still has ${actual}`,
    explanation: `The resize from ${actual} to ${wanted} does not succeed: ${sentence(clip(condition?.message ?? event?.message ?? '', 400))}`,
    evidence: [...(condition ? [citeCondition(claim, condition)] : []), ...citeEvents(event)],
    fix: "Correct what the driver's message names, or request a size that it can give.",
  };
}

function heldClaim(claim: Claim, world: World): Fault[] {
  const faults = stuckDeletion(claim, world);
  if (faults.length === 0 || !claim.metadata?.finalizers?.includes('kubernetes.io/pvc-protection')) return faults;
  const holders = usersOf(world, namespaceOf(claim), nameOf(claim)).filter(({ spec }) => spec?.nodeName);
  if (holders.length === 0) return faults;
  const leaving = holders.filter(({ metadata }) => metadata?.deletionTimestamp);
  if (leaving.length === holders.length && holders.every((pod) => overdueBy(pod, world) < 25 * SECOND)) return [];
  const names = listOf(holders.map(nameOf));
  return faults.map((fault) => ({
    ...fault,
    title: `Claim ${qualifiedName(fault.object)} is stuck terminating: pod ${names} still uses it`,
    explanation: `It was deleted ${duration(overdueBy(claim, world))} ago, and finalizer kubernetes.io/pvc-protection keeps it while ${names} exists. No new pod can mount it, and it goes as soon as that pod does.`,
    evidence: [
      ...fault.evidence,
      ...holders.slice(0, 2).map((pod) => citeObject(pod, { claimName: nameOf(claim), phase: pod.status?.phase })),
    ],
    remedy: {
      ...fault.remedy,
      summary:
        "If the data matters, first set its volume's reclaim policy to Retain. Then remove the pod, and recreate the claim if it is needed.",
    },
    leads: leaving.map((pod) => ({
      link: `is held by pod ${nameOf(pod)}`,
      to: ownerOf(world, pod),
      accepts: ({ cause }) => /deletion|stranded/.test(cause),
    })),
  }));
}

/** A Released volume is only waiting for its owner's decision, and is no fault. */
export function volumeHealth(volume: Volume, world: World): Fault[] {
  const { namespace = '', name = '' } = volume.spec?.claimRef ?? {};
  const stuck = stuckDeletion(volume, world).map((fault) =>
    volume.status?.phase === 'Bound'
      ? {
          ...fault,
          explanation: `It was deleted while claim ${namespace}/${name} is bound to it. Finalizer kubernetes.io/pv-protection keeps it until that claim goes.`,
          remedy: {
            ...fault.remedy,
            summary: 'If the data matters, set its reclaim policy to Retain before the claim is deleted.',
          },
          leads: [{ link: `is bound to claim ${name}`, to: refTo('PersistentVolumeClaim', namespace, name) }],
        }
      : fault,
  );
  if (stuck.length || volume.status?.phase !== 'Failed') return stuck;
  const { message = 'no reason is given' } = volume.status;
  return [
    {
      cause: 'volume-reclaim-failed',
      object: refOf(volume),
      severity: 'warning',
      confidence: 'high',
      title: `PersistentVolume ${nameOf(volume)} could not be reclaimed: ${clip(message, 120)}`,
      explanation: `Its claim is gone, but the volume could not be deleted or recycled: ${sentence(clip(message, 400))}`,
      symptom: 'has failed',
      evidence: [citeObject(volume, { phase: 'Failed', message })],
      remedy: {
        summary: 'Delete the disk by hand, then the PersistentVolume.',
        commands: [kubectlOn(refOf(volume), 'describe')],
      },
    },
  ];
}
