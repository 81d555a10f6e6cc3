import type { KubeObject } from '../../domain/objects.ts';
import { redactLines } from './lines.ts';
import { createScrubber } from './scrubber.ts';
import { createCopier, stringsIn } from './structure.ts';

/** Replaces each secret with `[redacted-N]`, with the same N for the same secret. Redacted input stays as it is. */
export interface Redactor {
  text(text: string): string;
  /** For the lines of one log, in order: a secret may span several. */
  lines(): (line: string) => string;
  /** A reduced copy without nulls, with each string capped at 32 KiB. It shares unchanged parts with its input. */
  object(object: KubeObject): KubeObject;
  /** A deep copy of any JSON. It also hides the secrets learnt since the value's parts were first redacted. */
  value<T>(value: T): T;
}

/** One for each investigation. In each of `patterns`, the secret is the first group, or else the whole match. */
export function createRedactor(patterns: readonly RegExp[] = []): Redactor {
  const scrubber = createScrubber(patterns);
  function copier(mode: 'object' | 'value'): <T>(value: T) => T {
    const copy = createCopier(scrubber, mode);
    return <T>(value: T) =>
      scrubber.settle(
        () => stringsIn(value),
        () => copy(value) as T,
      );
  }
  return {
    text: (text) => scrubber.text(text),
    lines: () => redactLines(scrubber),
    object: copier('object'),
    value: copier('value'),
  };
}
