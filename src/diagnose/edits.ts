import { formatPath, type Segment, segmentOf } from '../domain/field-paths.ts';
import { isFields } from '../domain/json.ts';
import { onlyNear } from '../domain/near.ts';
import type { KubeObject } from '../domain/objects.ts';
import { raisedLimit } from '../domain/quantity.ts';
import type { RemedyEdit } from '../domain/report.ts';

type Accepts = (path: string) => boolean;

function pathsTo(value: unknown, wanted: string | number, accepts: Accepts, segments: Segment[]): string[] {
  if (Array.isArray(value)) {
    return value.flatMap((item, index) => {
      const named = isFields(item) && (item.name ?? item.port) !== undefined;
      return pathsTo(item, wanted, accepts, [...segments, named ? segmentOf(item, index) : { key: '', value: index }]);
    });
  }
  if (!isFields(value)) return [];
  return Object.entries(value).flatMap(([key, child]) => {
    if (child !== wanted) return pathsTo(child, wanted, accepts, [...segments, key]);
    const path = formatPath([...segments, key]);
    return accepts(path) ? path : [];
  });
}

/** One value for another, wherever the object's spec has it. */
export interface Swap {
  from: string | number;
  to: string | number;
  basis: string;
  accepts: Accepts;
}

export function swapping(object: KubeObject | undefined, swap: Swap | undefined): { edit?: RemedyEdit } {
  if (!swap) return {};
  const { from, to, basis, accepts } = swap;
  const fields = pathsTo(object?.spec, from, accepts, ['spec']).map((path) => ({ path, from, to }));
  return fields.length > 0 ? { edit: { fields, basis } } : {};
}

/** Corrects a name wherever the object's spec uses it, if exactly one name that exists is close to it. */
export function respelling(
  object: KubeObject | undefined,
  wrong: string,
  existing: Iterable<string>,
  accepts: Accepts,
): { edit?: RemedyEdit } {
  const right = onlyNear(wrong, existing);
  if (!right) return {};
  const basis = `${wrong} does not exist, and ${right} is the only name close to it.`;
  return swapping(object, { from: wrong, to: right, basis, accepts });
}

/** Raises the limit at which a container was killed. */
export function moreMemory(object: KubeObject | undefined, container: string, limit: string): { edit?: RemedyEdit } {
  const [path] = pathsTo(
    object?.spec,
    limit,
    (each) => each.endsWith(`ontainers[${container}].resources.limits.memory`),
    ['spec'],
  );
  if (!path) return {};
  const basis = `The OOM kill proves that use reached ${limit}, but not how much more the container wanted.`;
  return { edit: { fields: [{ path, from: limit, to: raisedLimit(limit) }], basis } };
}
