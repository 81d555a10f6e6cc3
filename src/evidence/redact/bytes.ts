const scratch = Buffer.alloc(64 * 1024);

/**
 * The low byte of each character, valid until the next call and possibly followed by other bytes.
 * A loop over these is several times faster than `charCodeAt` on a line sliced from a larger string.
 */
export function lowBytes(text: string): Uint8Array {
  if (text.length > scratch.length) return Buffer.from(text, 'latin1');
  scratch.write(text, 'latin1');
  return scratch;
}
