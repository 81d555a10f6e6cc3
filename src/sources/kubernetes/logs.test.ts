import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LineSplitter } from './lines.ts';
import { logRefusal, parseLogLine } from './log-text.ts';
import { sendStatus } from './testing/fake-api.ts';
import { fakeApi, openWith, pod, readLog } from './testing/harness.ts';

const at = '2026-01-02T03:04:05.123456789Z';
const collected = 'unable to retrieve container logs for containerd://abc';

async function cluster(log, options, settings) {
  const api = await fakeApi({ objects: [pod('api')], logs: { 'shop/api/app': log }, ...options });
  return openWith({ server: api.url }, {}, settings);
}

function split(chunks, limits = {}) {
  const lines = [];
  const splitter = new LineSplitter((line) => lines.push(line), {
    lineBytes: 999,
    headBytes: 1e6,
    tailBytes: 1,
    ...limits,
  });
  for (const chunk of chunks) splitter.write(Buffer.from(chunk));
  splitter.end();
  return lines;
}

test.each([
  [`${at}   indented\r`, { at, text: '  indented' }],
  [at, { at, text: '' }],
  ['2026-01-02T05:04:05.123456789+02:00 x', { at, text: 'x' }],
  ['2026-01-02 03:04:05 x', { text: '2026-01-02 03:04:05 x' }],
])('parses %j', (raw, line) => {
  expect(parseLogLine(raw)).toEqual(line);
});

test("recognises a dump's failed read, but not a log that quotes one", () => {
  expect(logRefusal('Request log error: container "c" in pod "p" is waiting to start: x\n').state).toBe('absent');
  expect(logRefusal('Request log error: timeout').obstacle).toBe('unavailable');
  expect(logRefusal(`${collected}\nretrying`)).toBeUndefined();
});

test.each([
  [`${at} héllo\n${at} last`, ['héllo', 'last']],
  ['', []],
  ['no timestamp\n', ['no timestamp']],
  [`${at} ${collected}`, [collected]],
])('streams %j', async (log, texts) => {
  const { read, lines } = await readLog(await cluster(log));
  expect(read).toEqual({ state: 'present', value: {} });
  expect(lines.map(({ text }) => text)).toEqual(texts);
});

test('a run that never was is absent, and a collected log is unavailable', async () => {
  const source = await cluster(collected);
  for (const query of [{ previous: true }, { container: 'waiting' }, { pod: 'gone' }]) {
    expect((await readLog(source, query)).read).toEqual({ state: 'absent' });
  }
  expect(await readLog(source)).toMatchObject({ read: { obstacle: 'unavailable' }, lines: [] });
});

test.each([
  [400, 'container "app" in pod "api" is terminated', 'unavailable'],
  [404, 'the server could not find the requested resource ( pods/log api)', 'unavailable'],
  [401, 'the server has asked for the client to provide credentials ( pods/log api)', 'failed'],
  [403, 'forbidden', 'forbidden'],
  [0, 'silence', 'failed'],
])('%i %s is %s, and no outage', async (code, message, obstacle) => {
  const intercept = (_request, response) => [code && sendStatus(response, code, message)];
  const source = await cluster('', { intercept }, code ? {} : { timeoutMs: 300 });
  expect((await readLog(source)).read.obstacle).toBe(obstacle);
  expect(source.outage()).toBeUndefined();
});

test('a long log keeps its newest lines and says what was cut', async () => {
  const { read, lines } = await readLog(
    await cluster(`${'old\n'.repeat(200_005)}${'x'.repeat(200_000)}\n${at} newest\n`),
  );
  expect(read.value.cut).toBe('only the newest 200,000 lines were read; 1 line cut at 64 KiB');
  expect([lines.length, lines.at(-2).text.length, lines.at(-1).text]).toEqual([200_000, 65_537, 'newest']);
});

test('chunk boundaries never change the lines', () => {
  const line = fc.string({ unit: fc.constantFrom('a', 'é', '漢', '🙂', ' ') });
  fc.assert(
    fc.property(fc.array(line), fc.integer({ min: 1, max: 9 }), (lines, size) => {
      const bytes = Buffer.from(lines.map((text) => `${text}\n`).join(''));
      const chunks = Array.from({ length: bytes.length }, (_, n) => bytes.subarray(n * size, (n + 1) * size));
      expect(split(chunks)).toEqual(lines);
      expect(split(chunks, { lineBytes: 7 })).toEqual(split([bytes], { lineBytes: 7 }));
    }),
  );
});

test('past the byte bound, the newest whole lines are kept', () => {
  const chunks = ['one\ntw', 'o\nthree\nfo', 'u', 'r\nfive\n', 'six'];
  expect(split(chunks, { headBytes: 4, tailBytes: 11 })).toEqual(['one', 'five', 'six']);
});

test('a long line is cut between words, or else between characters', () => {
  expect(split(['the key: abcdefghij\n漢漢漢漢漢'], { lineBytes: 13 })).toEqual(['the key:…', '漢漢漢漢…']);
});
