export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Milliseconds since the epoch. Undefined for a missing or malformed time, and for the zero time that runtimes write. */
export function timeOf(text: string | undefined): number | undefined {
  const time = Date.parse(text ?? '');
  return time > 0 ? time : undefined;
}

/** How long before `now` it was; 0 when the time is not known. */
export function ageOf(text: string | undefined, now: number): number {
  return Math.max(0, now - (timeOf(text) ?? now));
}

/** RFC 3339, to the second, as Kubernetes writes it. */
export function stamp(time: number): string {
  return new Date(time).toISOString().replace(/\.\d+Z$/, 'Z');
}

export function earliest(times: readonly (number | undefined)[]): number | undefined {
  const known = times.filter((time) => time !== undefined);
  return known.length ? known.reduce((a, b) => Math.min(a, b)) : undefined;
}

export function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}
