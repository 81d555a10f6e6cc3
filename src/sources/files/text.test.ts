import { join } from 'node:path';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { fileOf, folderOf } from './testing/files.ts';
import { readText } from './text.ts';

const options = { what: 'config file', maxBytes: 1024 };
const text = 'name: café 🚀\nnext: 1\n';
const utf16 = (content) => Buffer.from(content, 'utf16le');

test.each([
  ['UTF-8 with a mark', `\ufeff${text}`],
  ['CRLF', text.replaceAll('\n', '\r\n')],
  ['CR', text.replaceAll('\n', '\r')],
  ['UTF-16 LE', utf16(text)],
  ['UTF-16 BE', utf16(text).swap16()],
  ['UTF-16 LE with a mark', utf16(`\ufeff${text}`)],
  ['gzipped UTF-16 BE with a mark', gzipSync(utf16(`\ufeff${text}`).swap16())],
])('reads %s', async (_, content) => {
  expect(await readText(fileOf(content), options)).toBe(text);
});

test('reads standard input, up to the limit', async () => {
  const stdin = vi.spyOn(process, 'stdin', 'get');
  onTestFinished(() => stdin.mockRestore());
  stdin.mockReturnValue(Readable.from([gzipSync(text)]));
  expect(await readText('-', options)).toBe(text);
  stdin.mockReturnValue(Readable.from([Buffer.alloc(1025)]));
  await expect(readText('-', options)).rejects.toThrow('on standard input: it is larger than the limit of 1 KiB');
});

test.each([
  ['there is no such file', () => join(folderOf(), 'missing')],
  ['it is a folder', () => folderOf()],
  ['larger than the limit of 1 KiB', () => fileOf('x'.repeat(1025))],
  ['larger than the limit of 1 KiB', () => fileOf(gzipSync('x'.repeat(100_000)))],
  ['damaged or cut short', () => fileOf(gzipSync(text).subarray(0, 20))],
])('says: %s', async (why, path) => {
  await expect(readText(path(), options)).rejects.toMatchObject({
    kind: 'input',
    message: expect.stringContaining(why),
  });
});
