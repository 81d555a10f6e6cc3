import { createHash } from 'node:crypto';
import type { Vector } from '../domain/vectors.ts';

// A sketch has a bit for each of some fixed random planes: the side that the vector lies on. Close vectors agree on most
// bits, so they tend to sort near each other. Each sketch is stored in several rotations, which gives a pair that differs
// in an early bit further chances. Stored sketches depend on every constant here.
const bits = 192;
const rotations = 12;
const digits = bits / 4;

let planes = new Int8Array();

function planesFor(size: number): Int8Array {
  if (planes.length !== bits * size) {
    const random = createHash('shake256', { outputLength: bits * size }).update('lookout');
    planes = Int8Array.from(random.digest(), (byte) => (byte & 1 ? 1 : -1));
  }
  return planes;
}

export function dot(vector: Vector | Int8Array, other: Int8Array, offset = 0): number {
  let sum = 0;
  for (let at = 0; at < vector.length; at++) sum += (vector[at] ?? 0) * (other[offset + at] ?? 0);
  return sum;
}

/** In hex, each behind a digit that numbers it. */
export function sketchesOf(vector: Vector): string[] {
  const normals = planesFor(vector.length);
  const bytes = Buffer.alloc(bits / 8);
  for (let bit = 0; bit < bits; bit++) {
    if (dot(vector, normals, bit * vector.length) > 0) bytes[bit >> 3] = (bytes[bit >> 3] ?? 0) | (1 << (bit & 7));
  }
  const hex = bytes.toString('hex');
  return Array.from({ length: rotations }, (_, turn) => {
    const cut = (turn * digits) / rotations;
    return turn.toString(16) + hex.slice(cut) + hex.slice(0, cut);
  });
}

/** In how many bits a stored sketch, which may have a prefix, differs from the same rotation among `sketches`. */
export function distance(stored: string, sketches: readonly string[]): number {
  const start = stored.length - digits - 1;
  const own = sketches[Number.parseInt(stored.charAt(start), 16)] ?? '';
  let differing = 0;
  for (let at = 1; at < digits; at += 6) {
    const theirs = Number.parseInt(stored.slice(start + at, start + at + 6), 16);
    for (let rest = theirs ^ Number.parseInt(own.slice(at, at + 6), 16); rest; rest &= rest - 1) differing++;
  }
  return differing;
}
