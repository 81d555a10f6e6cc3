import { type KubeEvent, nameOf, namespaceOf, type Pod, refOf } from '../../../domain/objects.ts';
import { clip, sentence } from '../../../domain/text.ts';
import { touching } from '../../changes/touches.ts';
import { citeEvents, citeObject } from '../../cite.ts';
import { compact } from '../../collections.ts';
import { eventsOf, lastSeen, timesSeen } from '../../events.ts';
import type { Fault } from '../../fault.ts';
import { peekNode } from '../../graph/nodes.ts';
import { controllerOf, ownerOf } from '../../graph/owners.ts';
import type { Workload } from '../../graph/workloads.ts';
import { kubectl, kubectlOn } from '../../kubectl.ts';
import { ageOf, MINUTE, SECOND } from '../../time.ts';
import type { World } from '../../world.ts';
import { ailmentsOf } from '../nodes/node-health.ts';
import { isBeingSetUp } from '../nodes/sandbox.ts';
import { toNode } from '../nodes/stranded.ts';
import { overdueBy } from '../nodes/stuck-deletion.ts';
import { inPod } from '../pods/in-pod.ts';
import { claimNames, driverLeads, usersOf, volumesOf } from './claims.ts';

/** What other analyzers explain, and what passes by itself. */
const notStorage =
  /(configmap|secret)s? "[^"]+" not found|non-existent (config|secret) key|failed to sync \w+ cache|kube-api-access|not registered$|error processing PVC/i;
const vague = /Unable to (attach or )?mount volumes/;

/** A pod on its node, waiting for a volume that does not attach or mount. */
export function mounts(pod: Pod, workload: Workload, world: World): Fault[] {
  if (!isBeingSetUp(pod)) return [];
  const events = eventsOf(world, pod);
  const attached = events.find(({ reason }) => reason === 'SuccessfulAttachVolume');
  const failures = events
    .filter(({ reason = '' }) => /^Failed(Mount|AttachVolume|MapVolume)$/.test(reason))
    .filter((each) => !attached || each.reason !== 'FailedAttachVolume' || lastSeen(each) > lastSeen(attached));
  const event = failures.find(({ message = '' }) => !vague.test(message) && !notStorage.test(message));
  if (!event || events.some(({ reason = '' }) => /^(Pulling|Pulled|FailedCreatePodSandBox)$/.test(reason))) return [];
  const age = ageOf(pod.metadata?.creationTimestamp, world.now);
  if (/Multi-Attach/.test(event.message ?? '')) return multiAttach(event, age, pod, workload, world);
  return timesSeen(event) > 2 || age > 30 * SECOND ? [mountFailure(event, pod, workload, world)] : [];
}

function mountFailure(event: KubeEvent, pod: Pod, workload: Workload, world: World): Fault {
  const message = event.message ?? '';
  const name = /volume "([^"]+)"/.exec(message)?.[1] ?? '';
  const said = clip(
    message
      .replace(/^.*Output: /s, '')
      .replace(/\/var\/lib\/kubelet\/\S+: /, '')
      .replace(/^.*?volume "[^"]+" ?: /s, '')
      .replace(/^.*?desc = /s, ''),
    400,
  );
  const volume = volumesOf(pod, world).find((each) => nameOf(each) === name);
  const { nfs, hostPath } = volume?.spec ?? pod.spec?.volumes?.find((each) => each.name === name) ?? {};
  const path = hostPath?.path ?? volume?.spec?.local?.path;
  const source = nfs ? `NFS export ${nfs.server}:${nfs.path}` : path && `path ${path} on the node`;
  const driver = /driver name (\S+) not found|does not contain driver (\S+)/.exec(message)?.slice(1).join('');
  const attaching = event.reason === 'FailedAttachVolume';
  const node = pod.spec?.nodeName;
  const fault = inPod(pod, workload, {
    cause: driver ? 'csi-driver-missing' : attaching ? 'volume-attach-failed' : 'volume-mount-failed',
    symptom: 'cannot start',
    problem: driver
      ? `CSI driver ${driver} is not running on ${node}`
      : `volume ${name} does not ${attaching ? 'attach' : 'mount'}: ${clip(said, 120)}`,
    explanation: `Volume ${name}${source ? ` (${source})` : ''} cannot be ${attaching ? 'attached to' : 'mounted on'} ${node}: ${sentence(said)}`,
    evidence: citeEvents(event),
    remedy: {
      summary: driver
        ? "Install or repair the driver's node plugin, or correct the driver's name."
        : nfs
          ? "Check the server's address, its exports, and the node's NFS client."
          : path
            ? 'Create the path on the node, or correct the path or its type.'
            : "Correct what the driver's message names.",
      commands: [kubectlOn(refOf(pod), 'describe')],
    },
    touches: touching([/volumes/, 2]),
    leads: driver ? driverLeads(world, driver, namespaceOf(pod)) : [],
  });
  if (!volume || !source) return fault;
  // The path or server is written in the PersistentVolume, so that is what to fix.
  const inVolume: Fault = {
    ...fault,
    object: refOf(volume),
    title: `PersistentVolume ${name} does not mount: ${clip(said, 120)}`,
    symptom: 'does not mount',
    site: undefined,
    touches: undefined,
  };
  return { ...fault, leads: [{ link: `mounts volume ${name}`, fault: inVolume }] };
}

