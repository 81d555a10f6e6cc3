import { nearest } from '../../../domain/near.ts';
import { namespaceOf, qualifiedName } from '../../../domain/objects.ts';
import { clip } from '../../../domain/text.ts';
import { mentions } from '../../changes/touches.ts';
import { compact } from '../../collections.ts';
import type { Fault } from '../../fault.ts';
import { containerSpecs } from '../../graph/containers.ts';
import { settingsOf } from '../../graph/settings.ts';
import type { World } from '../../world.ts';

const unset =
  /not (set|defined|provided|configured|found|specified)|\b(unset|missing|required|undefined|empty|unbound variable|KeyError)\b|must be (set|provided|defined)|could not resolve placeholder/i;
const invalid =
  /\b(invalid|malformed|unsupported|unknown|illegal|unrecognized|bad|must be|expected|not (a )?valid|cannot parse|could not (parse|convert)|failed to parse|out of range|ValueError|NumberFormatException)\b/i;
const variable = /\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b|(?<=(?:variable|env|KeyError:) ['"]?)[A-Z][A-Z0-9]{2,}\b/g;
const crashes = ['app-crash', 'init-container-failing', 'sidecar-failing'];

/** A crash whose error names a setting that is missing, or whose value the application rejects. */
export function configValue(fault: Fault, world: World): Fault {
  const { site } = fault;
  if (!site?.clues?.[0] || !crashes.includes(fault.cause)) return fault;
  const spec = containerSpecs(site.pod.spec).find(({ name }) => name === site.container);
  // Of a stack trace only the lines that complain count: the others quote source code.
  const complaint = site.clues[0]
    .split('\n')
    .filter((line) => !/^\s/.test(line) && (unset.test(line) || invalid.test(line)))
    .join('\n');
  if (!spec || !complaint) return fault;
  const settings = world.optional(() => settingsOf(world, namespaceOf(site.pod), spec));
  const named = (complaint.match(variable) ?? []).find((name) => !/^(ERR|E|SQLSTATE)_|^MODULE_NOT/.test(name));
  const quoted = [...settings].find(
    ([, value]) => value && value.length > 1 && [`'${value}'`, `"${value}"`].some((form) => complaint.includes(form)),
  );
  const name =
    [...settings.keys()].find(
      (key) => key === key.toUpperCase() && key.length > 2 && complaint.includes(key) && mentions(complaint, key),
    ) ??
    (unset.test(complaint) ? named : undefined) ??
    quoted?.[0];
  if (!name) return fault;
  const value = settings.get(name);
  const isMissing = !settings.has(name) || value === '';
  const near = isMissing ? nearest(name, settings.keys()) : undefined;
  const state = isMissing
    ? `${name} is ${value === '' ? 'empty' : 'not set'}`
    : `it rejects ${name}${value === undefined ? '' : `=${clip(value, 60)}`}`;
  return {
    ...fault,
    cause: 'config-value-wrong',
    confidence: 'high',
    title: `${qualifiedName(fault.object)} ${fault.symptom}: ${state}`,
    explanation: `${fault.explanation}${near ? ` The container has ${near}, but no ${name}.` : ''}`,
    remedy: {
      ...fault.remedy,
      summary: near
        ? `Rename ${near} to ${name}.`
        : isMissing
          ? `Set ${name} for container ${spec.name}.`
          : `Give ${name} a value that the application accepts.`,
    },
    touches: (field) =>
      compact([name, near]).some((key) => field.path.includes(`env[${key}]`))
        ? 3
        : /\.(image|envFrom)\b/.test(field.path)
          ? (fault.touches?.(field) ?? 0)
          : 0,
  };
}
