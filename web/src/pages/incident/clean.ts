import { plain } from '../../../../src/channels/render/plain.ts';

/**
 * A copy without terminal escapes or direction overrides, which could make a line read as another.
 * The two sides of a changed field stay whole: the diff shows their invisible characters as escapes.
 */
export function cleaned<T>(value: T): T {
  const revive = (key: string, held: unknown): unknown =>
    typeof held === 'string' && key !== 'from' && key !== 'to' ? plain(held) : held;
  return JSON.parse(JSON.stringify(value), revive) as T;
}
