/**
 * A value that both databases take and treat alike. libsql aborts the process on one that it cannot bind, such as a
 * boolean, and cuts text at a NUL, which PostgreSQL rejects.
 */
export function bindable(value: unknown): string | number | null {
  if (typeof value === 'string') return value.replaceAll('\0', '\ufffd');
  if (typeof value === 'boolean') return Number(value);
  if (value === null || (typeof value === 'number' && Number.isFinite(value))) return value;
  throw new TypeError(`Cannot store this ${typeof value} value.`);
}
