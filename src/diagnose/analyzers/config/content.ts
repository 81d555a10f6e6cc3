import { diff, NOT_KNOWN } from '../../../domain/field-paths.ts';
import { refTo } from '../../../domain/kinds.ts';
import { describeRef, nameOf, namespaceOf, qualifiedName, refOf } from '../../../domain/objects.ts';
import { clip } from '../../../domain/text.ts';
import { blameEdit, editsOf } from '../../changes/history.ts';
import { rolloutChange } from '../../changes/rollout.ts';
import { mentions } from '../../changes/touches.ts';
import { citeObject } from '../../cite.ts';
import { compact } from '../../collections.ts';
import type { Blame, Fault, Lead, Site } from '../../fault.ts';
import type { ConfigItem } from '../../graph/config-items.ts';
import { containerSpecs } from '../../graph/containers.ts';
import { isWorkload, workloadAt } from '../../graph/workloads.ts';
import { kubectlOn } from '../../kubectl.ts';
import { HOUR, MINUTE } from '../../time.ts';
import type { World } from '../../world.ts';
import { configAt, withRoot } from './root.ts';
import { holderOf, type Suspect, suspectsAmong } from './suspects.ts';

const reload = /\b(re-?load(ed|ing)?|SIGHUP)\b|\bconfig\w* (\w+ )?(changed?|updated|applied)/i;

/** An error that points at the content of a ConfigMap: that is the thing to fix, and the workload suffers. */
export function configContent(fault: Fault, world: World): Fault {
  const { site } = fault;
  if (!site?.clues?.length || fault.severity === 'info') return fault;
  const { items } = configAt(world, site);
  if (items.length === 0) return fault;
  const suspect = findSuspect(fault, site.clues, items, world);
  if (!suspect || fault.leads?.some((lead) => endsInFault(world, lead))) return fault;
  const edit = editOf(world, suspect);
  // A Service that is ready may still answer wrongly, and the error then quotes the setting that names it.
  const callsOut =
    fault.cause !== 'dependency-address-wrong' &&
    fault.leads?.some((lead) => 'to' in lead && lead.to.kind === 'Service');
  if (callsOut && !edit) return fault;
  const rollout = world.optional(() => rolloutChange(fault, world));
  const switched = rollout && switchTo(world, suspect.item, rollout);
  // A release that rejects a config which nobody edited is the release's fault.
  const released = rollout && !switched && (rollout.weight >= 2 || !edit || edit.at < rollout.at - HOUR);
  return released
    ? fault
    : withRoot(fault, explain(fault, site, suspect, edit ?? switched), `reads ${usedAs(suspect.item)}`);
}

function findSuspect(fault: Fault, clues: string[], items: ConfigItem[], world: World): Suspect | undefined {
  if (fault.cause === 'dependency-address-wrong') return addressHolder(fault, clues, items, world);
  const onset = fault.since ?? world.now;
  const justEdited = (suspect: Suspect, window: number): boolean =>
    onset - (editOf(world, suspect)?.at ?? Number.NEGATIVE_INFINITY) <= window;
  const named = suspectsAmong(items, clues).find((suspect) => suspect.strength >= 2 || justEdited(suspect, HOUR));
  // The line that came just before the errors is cited, though it is no complaint.
  const cited = fault.evidence.flatMap(({ excerpt }) => excerpt.split('\n'));
  const said = [...clues, ...cited].find((line) => reload.test(line));
  if (named || !said) return named;
  // Only files reach a running container.
  const reloaded = items.filter(({ path }) => path).map((item) => ({ item, strength: 1, said }));
  return reloaded.find((suspect) => justEdited(suspect, 5 * MINUTE));
}

/** The address is the last clue. If its host is a Service, the port is what is wrong. */
function addressHolder(
  { object, site }: Fault,
  clues: string[],
  items: ConfigItem[],
  world: World,
): Suspect | undefined {
  const [, host = '', port] = /^([\w.-]+)(?::(\d+))?$/.exec(clues.at(-1) ?? '') ?? [];
  const spec = containerSpecs(site?.pod.spec).find(({ name }) => name === site?.container);
  const written = (spec?.env ?? []).map(({ value }) => value ?? '');
  const [name = '', namespace = object.namespace] = host.split('.');
  const isService = world.peek({ type: 'get', ...refTo('Service', namespace, name) }).state === 'present';
  const wrong = (isService && port) || host;
  if (!host || written.some((value) => mentions(value, wrong))) return undefined;
  return holderOf(items, { host, port, wrong }, clues[0] ?? '');
}