function multiAttach(event: KubeEvent, age: number, pod: Pod, workload: Workload, world: World): Fault[] {
  const namespace = namespaceOf(pod);
  const volume = /volume "([^"]+)"/.exec(event.message ?? '')?.[1] ?? '';
  const claims = claimNames(pod);
  const claim =
    claims.find((name) => world.get('PersistentVolumeClaim', namespace, name).value?.spec?.volumeName === volume) ??
    claims[0] ??
    volume;
  const holder = usersOf(world, namespace, claim).find(
    ({ spec, status }) =>
      spec?.nodeName && spec.nodeName !== pod.spec?.nodeName && !/Succeeded|Failed/.test(status?.phase ?? ''),
  );
  const attachment = holder
    ? undefined
    : world
        .optional(() => world.list('VolumeAttachment').value)
        ?.find(({ spec }) => spec?.source?.persistentVolumeName === volume && spec.nodeName !== pod.spec?.nodeName);
  const node = holder?.spec?.nodeName ?? attachment?.spec?.nodeName;
  const sick = node !== undefined && ailmentsOf(peekNode(world, node).value)[0]?.disabling;
  const leaving = holder ? holder.metadata?.deletionTimestamp && overdueBy(holder, world) === 0 : age < 2 * MINUTE;
  if (leaving && !sick) return [];
  const own = holder && ownerOf(world, holder).name === workload.ref.name;
  const rolling = own && controllerOf(holder)?.name !== controllerOf(pod)?.name;
  return [
    inPod(pod, workload, {
      cause: 'volume-multi-attach',
      symptom: 'cannot start',
      problem: `its ReadWriteOnce claim ${claim} is attached to ${node ?? 'another node'}${holder ? ` for pod ${nameOf(holder)}` : ''}`,
      explanation: compact([
        `Multi-Attach error: volume ${volume} can be on one node at a time, and the pod is on ${pod.spec?.nodeName}.`,
        rolling && 'The RollingUpdate keeps the old pod until the new one is ready, so neither moves.',
        attachment && `No pod uses it there, but VolumeAttachment ${nameOf(attachment)} remains.`,
      ]).join(' '),
      evidence: compact([...citeEvents(event), holder && citeObject(holder, { nodeName: node, claimName: claim })]),
      remedy: {
        summary: rolling
          ? 'Use the Recreate strategy, or a ReadWriteMany volume.'
          : holder
            ? 'Give each pod its own claim, or use a ReadWriteMany volume.'
            : 'Make sure that the old node no longer writes to it, then detach it.',
        commands: [kubectl('', 'get', 'volumeattachments')],
      },
      touches: touching([/volumes/, 2], [/replicas/, 1]),
      leads: sick ? [toNode(node, `needs a volume that is attached to ${node}`)] : [],
    }),
  ];
}
