import { nearest } from '../../../domain/near.ts';
import { type KubeEvent, nameOf, namespaceOf, type Objects } from '../../../domain/objects.ts';
import { parseQuantity } from '../../../domain/quantity.ts';
import { formatSelector, selects } from '../../../domain/selectors.ts';
import { clip, duration, listOf, sentence } from '../../../domain/text.ts';
import { citeCommand, citeEvents, citeObject, inline } from '../../cite.ts';
import { compact, maxBy } from '../../collections.ts';
import { conditionOf } from '../../conditions.ts';
import { eventsOf } from '../../events.ts';
import type { Fault } from '../../fault.ts';
import { ageOf, MINUTE, SECOND } from '../../time.ts';
import type { World } from '../../world.ts';
import { type Claim, driverLeads, usersOf, type Volume } from './claims.ts';

/** What is wrong with a claim. `problem` finishes the title. */
export type Trouble = Pick<Fault, 'cause' | 'explanation' | 'evidence' | 'leads'> &
  Partial<Pick<Fault, 'severity' | 'confidence' | 'symptom'>> & { problem: string; fix: string };

function classOf({ spec, metadata }: Claim | Volume): string | undefined {
  return metadata?.annotations?.['volume.beta.kubernetes.io/storage-class'] ?? spec?.storageClassName;
}

/** Why a pending claim has no volume. Nothing, if it rightly waits for its first consumer. */
export function whyUnbound(claim: Claim, world: World): Trouble | undefined {
  const name = classOf(claim);
  const events = world.optional(() => eventsOf(world, claim));
  if (claim.spec?.volumeName) return noMatch(claim, world);
  if (!name) return noClass(claim, world);
  const read = world.get('StorageClass', '', name);
  const toldAbsent = events.find(({ message }) => message?.includes(`storageclass.storage.k8s.io "${name}" not found`));
  if (read.state === 'absent' || (!read.value && toldAbsent)) {
    // Volumes that are made by hand may name a class that does not exist.
    const byHand = volumes(world).some((volume) => classOf(volume) === name);
    return byHand ? noMatch(claim, world) : classMissing(name, toldAbsent, world);
  }
  const byHand = read.value?.provisioner === 'kubernetes.io/no-provisioner';
  const placed = claim.metadata?.annotations?.['volume.kubernetes.io/selected-node'];
  const failure = byHand ? undefined : events.find(({ reason }) => reason === 'ProvisioningFailed');
  if (failure) return provisioningFailed(failure, name);
  const lazy = read.value
    ? read.value.volumeBindingMode === 'WaitForFirstConsumer'
    : events[0]?.reason !== 'ExternalProvisioning';
  if (lazy && !placed) {
    const refused = usersOf(world, namespaceOf(claim), nameOf(claim)).some((pod) =>
      /available persistent volumes/.test(conditionOf(pod, 'PodScheduled')?.message ?? ''),
    );
    return refused && byHand ? noMatch(claim, world) : undefined;
  }
  return byHand ? noMatch(claim, world) : unanswered(claim, read.value, events, world);
}

function volumes(world: World): Volume[] {
  return world.optional(() => world.list('PersistentVolume').value) ?? [];
}

function classMissing(name: string, event: KubeEvent | undefined, world: World): Trouble {
  const classes = (world.optional(() => world.list('StorageClass').value) ?? []).map(nameOf);
  const free = volumes(world).filter(({ status }) => status?.phase === 'Available');
  const near = nearest(name, classes);
  return {
    cause: 'storage-class-missing',
    problem: `StorageClass ${name} does not exist`,
    explanation: compact([
      `It asks for StorageClass ${name}, so nothing will provision it.`,
      classes.length && `There is ${near ?? listOf(classes)}.`,
      free.length &&
        `Free volumes: ${listOf(free.map((each) => `${nameOf(each)} (class ${classOf(each) || 'none'})`))}.`,
    ]).join(' '),
    evidence: event ? citeEvents(event) : [citeCommand('', ['get', 'storageclass', name], 'not found')],
    fix: `Create the class, or recreate the claim with ${near ?? 'a class that exists'}: a claim's class cannot be edited.`,
  };
}

function noClass(claim: Claim, world: World): Trouble | undefined {
  const classes = world.list('StorageClass').value;
  const hasDefault = classes?.some(
    ({ metadata }) => metadata?.annotations?.['storageclass.kubernetes.io/is-default-class'] === 'true',
  );
  const byHand =
    classOf(claim) === '' || volumes(world).some((volume) => !classOf(volume) && volume.status?.phase !== 'Bound');
  if (byHand || hasDefault || !classes) return noMatch(claim, world);
  return {
    cause: 'no-default-storage-class',
    problem: 'it names no StorageClass, and the cluster has no default',
    explanation: `Without a class nothing provisions it, and no free volume matches. ${classes.length ? `There is ${listOf(classes.map(nameOf))}, but none is the default.` : 'The cluster has no StorageClass at all.'}`,
    evidence: [citeCommand('', ['get', 'storageclass'], classes.map(nameOf).join('\n') || 'none')],
    fix: 'Set storageClassName, or mark a class as the default.',
  };
}

function provisioningFailed(event: KubeEvent, className: string): Trouble {
  const said = (event.message ?? '').replace(/^.*?desc = /s, '');
  return {
    cause: 'provisioning-failed',
    problem: `provisioning fails: ${clip(said, 120)}`,
    explanation: `The provisioner of StorageClass ${className} cannot create the volume: ${sentence(clip(said, 400))}`,
    evidence: citeEvents(event),
    fix: "Correct what the provisioner's message names: the class's parameters, its quota or its credentials.",
  };
}

