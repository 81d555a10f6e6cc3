import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createLogReducer } from './reducer.ts';
import { captured, reduce, repeat, word } from './testing/logs.ts';

const patterns = (lines) => reduce(lines).templates.map(({ pattern }) => pattern);
const size = (digest) => Buffer.byteLength(JSON.stringify(digest));
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

describe('stack traces', () => {
  it.each(['python', 'java', 'node', 'node-module', 'go-panic', 'go-deadlock', 'rust'])('keeps %s whole', (name) => {
    const lines = captured(name).filter((line) => !line.startsWith('exit status'));
    const { tail, templates } = reduce([...lines, 'shutting down']);
    expect(tail.map(({ text }) => text)).toEqual([lines[0], lines.slice(1).join('\n').trimStart(), 'shutting down']);
    expect(templates.map(({ trace }) => trace)).toEqual([undefined, true, undefined]);
  });

  it.each([
    ["app.rb:2:in `fetch': key not found: :url (KeyError)\n\tfrom app.rb:5:in `<main>'"],
    ['Unhandled exception. System.Exception: no start\n ---> System.IO.IOException: no disk\n   at A.B()\n   at A.C()'],
    ['2026/01/02 03:04:05 http: panic serving 10.0.0.1:40000: boom\ngoroutine 7 [running]:\nmain.f()\n\t/app/f.go:3'],
    ['/app/db.js:3\n  throw err;\n  ^\n\nerror: no such role\n    at parse (/app/db.js:3:1)'],
    ['  File "/app/a.py", line 1\n    def (\n        ^\nSyntaxError: invalid syntax'],
    ['Traceback (most recent call last):\n  File "a.py", line 1\nValidationError: 1 error\nurl\n  Field required'],
  ])('keeps %j whole', (trace) => {
    expect(reduce(['up', ...trace.split('\n'), 'down']).tail.map(({ text }) => text)).toEqual(['up', trace, 'down']);
  });

  it('counts traces that follow one another', () => {
    for (const name of ['python', 'java', 'node']) {
      const trace = captured(name).slice(1);
      expect(reduce([...trace, ...trace, ...trace]).templates).toMatchObject([{ trace: true, count: 3 }]);
    }
  });

  it('keeps the head, the root cause and the end of a long trace', () => {
    const frames = repeat(5000, (n) => `\tat com.example.Layer${n}.call(Layer.java:1)`);
    const cause = 'Caused by: java.net.UnknownHostException: db';
    const digest = reduce(['java.lang.RuntimeException: outer', ...frames, cause, ...frames, '\t... 9 more']);
    expect(digest.templates).toHaveLength(1);
    expect(digest.tail[0].text).toMatch(/^java.lang.RuntimeException: outer\n.*Exception: db\n.*9 more$/s);
    expect(digest.cut).toContain('shortened');
  });

  it('leaves a log of indented lines apart', () => {
    expect(reduce(['listening on:', '  INFO up', '  ERROR down']).tail).toHaveLength(3);
  });
});

describe('templates', () => {
  it('masks ids, numbers, addresses, dates and placeholders', () => {
    const line = (n) => `Jan 2 03:04:0${n} job 7f3a${n}c-11ee from 10.0.0.${n}:4000${n} took ${n}.5ms [redacted-${n}]`;
    expect(patterns(repeat(9, line))).toEqual(['<*> <*> <*> job <*> from <*>:<*> took <*>ms [<*>]']);
  });

  it('masks a word once it has shown variety', () => {
    const { templates } = reduce(repeat(200, (n) => `user ${word(n)} logged in after ${n} s`));
    expect(templates).toMatchObject([{ pattern: 'user <*> logged in after <*> s', count: 200, first: { line: 1 } }]);
    expect(templates[0].numbers).toMatchObject([{ label: 'after', unit: 's', early: 3, late: 196, min: 0, max: 199 }]);
  });

  it('keeps levels, status classes, endpoints and hosts apart', () => {
    const lines = [
      ...[30, 50].map((level) => `{"level":${level},"msg":"done"}`),
      ...[200, 404, 503].map((status) => `"GET /cart HTTP/1.1" ${status} 12`),
      ...repeat(10, (n) => `GET /api/${word(n)} 200`),
      ...repeat(10, (n) => `dial redis-${n}:6379: connection refused`),
      ...[5432, 6379].map((port) => `dial 10.0.0.1:${port}: connection refused`),
    ];
    expect(patterns(lines)).toHaveLength(lines.length);
  });

  it('does not let a failure vanish into a masked word', () => {
    expect(patterns([...repeat(50, (n) => `sync of shop ${word(n)}`), 'sync of shop failed'])).toEqual([
      'sync of shop <*>',
      'sync of shop failed',
    ]);
  });

  it('keeps when a burst began and ended, and what came before it', () => {
    const reducer = createLogReducer();
    const at = (n) => new Date(n * 1000).toISOString();
    for (let n = 1; n <= 96; n++) {
      const text = n === 40 ? 'config reloaded' : n > 40 && n <= 50 ? 'ERROR no route' : `ok latency=${n}ms`;
      reducer.add({ at: at(n), text });
    }
    const { templates, spans } = reducer.finish();
    const burst = templates[2];
    expect([burst.first.at, burst.last.at, burst.before.at(-1).text]).toEqual([at(41), at(50), 'config reloaded']);
    expect(burst.spread.flatMap((entries, n) => (entries ? [[spans[n].at, entries]] : []))).toEqual([
      [at(41), 4],
      [at(45), 4],
      [at(49), 2],
    ]);
    expect(templates[0].numbers).toMatchObject([{ label: 'latency', unit: 'ms', early: 4, late: 93, min: 1, max: 96 }]);
  });

  it('reads colours, a BOM and CRLF as the clean text', () => {
    const lines = captured('python');
    const saved = lines.map((line, n) => `${n ? '' : '\ufeff'}\x1b[1;31m${line}\x1b[0m\r`);
    expect(reduce(saved)).toEqual(reduce(lines));
  });
});

