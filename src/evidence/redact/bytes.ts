const scratch = Buffer.alloc(64 * 1024);
let held = '';

/**
 * The low byte of each character, valid until the next call and possibly followed by other bytes.
 * A loop over these is several times faster than `charCodeAt` on a line sliced from a larger string.
 */
export function lowBytes(text: string): Uint8Array {
  if (text.length > scratch.length) return Buffer.from(text, 'latin1');
  if (text !== held) scratch.write(text, 0, text.length, 'latin1');
  held = text;
  return scratch;
}