function unanswered(
  claim: Claim,
  storageClass: Objects['StorageClass'] | undefined,
  events: KubeEvent[],
  world: World,
): Trouble {
  const driver =
    storageClass?.provisioner ??
    claim.metadata?.annotations?.['volume.kubernetes.io/storage-provisioner'] ??
    'its provisioner';
  const age = ageOf(claim.metadata?.creationTimestamp, world.now);
  const asked = events.find(({ reason }) => reason === 'ExternalProvisioning');
  // A live provisioner announces itself within seconds.
  const taken = events.some(({ reason }) => reason === 'Provisioning');
  const evidence = [...citeEvents(asked), ...(storageClass ? [citeObject(storageClass, { provisioner: driver })] : [])];
  if (age < (asked && !taken ? 20 * SECOND : 5 * MINUTE)) {
    const explanation = `It is ${duration(age)} old, and ${driver} has reported no error.`;
    return {
      cause: 'provisioning',
      severity: 'info',
      symptom: 'is not bound yet',
      problem: 'its volume is being made',
      explanation,
      evidence,
      fix: 'Nothing to do unless it stays this way.',
    };
  }
  return {
    cause: 'provisioner-not-answering',
    confidence: asked ? 'high' : 'medium',
    problem: `provisioner ${driver} does not answer`,
    explanation: `StorageClass ${classOf(claim)} leaves the volume to ${driver}, which has neither made one nor reported an error in ${duration(age)}. It is not installed, not running, or misnamed.`,
    evidence,
    fix: 'Install or repair the provisioner, or use a class whose provisioner runs.',
    leads: driverLeads(world, driver, namespaceOf(claim)),
  };
}

/** Each way in which the volume fails the claim. */
function differences(claim: Claim, volume: Volume): string[] {
  const { accessModes = [], resources, selector, volumeMode = 'Filesystem' } = claim.spec ?? {};
  const { capacity, claimRef, accessModes: offered = [], volumeMode: mode = 'Filesystem' } = volume.spec ?? {};
  const wanted = resources?.requests?.storage;
  const ours =
    claimRef?.name === nameOf(claim) &&
    claimRef.namespace === namespaceOf(claim) &&
    (!claimRef.uid || claimRef.uid === claim.metadata?.uid);
  const holder = `${claimRef?.namespace}/${claimRef?.name}`;
  return compact([
    claimRef &&
      !ours &&
      (volume.status?.phase === 'Released'
        ? `is Released and still reserved for the deleted claim ${holder} (claimRef)`
        : `belongs to claim ${holder}`),
    parseQuantity(capacity?.storage) < parseQuantity(wanted) &&
      `holds ${capacity?.storage}, not the ${wanted} requested`,
    accessModes.some((each) => !offered.includes(each)) && `offers ${listOf(offered)}, not ${listOf(accessModes)}`,
    (classOf(volume) ?? '') !== (classOf(claim) ?? '') &&
      `has class ${classOf(volume) || 'none'}, not ${classOf(claim) || 'none'}`,
    mode !== volumeMode && `has volumeMode ${mode}, not ${volumeMode}`,
    selector &&
      !selects(selector, volume.metadata?.labels) &&
      `has labels ${inline(volume.metadata?.labels ?? {})}, not ${formatSelector(selector)}`,
  ]);
}

function noMatch(claim: Claim, world: World): Trouble | undefined {
  const named = claim.spec?.volumeName;
  const all = world.list('PersistentVolume').value;
  const candidates = (all ?? []).filter((volume) =>
    named ? nameOf(volume) === named : volume.status?.phase !== 'Bound' || classOf(volume) === classOf(claim),
  );
  const closest = maxBy(
    candidates,
    (volume) =>
      Number(classOf(volume) === classOf(claim)) -
      differences(claim, volume).length -
      (volume.status?.phase === 'Bound' ? 2 : 0),
  );
  const gaps = closest ? differences(claim, closest) : [];
  const common = {
    cause: 'no-matching-volume',
    fix: 'Create a volume that matches, or recreate the claim to match one.',
  };
  if (!closest) {
    const near = named && nearest(named, (all ?? []).map(nameOf));
    return {
      ...common,
      confidence: all ? 'high' : 'low',
      problem: !all
        ? 'no volume has been matched to it'
        : named
          ? `its volume ${named} does not exist`
          : 'there is no free PersistentVolume for it',
      explanation: `Nothing provisions volumes for it, so it needs an existing one.${near ? ` There is ${near}.` : ''}`,
      evidence: [],
    };
  }
  const evidence = [
    citeObject(closest, {
      phase: closest.status?.phase,
      capacity: closest.spec?.capacity,
      accessModes: closest.spec?.accessModes,
      storageClassName: classOf(closest),
      nodeAffinity: closest.spec?.nodeAffinity,
    }),
  ];
  if (gaps.length === 0) {
    if (!closest.spec?.nodeAffinity || ageOf(claim.metadata?.creationTimestamp, world.now) < 15 * SECOND)
      return undefined;
    const matchExpressions = closest.spec.nodeAffinity.required?.nodeSelectorTerms?.[0]?.matchExpressions;
    gaps.push(`is only reachable from ${formatSelector({ matchExpressions })}, where the pod cannot run`);
  }
  return {
    ...common,
    problem: `volume ${nameOf(closest)} ${gaps[0]}`,
    explanation: `It needs an existing PersistentVolume, and none matches. The closest, ${nameOf(closest)}, ${gaps.join('; it ')}.`,
    evidence,
    ...(closest.status?.phase === 'Released' && {
      fix: `If the data on ${nameOf(closest)} may be reused, remove its claimRef. Otherwise create a new volume.`,
    }),
  };
}
