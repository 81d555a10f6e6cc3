import { refTo } from '../../../domain/kinds.ts';
import { describeRef, type KubeObject, qualifiedName } from '../../../domain/objects.ts';
import { parseQuantity } from '../../../domain/quantity.ts';
import { listOf } from '../../../domain/text.ts';
import { managerOf } from '../../changes/managers.ts';
import { revisionsOf } from '../../changes/revisions.ts';
import { citeObject } from '../../cite.ts';
import { compact } from '../../collections.ts';
import { eventsOf, lastSeen } from '../../events.ts';
import type { Fault } from '../../fault.ts';
import { containerSpecs } from '../../graph/containers.ts';
import type { Workload } from '../../graph/workloads.ts';
import { kubectlOn } from '../../kubectl.ts';
import { MINUTE, SECOND, timeOf } from '../../time.ts';
import type { World } from '../../world.ts';

interface Shortfall {
  resource: string;
  requested: string;
  used: string;
  hard: string;
}

function shortfallsIn(said: string): Shortfall[] {
  const amounts = (label: string): Map<string, string> => {
    const pairs = new RegExp(`${label}: (\\S+)`).exec(said)?.[1]?.split(',') ?? [];
    return new Map(compact<string>(pairs).map((pair) => pair.split('=') as [string, string]));
  };
  const [used, hard] = [amounts('used'), amounts('limited')];
  return [...amounts('requested')].map(([resource, requested]) => ({
    resource,
    requested,
    used: used.get(resource) ?? '0',
    hard: hard.get(resource) ?? '0',
  }));
}

/** Adds the numbers. The quota is the root when it was lowered, or is full and the workload asks for nothing new. */
export function withQuota(fault: Fault, said: string, workload: Workload, world: World): Fault {
  const short = shortfallsIn(said);
  if (short.length === 0) return fault;
  const object = refTo('ResourceQuota', workload.ref.namespace, /exceeded quota: ([^,\s]+)/.exec(said)?.[1] ?? '');
  const quota = world.optional(() => world.get('ResourceQuota', object.namespace, object.name).value);
  const numbers = listOf(short.map(({ resource, used, hard }) => `${resource} ${used} of ${hard} used`));
  const asks = listOf(short.map(({ resource, requested }) => `${resource}=${requested}`));
  const cited = quota ? [citeObject(quota, { hard: quota.spec?.hard, used: quota.status?.used })] : [];
  const surging = workload.ref.kind === 'Deployment' && workload.desired > 0 && workload.ready >= workload.desired;
  const deadlock = surging ? ' The rollout must add a pod before it removes one, so it cannot proceed.' : '';
  const own: Fault = {
    ...fault,
    title: `${qualifiedName(workload.ref)} ${fault.symptom}: ${asks} more would exceed ResourceQuota ${object.name} (${numbers})`,
    explanation: `${fault.explanation}${deadlock}`,
    evidence: [...fault.evidence, ...cited],
  };
  const lowered = wasLowered(quota, short, workload);
  if (!lowered && world.optional(() => asksForMore(workload, short, fault.since, world))) return own;
  const root: Fault = {
    ...own,
    object,
    title: `ResourceQuota ${qualifiedName(object)} is full (${numbers}), so ${workload.ref.name} ${fault.symptom}`,
    explanation: `${describeRef(workload.ref)} needs ${asks} more and is refused with "exceeded quota".${lowered ? ' The quota was set after the workload was deployed.' : ''}${deadlock}`,
    symptom: 'is full',
    remedy: {
      summary: `Raise ${listOf(short.map(({ resource }) => resource))} in the quota, or free some of it${surging ? ', or let the rollout remove a pod first (maxUnavailable: 1)' : ''}.`,
      commands: [kubectlOn(object, 'describe')],
    },
    touches: ({ path }) => (short.some(({ resource }) => path.includes('hard') && path.includes(resource)) ? 2 : 0),
  };
  return { ...own, leads: [{ link: `is refused by ResourceQuota ${object.name}`, fault: root }] };
}

function wasLowered(quota: KubeObject | undefined, short: Shortfall[], workload: Workload): boolean {
  // Admission never lets use pass the limit, so the limit must have come down.
  if (short.some(({ used, hard }) => parseQuantity(used) > parseQuantity(hard))) return true;
  const edited = timeOf(managerOf(quota, ['spec', 'hard', short[0]?.resource ?? ''])?.time);
  const deployed = timeOf(managerOf(workload.object, ['spec', 'template'])?.time);
  return edited !== undefined && deployed !== undefined && edited > deployed + 2 * SECOND;
}

function asksForMore(workload: Workload, short: Shortfall[], since: number | undefined, world: World): boolean {
  const sized = short.filter(({ resource }) => /cpu|memory|storage|^requests\./.test(resource));
  if (sized.some(({ requested, hard }) => parseQuantity(requested) > parseQuantity(hard))) return true;
  const [latest, ...earlier] = revisionsOf(world, workload);
  const sizes = compact([latest, earlier.find(({ works }) => works)]).map(({ template }) =>
    JSON.stringify(containerSpecs(template.spec).map(({ resources }) => resources)),
  );
  if (sized.length > 0 && new Set(sizes).size > 1) return true;
  const scaler = managerOf(workload.object, ['spec', 'replicas']);
  if (!workload.object || scaler?.subresource !== 'scale' || !scaler.manager?.startsWith('kubectl')) return false;
  const [scaling] = eventsOf(world, workload.object, 'ScalingReplicaSet');
  const scaled = timeOf(scaler.time) ?? (scaling && lastSeen(scaling));
  return scaled !== undefined && since !== undefined && Math.abs(since - scaled) < MINUTE;
}
