/**
 * Why something is not known.
 * - `forbidden`: the identity may not read it.
 * - `failed`: the source erred or did not answer. This alone makes a report `degraded`.
 * - `left-out`: a file or recording does not hold it.
 * - `unavailable`: the source answered that it no longer has it, such as a rotated log.
 * - `not-configured`: there is no such source.
 * - `over-budget`: the investigation reached its limit first.
 */
export type Obstacle = 'forbidden' | 'failed' | 'left-out' | 'unavailable' | 'not-configured' | 'over-budget';

export interface Unknown {
  state: 'unknown';
  obstacle: Obstacle;
  /** A sentence for the report's gaps: what could not be read and why. It holds no secret. */
  reason: string;
  /** Set when the source judged the query itself to be wrong: what it said. */
  rejection?: string;
  value?: undefined;
}

/** Every read has three outcomes, and only `absent` proves that something does not exist. */
export type Read<T> = { state: 'present'; value: T } | { state: 'absent'; value?: undefined } | Unknown;

export const absent = { state: 'absent' } as const;

export function present<T>(value: T): Read<T> {
  return { state: 'present', value };
}

export function unknown(obstacle: Obstacle, reason: string): Unknown {
  return { state: 'unknown', obstacle, reason };
}

export function mapRead<T, U>(read: Read<T>, convert: (value: T) => U): Read<U> {
  return read.state === 'present' ? present(convert(read.value)) : read;
}
