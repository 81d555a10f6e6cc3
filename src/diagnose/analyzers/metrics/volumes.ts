import {
  type KubeObject,
  nameOf,
  namespaceOf,
  type Objects,
  type Pod,
  qualifiedName,
  type Ref,
  refOf,
} from '../../../domain/objects.ts';
import type { Remedy } from '../../../domain/report.ts';
import { duration } from '../../../domain/text.ts';
import { compact } from '../../collections.ts';
import type { Fault } from '../../fault.ts';
import type { Workload } from '../../graph/workloads.ts';
import { kubectlOn } from '../../kubectl.ts';
import { citeSeries, formatPercent, latest, promLabel, samplesOf } from '../../series.ts';
import { HOUR, SECOND } from '../../time.ts';
import type { World } from '../../world.ts';
import { history, toldOf } from './ask.ts';
import { ongoingClimb } from './growth.ts';
import { expressionsFor, inNamespace, namespaceScreen } from './screens.ts';

const FULL = 0.97;
const WARN_AHEAD = 4 * 24 * HOUR;

type Claim = Objects['PersistentVolumeClaim'];

function flagged(world: World, namespace: string, claim: string) {
  const found = namespaceScreen(world, namespace);
  return (['bytes', 'inodes'] as const)
    .flatMap((what) => (found[what] ?? []).map((series) => ({ what, series })))
    .filter(({ series }) => series.labels.persistentvolumeclaim === claim)
    .sort((a, b) => latest(b.series) - latest(a.series))[0];
}

export function volumeRemedy(claim: Ref, what: 'bytes' | 'inodes'): Remedy {
  return {
    summary: `${what === 'bytes' ? 'Delete data' : 'Delete small files'} that it no longer needs, or expand the claim.`,
    commands: [kubectlOn(claim, 'edit')],
  };
}

export function volumeFill(object: KubeObject, world: World): Fault[] {
  const [claim, ref] = [object as Claim, refOf(object)];
  const worst = flagged(world, ref.namespace, ref.name);
  if (!worst || claim.spec?.accessModes?.every((mode) => mode === 'ReadOnlyMany')) return [];
  const { what, series } = worst;
  const expr = expressionsFor(`${inNamespace(ref.namespace)}, persistentvolumeclaim=${promLabel(ref.name)}`)[what];
  const [past = series] = history(world, expr, 6 * 3600);
  const [used, climb] = [latest(series), ongoingClimb(samplesOf(past))];
  const left = climb && (Math.max(0, 1 - used) / climb) * SECOND;
  const full = used >= FULL;
  if (!full && !(left && left < WARN_AHEAD)) return [];
  const size = claim.status?.capacity?.storage ?? claim.spec?.resources?.requests?.storage ?? 'space';
  const state = full
    ? { bytes: 'is full', inodes: 'has run out of inodes' }[what]
    : `will be full in about ${duration(left ?? 0)}`;
  const share = `${formatPercent(used)} of its ${what === 'bytes' ? size : 'inodes'}`;
  return [
    {
      cause: full ? 'volume-full' : 'volume-filling',
      object: ref,
      severity: used >= 0.995 ? 'critical' : 'warning',
      confidence: 'high',
      title: `Volume ${qualifiedName(ref)} ${state}: it uses ${share}`,
      explanation: compact([
        `The kubelet reports ${share} in use.`,
        climb && `That grows steadily, by ${(climb * 360_000).toFixed(1)}% of the whole an hour.`,
        what === 'inodes' &&
          'Each file takes an inode, so no new file can be made at 100%, however much space is free.',
      ]).join(' '),
      symptom: state,
      evidence: [citeSeries(expr, [past], formatPercent)],
      remedy: volumeRemedy(ref, what),
      projected: !full,
    },
  ];
}

function claimsOf(pod: Pod): string[] {
  return compact(
    (pod.spec?.volumes ?? []).map(({ name, persistentVolumeClaim: claim, ephemeral }) =>
      ephemeral ? `${nameOf(pod)}-${name}` : !claim?.readOnly && claim?.claimName,
    ),
  );
}

function fillOf(pods: readonly Pod[], world: World, namespace: string): Fault[] {
  const { bytes, inodes } = namespaceScreen(world, namespace);
  if (!bytes && !inodes) return [];
  return [...new Set(pods.flatMap(claimsOf))]
    .filter((name) => flagged(world, namespace, name))
    .flatMap((name) => world.optional(() => world.get('PersistentVolumeClaim', namespace, name).value) ?? [])
    .flatMap((claim) => volumeFill(claim, world));
}

export function mountedVolumes({ ref, pods }: Workload, world: World): Fault[] {
  return fillOf(pods, world, ref.namespace).map((fault) => ({
    ...fault,
    victims: [{ object: ref, symptom: 'writes to it' }],
  }));
}

export function explainNoSpace(fault: Fault, world: World): Fault {
  const pod = fault.site?.pod;
  if (!pod || !/no space left|ENOSPC|disk (is )?full|disk quota|not enough (disk )?space/i.test(toldOf(fault)))
    return fault;
  const leads = fillOf([pod], world, namespaceOf(pod))
    .filter(({ cause }) => cause === 'volume-full')
    .map((full) => ({ link: `writes to volume ${full.object.name}`, fault: full }));
  return leads.length ? { ...fault, leads: [...(fault.leads ?? []), ...leads] } : fault;
}
