import { NOT_KNOWN } from '../../../domain/field-paths.ts';
import { nearest } from '../../../domain/near.ts';
import { describeRef, nameOf, namespaceOf, qualifiedName, refOf } from '../../../domain/objects.ts';
import { listOf } from '../../../domain/text.ts';
import { blameEdit, editsOf } from '../../changes/history.ts';
import { revisionsOf } from '../../changes/revisions.ts';
import { rolloutChange } from '../../changes/rollout.ts';
import { citeObject } from '../../cite.ts';
import { compact } from '../../collections.ts';
import type { Blame, Fault, Site } from '../../fault.ts';
import type { ConfigMap } from '../../graph/config-items.ts';
import { containersOf } from '../../graph/containers.ts';
import { asKind, isReady } from '../../graph/workloads.ts';
import { kubectlOn } from '../../kubectl.ts';
import { timeOf } from '../../time.ts';
import type { World } from '../../world.ts';
import { configAt, hasConfigRoot, withRoot } from './root.ts';

interface Wanted {
  configMap: ConfigMap;
  key: string;
  /** The template names this very key, or the error this very file. A variable might have come from elsewhere. */
  certain: boolean;
}

/** A key that an unchanged template needs, and that its ConfigMap has lost. */
export function keyRemoved(fault: Fault, world: World): Fault {
  const { site } = fault;
  if (!site || fault.severity === 'info' || hasConfigRoot(fault)) return fault;
  return world.optional(() => {
    const candidates = wantedKeys(fault, site, world);
    if (candidates.length === 0 || rolloutChange(fault, world)) return fault;
    for (const wanted of candidates) {
      const change = removal(world, site, wanted);
      if (change || (wanted.certain && onceWorked(fault, site, world))) {
        return withRoot(
          fault,
          explain(fault, site, wanted, change),
          `needs key ${wanted.key} of ConfigMap ${nameOf(wanted.configMap)}`,
        );
      }
    }
    return fault;
  });
}

function wantedKeys({ cause, part = '', title }: Fault, site: Site, world: World): Wanted[] {
  if (cause === 'configmap-key-missing') {
    const [name = '', key = ''] = part.split('/');
    const configMap = world.get('ConfigMap', namespaceOf(site.pod), name).value;
    return configMap ? [{ configMap, key, certain: true }] : [];
  }
  const variable = cause === 'config-value-wrong' ? /(\S+) is not set$/.exec(title)?.[1] : undefined;
  const unopened = site.clues
    ?.flatMap((clue) => clue.split('\n'))
    .find((line) => /no such file|ENOENT|FileNotFound/i.test(line));
  if (!variable && !unopened) return [];
  const { whole } = configAt(world, site);
  const sources = containersOf(site.pod).find(({ name }) => name === site.container)?.spec?.envFrom?.length;
  return whole.flatMap(({ configMap, prefix, folder }) => {
    const file = folder ? /^[\w.-]*\w/.exec(unopened?.split(`${folder}/`)[1] ?? '')?.[0] : undefined;
    const key = prefix !== undefined && variable?.startsWith(prefix) ? variable.slice(prefix.length) : file;
    const lacks = key && !Object.hasOwn({ ...configMap.data, ...configMap.binaryData }, key);
    return lacks ? [{ configMap, key, certain: key === file || sources === 1 }] : [];
  });
}

/**
 * The journal shows a removal. `managedFields` show only a write, which counts if it came between the workload's
 * creation and the failing pod's. One that only removes a key may leave no trace at all.
 */
function removal(world: World, { workload, pod }: Site, { configMap, key, certain }: Wanted): Blame | undefined {
  const ref = refOf(configMap);
  const path = `data.${key}`;
  const edits = editsOf(world, ref);
  for (const edit of edits) {
    const field = edit.watched && edit.fields.find((each) => each.path === path && each.to === null);
    if (field) return blameEdit(ref, edit, [field], 3);
  }
  const [born = 0, replaced = 0] = [workload.object, pod].map((each) => timeOf(each?.metadata?.creationTimestamp));
  const edit = edits.find(({ watched, at }) => !watched && at > born && at <= replaced);
  const likely = certain || nearest(key, Object.keys(configMap.data ?? {}));
  return edit && likely ? blameEdit(ref, edit, [{ path, from: NOT_KNOWN, to: null }], 2) : undefined;
}

/** Whether this very template has run. A pod that crashes counts as available for a moment; one that cannot start never does. */
function onceWorked({ cause }: Fault, { workload, pod }: Site, world: World): boolean {
  const revision = revisionsOf(world, workload).find(({ pods }) => pods.some((each) => nameOf(each) === nameOf(pod)));
  if (!revision) return false;
  const created = timeOf(pod.metadata?.creationTimestamp) ?? 0;
  const hasElder = revision.pods.some(
    (each) => isReady(each) && (timeOf(each.metadata?.creationTimestamp) ?? created) < created,
  );
  if (hasElder || cause !== 'configmap-key-missing') return hasElder;
  const progress = asKind(workload, 'Deployment')?.status?.conditions?.find(({ type }) => type === 'Progressing');
  return (
    progress?.reason === 'NewReplicaSetAvailable' && progress.message?.includes(`"${nameOf(revision.record)}"`) === true
  );
}

function explain(fault: Fault, { workload }: Site, { configMap, key }: Wanted, change: Blame | undefined): Fault {
  const ref = refOf(configMap);
  const keys = Object.keys({ ...configMap.data, ...configMap.binaryData }).sort();
  const near = nearest(key, keys);
  return {
    cause: 'configmap-key-missing',
    object: ref,
    part: key,
    severity: fault.severity,
    confidence: 'high',
    title: `${describeRef(ref)} has no key ${key}, which ${workload.ref.name} needs`,
    explanation: compact([
      `${qualifiedName(workload.ref)} ${fault.symptom} without it, and no change of its template asks for that key.`,
      near ? `The ConfigMap has ${near}.` : keys.length > 0 && `The ConfigMap's keys are ${listOf(keys, 8)}.`,
      change ? undefined : 'The same template ran before, so the key was removed; nothing records when.',
    ]).join(' '),
    symptom: `has no key ${key}`,
    evidence: [citeObject(configMap, { keys }), ...fault.evidence],
    remedy: {
      summary: near
        ? `Rename ${near} to ${key} in ConfigMap ${ref.name}, or have both.`
        : `Put key ${key} back into ConfigMap ${ref.name}.`,
      commands: [kubectlOn(ref, 'edit')],
    },
    since: fault.since,
    change,
  };
}
