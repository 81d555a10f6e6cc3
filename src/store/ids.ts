import { randomUUID } from 'node:crypto';

let last = 0;

/** 24 hex digits that sort by time of creation, so an id serves as a cursor and needs no database sequence. */
export function newId(now: number): string {
  last = Math.max(last + 1, now * 256);
  return last.toString(16).padStart(14, '0') + randomUUID().slice(-10);
}