/** Whether a lead plainly ends in something broken. A refiner cannot follow leads, so it looks at readiness only. */
function endsInFault(world: World, lead: Lead): boolean {
  if ('fault' in lead) return lead.fault.severity !== 'info';
  const { to } = lead;
  if (isWorkload(to)) return workloadAt(world, to).ready < workloadAt(world, to).desired;
  if (to.kind !== 'Service') return false;
  const labels = { matchLabels: { 'kubernetes.io/service-name': to.name } };
  const slices = world.list('EndpointSlice', to.namespace, { labels }).value;
  return !slices?.some(({ endpoints }) => endpoints?.some(({ conditions }) => conditions?.ready !== false));
}

/** The last edit that touched the key. */
function editOf(world: World, { item, line }: Suspect): Blame | undefined {
  const ref = refOf(item.configMap);
  for (const edit of editsOf(world, ref)) {
    const field = edit.action === 'changed' && edit.fields.find(({ path }) => path === `data.${item.key}`);
    if (!field) continue;
    const offending = !edit.watched && line ? { to: lineOf(item, line) } : {};
    return blameEdit(ref, edit, [{ ...field, ...offending }], 3);
  }
  return undefined;
}

/** A rollout that only turned to this ConfigMap, as generated names do. The former one may still be there to compare. */
function switchTo(world: World, { configMap, key, value }: ConfigItem, rollout: Blame): Blame | undefined {
  const field = rollout.fields.find(
    ({ path, to }) => /configMap/.test(`${path} ${to}`) && mentions(to ?? '', nameOf(configMap)),
  );
  if (!field) return undefined;
  const former = world.peek({
    type: 'get',
    group: '',
    kind: 'ConfigMap',
    namespace: namespaceOf(configMap),
    name: field.from ?? nameOf(configMap),
  });
  const before = (former.value as ConfigItem['configMap'] | undefined)?.data?.[key] ?? value;
  const content = diff(before, value, ['data', key]).map(({ path, from, to }) => ({ path, from, to }));
  return { ...rollout, fields: [...content, field] };
}

function lineOf({ value }: ConfigItem, line: number): string {
  return clip(value.split('\n')[line - 1] ?? '', 120);
}

function usedAs({ configMap, variable, path }: ConfigItem): string {
  return `${variable ?? path} from ConfigMap ${nameOf(configMap)}`;
}

function explain(fault: Fault, site: Site, { item, line, said, strength }: Suspect, change: Blame | undefined): Fault {
  const { configMap, key, value, variable, path } = item;
  const ref = refOf(configMap);
  const text = line ? lineOf(item, line) : undefined;
  const oneLine = !value.trim().includes('\n');
  const what = text ? `line ${line} of ${key} (${text})` : oneLine ? `${key}=${clip(value, 80)}` : key;
  const isAddress = fault.cause === 'dependency-address-wrong';
  const user = qualifiedName(site.workload.ref);
  const verdict = isAddress
    ? `${what} is a wrong address`
    : strength >= 2
      ? `it rejects ${what}`
      : `it fails since the edit of ${what}`;
  const unknownBefore =
    change?.fields[0]?.from === NOT_KNOWN && 'Kubernetes keeps no old value, so what it held before is not known.';
  const excerpt = line
    ? value
        .split('\n')
        .slice(Math.max(0, line - 3), line + 2)
        .join('\n')
    : value.slice(0, 600);
  const restart = variable ? ' Pods read variables only when they start.' : '';
  return {
    cause: 'configmap-content-wrong',
    object: ref,
    part: key,
    severity: fault.severity,
    confidence: strength + (change ? 1 : 0) >= 3 ? 'high' : 'medium',
    title: `${describeRef(ref)} breaks ${site.workload.ref.name}: ${verdict}`,
    explanation: compact([
      `${user} gets ${variable ?? path} from key ${key} of this ConfigMap, and ${fault.symptom}.`,
      isAddress || strength < 2 ? fault.explanation : `It says: "${clip(said, 240)}".`,
      unknownBefore,
    ]).join(' '),
    symptom: `has ${oneLine ? 'a wrong value' : 'a mistake'} in ${key}`,
    evidence: [citeObject(configMap, { [line ? `${key}, around line ${line}` : key]: excerpt }), ...fault.evidence],
    remedy: {
      summary: `Correct ${line ? `line ${line} of ` : ''}${key} in ConfigMap ${ref.name}.${isAddress ? ` ${fault.remedy.summary}` : ''}${restart}`,
      commands: [kubectlOn(ref, 'edit')],
    },
    since: fault.since,
    change,
    ruledOut: fault.ruledOut,
  };
}
