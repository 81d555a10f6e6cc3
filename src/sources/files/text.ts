import { isAscii } from 'node:buffer';
import { open } from 'node:fs/promises';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { LookoutError, messageOf } from '../../domain/errors.ts';

interface Options {
  /** What the file is, for messages: `config file`. */
  what: string;
  /** Applies before and after decompression. */
  maxBytes: number;
  /** The next step when the file is past the limit. */
  whenTooLarge?: string;
}

/** Reads a text file as people really save it: gzipped or not, UTF-8 or UTF-16, any line ending. `-` is stdin. */
export async function readText(path: string, options: Options): Promise<string> {
  try {
    const bytes = path === '-' ? await readStdin(options) : await readPath(path, options.maxBytes);
    const text = decode(await decompress(bytes, options.maxBytes));
    return text.includes('\r') ? text.replace(/\r+\n|\r/g, '\n') : text;
  } catch (error) {
    throw error instanceof LookoutError ? error : unreadable(path, error, options);
  }
}

/** The one line for a path that could not be opened or read. */
export function unreadable(path: string, cause: unknown, options: Options): LookoutError {
  const what = options.what.replace(/^(the|an?) /i, '');
  const where = path === '-' ? 'on standard input' : JSON.stringify(path);
  const [why, hint] = explain(cause, options);
  return new LookoutError('input', { message: `Cannot read the ${what} ${where}: ${why}.`, hint, cause });
}

function explain(error: unknown, { maxBytes, whenTooLarge }: Options): [why: string, hint: string] {
  switch ((error as NodeJS.ErrnoException).code) {
    case 'ENOENT':
    case 'ENOTDIR':
      return ['there is no such file', 'Check the path.'];
    case 'EACCES':
    case 'EPERM':
      return ['permission is denied', 'Make it readable for this user.'];
    case 'EISDIR':
      return ['it is a folder', 'Name a file in it.'];
    case 'ERR_BUFFER_TOO_LARGE':
      return [`it is larger than the limit of ${size(maxBytes)}`, whenTooLarge ?? 'Check that it is the right file.'];
    case 'Z_BUF_ERROR':
    case 'Z_DATA_ERROR':
      return ['its gzip data is damaged or cut short', 'Copy the file again.'];
    default:
      return [messageOf(error), 'Check the file.'];
  }
}

function size(bytes: number): string {
  if (bytes >= 2 ** 20) return `${Math.round(bytes / 2 ** 20)} MiB`;
  return bytes >= 1024 ? `${Math.round(bytes / 1024)} KiB` : `${bytes} bytes`;
}

/** Has the code that zlib gives to output past its limit, so that both are told alike. */
function tooLarge(): Error {
  return Object.assign(new RangeError('too large'), { code: 'ERR_BUFFER_TOO_LARGE' });
}

function readStdin({ what, maxBytes }: Options): Promise<Buffer> {
  if (!process.stdin.isTTY) return readStream(process.stdin, maxBytes);
  throw new LookoutError('input', {
    message: `"-" reads standard input, but no ${what.replace(/^(the|an?) /i, '')} is piped in.`,
    hint: 'Pipe one in, or give its path.',
  });
}

async function readPath(path: string, maxBytes: number): Promise<Buffer> {
  const file = await open(path);
  try {
    const stats = await file.stat();
    // A pipe, as in `<(kubectl get ...)`, has no size to check beforehand.
    if (!stats.isFile()) return await readStream(file.createReadStream({ autoClose: false }), maxBytes);
    if (stats.size > maxBytes) throw tooLarge();
    return await file.readFile();
  } finally {
    await file.close();
  }
}

async function readStream(stream: AsyncIterable<Buffer>, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let total = 0;
  for await (const chunk of stream) {
    total += chunk.length;
    if (total > maxBytes) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, total);
}

async function decompress(bytes: Buffer, maxBytes: number): Promise<Buffer> {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  return promisify(gunzip)(bytes, { maxOutputLength: maxBytes, chunkSize: 256 * 1024 });
}

/** UTF-8 or UTF-16, with or without a byte order mark. It may reorder `bytes`. */
export function decode(bytes: Buffer): string {
  const order = utf16Order(bytes);
  if (!order && isAscii(bytes)) return bytes.toString('latin1');
  const even = bytes.subarray(0, bytes.length - (bytes.length % 2));
  const text = order ? (order === 'big' ? even.swap16() : even).toString('utf16le') : bytes.toString('utf8');
  // Files joined with `cat` keep a byte order mark at each seam.
  return text.includes('\ufeff') ? text.replace(/^\ufeff+/gm, '') : text;
}

/** Without a byte order mark, UTF-16 shows in the zero byte beside each ASCII character. */
function utf16Order(bytes: Buffer): 'little' | 'big' | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'little';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'big';
  const head = bytes.subarray(0, 512);
  if (!head.includes(0)) return undefined;
  const zeros = (parity: number): number => head.filter((byte, at) => byte === 0 && at % 2 === parity).length;
  const [even, odd] = [zeros(0), zeros(1)];
  if (Math.abs(odd - even) * 4 <= head.length) return undefined;
  return odd > even ? 'little' : 'big';
}
