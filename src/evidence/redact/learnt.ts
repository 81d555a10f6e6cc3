import { lowBytes } from './bytes.ts';
import { isRedacted } from './placeholders.ts';
import type { Span } from './spans.ts';

/** Secrets seen once, to be found again where nothing marks them as secrets. */
export interface Learnt {
  add(secret: string): void;
  find(text: string): Span[];
  size(): number;
}

const PREFIX = 8;
const MAX_LENGTH = 512;
const MAX_FORMS = 100_000;

/** A value that could also be a word, a name or a number is not searched for: that would hide the diagnosis. */
function isDistinctive(secret: string): boolean {
  if (secret.length < PREFIX || secret.length > MAX_LENGTH || isRedacted(secret) || new Set(secret).size < 5)
    return false;
  if (/^[\d.:-]+$/.test(secret)) return /^\d{12,}$/.test(secret);
  if (/^[A-Z]+(?:_[A-Z]+)+$/.test(secret)) return false;
  const isWords = /^(?:[A-Z]?[a-z]+|[A-Z]+)(?:[-_. ][A-Za-z]+)*(?:-v?\d{1,2})?$/.test(secret);
  return !isWords || secret.length >= 20;
}

function formsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const forms = [
    secret,
    JSON.stringify(secret).slice(1, -1),
    encodeURIComponent(bytes.toString()),
    bytes.toString('base64'),
  ];
  try {
    return [...forms, decodeURIComponent(secret)].filter((form) => form.length >= PREFIX);
  } catch {
    return forms;
  }
}

/** A character leaves the 32 bits after PREFIX steps, so this is a hash of the last PREFIX characters. */
function roll(hash: number, code: number): number {
  return (hash << 4) ^ code;
}

function slot(hash: number): number {
  return Math.imul(hash, 0x9e3779b1) >>> 16;
}

/** One pass over a text finds any number of secrets, by a rolling hash of their first characters. */
export function createLearnt(): Learnt {
  const secrets = new Map<string, string>();
  const lengths = new Map<number, number[]>();
  // Made for the first secret, since most redactors meet none.
  let slots: Uint8Array | undefined;

  function add(secret: string): void {
    if (secrets.has(secret) || secrets.size >= MAX_FORMS || !isDistinctive(secret)) return;
    slots ??= new Uint8Array(1 << 16);
    for (const form of formsOf(secret)) {
      let hash = 0;
      for (let i = 0; i < PREFIX; i++) hash = roll(hash, form.charCodeAt(i) & 255);
      if (!secrets.has(form)) secrets.set(form, secret);
      slots[slot(hash)] = 1;
      lengths.set(hash, [...new Set(lengths.get(hash)).add(form.length)]);
    }
  }

  function find(text: string): Span[] {
    const spans: Span[] = [];
    if (!slots || text.length < PREFIX) return spans;
    const bytes = lowBytes(text);
    for (let i = 0, hash = 0, size = text.length; i < size; i++) {
      hash = roll(hash, bytes[i] ?? 0);
      if (slots[slot(hash)] === 0 || i < PREFIX - 1) continue;
      const start = i + 1 - PREFIX;
      for (const length of lengths.get(hash) ?? []) {
        const secret = start + length <= text.length && secrets.get(text.slice(start, start + length));
        if (secret) spans.push({ start, end: start + length, secret });
      }
    }
    return spans;
  }

  return { add, find, size: () => secrets.size };
}