describe('limits', () => {
  it('finds one error among 100,000 lines', () => {
    const lines = repeat(100_000, (n) => (n === 50_000 ? 'ERROR disk detached' : `INFO served ${n} in ${n % 90}ms`));
    expect(reduce(lines).templates).toMatchObject([{ count: 99_999 }, { count: 1, first: { line: 50_001 } }]);
  }, 20_000);

  it('keeps the first error, a rare error and the end when no two lines are alike', () => {
    const lines = repeat(4000, (n) => `${n % 2 ? 'ERROR' : 'INFO'} ${word(n)} ${word(n + 5000)} ${word(n + 9000)}`);
    lines[2000] = 'ERROR write /data/wal: no space left on device';
    const digest = reduce(lines, 'only the last 4,000 lines were read');
    expect(digest.templates.map(({ first }) => first.text)).toEqual(expect.arrayContaining([lines[1], lines[2000]]));
    expect(digest.tail.at(-1)).toEqual({ line: 4000, text: lines[3999] });
    expect(size(digest)).toBeLessThanOrEqual(32 * 1024);
    const left = (4000 - sum(digest.templates.map(({ count }) => count))).toLocaleString('en-US');
    expect(digest.cut).toContain(`only the last 4,000 lines were read; ${left} entries`);
  });

  it.each(['x', '語', '"', '😀', '\ud800'])('holds the cap on huge lines of %j', (char) => {
    const digest = reduce(repeat(40, (n) => `ERROR ${word(n)}${', '.repeat(n)}${char.repeat(20_000)}`));
    expect(size(digest)).toBeLessThanOrEqual(32 * 1024);
    expect([digest.templates[0].first.line, digest.tail.at(-1).line]).toEqual([1, 40]);
  });

  const known = fc.constantFrom(...['python', 'java', 'node', 'go-panic', 'rust'].flatMap(captured));
  const logs = fc.array(fc.oneof(known, fc.string(), fc.string({ unit: 'binary' }), fc.json()), { size: 'medium' });

  it('gives any log a bounded, ordered, repeatable digest', () => {
    fc.assert(
      fc.property(logs, (lines) => {
        const digest = reduce(lines);
        const starts = digest.templates.map(({ first }) => first.line);
        expect(size(digest)).toBeLessThanOrEqual(32 * 1024);
        expect(digest.lines).toBe(lines.length);
        expect(starts).toEqual(starts.toSorted((a, b) => a - b));
        for (const { spread, count } of digest.templates) {
          if (spread) expect([sum(spread), spread.length]).toEqual([count, digest.spans.length]);
        }
        expect(reduce(lines)).toEqual(digest);
      }),
      { numRuns: 25 },
    );
  });

  it('loses and repeats no line when it joins them', () => {
    fc.assert(
      fc.property(fc.array(known, { maxLength: 20, size: 'max' }), (lines) => {
        const joined = reduce(lines).tail.flatMap(({ text }) => text.split('\n'));
        expect(joined.filter(Boolean)).toEqual(lines.filter(Boolean));
      }),
    );
  });
});
