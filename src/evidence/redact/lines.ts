import { awaitsValue } from './assignments.ts';
import { findSecrets, mayHoldSecret } from './find.ts';
import { followPrivateKeys } from './pem.ts';
import type { Scrubber } from './scrubber.ts';
import { type Span, spanOf } from './spans.ts';

const MAX_OPENING = 200;
const BLOCK_SCALAR = /: ?[|>][+\d-]{0,2}\s?$/;

/** Redacts one log, line by line, remembering a line that announces a secret on the next. */
export function redactLines(scrubber: Scrubber): (line: string) => string {
  const privateKey = followPrivateKeys();
  let opening: string | undefined;
  return (line) => {
    const known = opening === undefined ? privateKey(line) : privateKey(line).concat(continuation(opening, line));
    const hinted = mayHoldSecret(line);
    const staysInBlock = opening !== undefined && BLOCK_SCALAR.test(opening) && indentOf(line) > indentOf(opening);
    if (!staysInBlock) opening = hinted && line.length <= MAX_OPENING && awaitsValue(line) ? line : undefined;
    return hinted || known.length > 0 ? scrubber.text(line, known) : scrubber.unhinted(line);
  };
}

function indentOf(line: string): number {
  const column = line.search(/\S/);
  return column < 0 ? Number.POSITIVE_INFINITY : column;
}

function continuation(opening: string, line: string): Span[] {
  const offset = opening.length + 1;
  return findSecrets(`${opening}\n${line}`)
    .filter(({ start }) => start >= offset)
    .map(({ start, end }) => spanOf(line, start - offset, end - offset));
}
