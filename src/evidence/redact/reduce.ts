import { type Fields, isFields } from '../../domain/json.ts';

const MAX_BYTES = 32 * 1024;
/** Room for the note about the cut, and for a placeholder in the cut line. */
const MARGIN = 256;
const COPIES =
  /last-applied|last-configuration|original-configuration|^kapp\.k14s\.io\/original(?:-diff)?$|^objectset\.rio\.cattle\.io\/applied$/;
const WRITTEN_BY_CONTROLLERS = new Set(['Event', 'EndpointSlice', 'Endpoints']);

/** Equality of JSON values, at a fraction of the cost of `util.isDeepStrictEqual`. */
export function isSame(a: unknown, b: unknown): boolean {
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return a === b;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, at) => isSame(item, b[at]));
  if (Array.isArray(b)) return false;
  let surplus = 0;
  for (const key in a) {
    if (!isSame((a as Fields)[key], (b as Fields)[key])) return false;
    surplus++;
  }
  for (const _ in b) surplus--;
  return surplus === 0;
}

/** All that is kept of kubectl's copy of the manifest, whose keys are sorted. It tells of an API that will be removed. */
function appliedVersion({ annotations }: Fields): string | undefined {
  const copy = isFields(annotations) && annotations['kubectl.kubernetes.io/last-applied-configuration'];
  if (typeof copy !== 'string') return undefined;
  return /^\s*\{\s*"apiVersion":\s*"([a-z\d.-]{1,253}\/v\d{1,3}(?:(?:alpha|beta)\d{1,3})?)"/.exec(copy)?.[1];
}

/** The object without the parts that are large and explain nothing. Shares the rest with its input. */
export function reduce(object: Fields): Fields {
  const { kind, metadata, status, binaryData } = object;
  const reduced = { ...object };
  if (isFields(metadata) && Array.isArray(metadata.managedFields)) {
    const isOwnedPod = kind === 'Pod' && Array.isArray(metadata.ownerReferences) && metadata.ownerReferences.length > 0;
    const managedFields =
      isOwnedPod || WRITTEN_BY_CONTROLLERS.has(String(kind))
        ? undefined
        : metadata.managedFields.filter((entry) => isFields(entry) && entry.subresource !== 'status');
    reduced.metadata = { ...metadata, managedFields };
  }
  const appliedAs = isFields(metadata) && appliedVersion(metadata);
  if (appliedAs && appliedAs !== object.apiVersion) reduced.metadata = { ...(reduced.metadata as Fields), appliedAs };
  if (kind === 'Node' && isFields(status)) reduced.status = { ...status, images: undefined };
  if (isFields(binaryData)) reduced.binaryData = Object.fromEntries(Object.keys(binaryData).map((key) => [key, '']));
  return reduced;
}

/** Whether an annotation holds a copy of its whole object. */
export function isCopyAnnotation(key: string): boolean {
  return COPIES.test(key);
}

/** Cuts redacted text to 32 KiB, at a line's end when one is near, and says so. */
export function cap(text: string): string {
  if (text.length * 3 <= MAX_BYTES) return text;
  const bytes = Buffer.from(text);
  if (bytes.length <= MAX_BYTES) return text;
  const head = bytes.toString('utf8', 0, MAX_BYTES - MARGIN).replace(/\uFFFD$|\[[a-z]{0,8}-?\d{0,9}$/, '');
  const lineEnd = head.lastIndexOf('\n');
  const kept = lineEnd > head.length - 1024 ? head.slice(0, lineEnd) : head;
  return `${kept}\n[cut: ${bytes.length - Buffer.byteLength(kept)} of ${bytes.length} bytes left out]`;
}
