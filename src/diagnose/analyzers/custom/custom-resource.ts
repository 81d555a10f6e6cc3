import { nearest } from '../../../domain/near.ts';
import { describeRef, groupOf, type KubeObject, nameOf, refOf } from '../../../domain/objects.ts';
import { clip, sentence } from '../../../domain/text.ts';
import { citeCondition, citeObject } from '../../cite.ts';
import type { Fault, Lead } from '../../fault.ts';
import { kubectlOn } from '../../kubectl.ts';
import type { World } from '../../world.ts';
import { type Complaint, complaintOf } from './complaint.ts';
import { ownedBy, type Referent, referentsOf } from './relatives.ts';

const fluxCauses: Record<string, string> = {
  'source.toolkit.fluxcd.io': 'flux-source-failed',
  'kustomize.toolkit.fluxcd.io': 'flux-kustomization-failed',
  'helm.toolkit.fluxcd.io': 'flux-helmrelease-failed',
};

const excuses = {
  'in progress': ' Its controller is still working on it.',
  'out of date': ' That status is for an earlier generation of its spec.',
  suspended: ' It is suspended, so that status is not being updated.',
};

/** A complaint with an excuse is a problem only if a lead ends in one. */
export function faultFrom(object: KubeObject, complaint: Complaint, cause: string): Fault {
  const { state, reason, message, condition, since, excuse } = complaint;
  const ref = refOf(object);
  const said = `${state}${reason ? ` (${reason})` : ''}`;
  return {
    cause,
    object: ref,
    severity: excuse === 'suspended' ? 'info' : 'warning',
    onlySymptom: excuse !== undefined,
    confidence: excuse ? 'low' : message ? 'high' : 'medium',
    title: `${describeRef(ref)} reports ${said}${message ? `: ${clip(message, 140)}` : ''}`,
    explanation: `${sentence(`Its controller reports ${said}${message ? `: ${clip(message, 700)}` : ''}`)}${excuse ? excuses[excuse] : ''}`,
    symptom: `reports ${state}`,
    evidence: [condition ? citeCondition(object, condition) : citeObject(object, { status: state, message })],
    remedy: {
      summary: excuse
        ? 'Nothing to do unless it stays this way.'
        : "Correct what the message names; its controller's log may say more.",
      commands: [kubectlOn(ref, 'describe')],
    },
    since,
  };
}

/** Any custom resource whose status says that it fails, with leads to what it names and owns. */
export function customResource(object: KubeObject, world: World): Fault[] {
  const complaint = complaintOf(object, world.now);
  if (!complaint) return [];
  const ref = refOf(object);
  const fault = faultFrom(object, complaint, fluxCauses[ref.group] ?? 'custom-resource-failing');
  if (fault.severity === 'info') return [fault];
  return world.optional(() => {
    const referents = referentsOf(object, world);
    const absent = referents.find(({ to }) => world.find(to).state === 'absent');
    if (absent) return [referenceMissing(object, fault, absent, world)];
    // What is idle or still in progress does not explain a resource that says it has failed.
    const waits = fault.onlySymptom || /Dependency|Pending|Waiting|DoesNotExist/.test(complaint.reason ?? '');
    const accepts = ({ onlySymptom }: Fault): boolean => waits || !onlySymptom;
    const leads: Lead[] = [
      ...referents.map(({ field, to }) => ({ to, accepts, link: `needs ${describeRef(to)} (${field})` })),
      ...ownedBy(object, world).map((to) => ({ to, accepts, link: `manages ${describeRef(to)}` })),
      { to: ref, link: 'has failing pods', accepts: ({ site }) => site !== undefined },
    ];
    return [{ ...fault, leads }];
  });
}

function referenceMissing(object: KubeObject, fault: Fault, { field, to }: Referent, world: World): Fault {
  const siblings = world.peek({ type: 'list', group: to.group, kind: to.kind, namespace: to.namespace }).value ?? [];
  const near = nearest(to.name, siblings.map(nameOf));
  const own: Fault = {
    ...fault,
    cause: 'reference-missing',
    onlySymptom: false,
    confidence: 'high',
    title: `${describeRef(fault.object)} needs ${describeRef(to)}, which does not exist`,
    explanation: `Its ${field} names ${describeRef(to)}, which does not exist.${near ? ` There is ${near}.` : ''} ${fault.explanation.replace(excuses['in progress'], '')}`,
    evidence: [...fault.evidence, citeObject(object, { [field]: describeRef(to) })],
    remedy: { ...fault.remedy, summary: `Correct ${field}, or create ${describeRef(to)}.` },
  };
  // A generated object only copies its owner's mistake.
  const owner = object.metadata?.ownerReferences?.find(({ controller }) => controller);
  if (!owner?.kind || !owner.name) return own;
  const parent = { ...fault.object, group: groupOf(owner.apiVersion), kind: owner.kind, name: owner.name };
  return {
    ...own,
    leads: [{ to: parent, link: `is made from ${describeRef(parent)}`, accepts: ({ cause }) => cause === own.cause }],
  };
}
