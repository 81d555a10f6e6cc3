import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { captured, reduce, repeat, word } from '../../evidence/logs/testing/logs.ts';
import { headline, isTrouble, tellingEntries } from './telling.ts';

const told = (lines, baseline?) =>
  tellingEntries(reduce(lines), { baseline: baseline && reduce(baseline) }).map(headline);

describe('real programs', () => {
  it.each([
    ['python', "KeyError: 'DATABASE_URL'"],
    ['java', 'java.lang.IllegalArgumentException: pool size must be positive: -1'],
    ['node', 'connect ECONNREFUSED 10.96.4.2:5432'],
    ['node-module', "Cannot find module 'express-missing'"],
    ['go-panic', 'runtime error: invalid memory address or nil pointer dereference'],
    ['go-deadlock', 'fatal error: all goroutines are asleep - deadlock!'],
    ['rust', 'API_URL must be set: NotPresent'],
    ['nginx', 'unknown directive "worker_procesess" in command line'],
  ])('names why %s died', (name, cause) => {
    expect(told(captured(name))).toEqual([cause]);
  });
});

describe('isTrouble', () => {
  it.each([
    'batch done errors=0 failed=0',
    'error_rate=0.0 timeout=30s',
    '10.0.0.1 - - "GET /error.html HTTP/1.1" 200 12',
    '10.0.0.1 - - "GET /favicon.ico HTTP/1.1" 404 Not Found',
    'INFO registered ErrorHandler',
    'registered error handler',
    'finished with 0 errors, 0 failed',
    'tests: passed: 12, failed: 0',
    '{"level":"info","msg":"done","error":null}',
    '{"msg":"stats","failed":0,"timeout":5}',
    'level=info msg=done err=<nil>',
    'DEBUG probe failed: connection refused',
    'INFO key not found in cache',
    'config file not found, using defaults',
    'LOG_FORMAT is not set, defaulting to text',
    'WARN this option is deprecated',
    'started with --exit-on-error',
    'request timeout: 30s',
    'log level: error',
    'Picked up JAVA_TOOL_OPTIONS: -XX:+ExitOnOutOfMemoryError',
  ])('passes %s', (line) => {
    expect(reduce([line]).templates.map(isTrouble)).toEqual([false]);
  });

  it.each([
    'sh: foo: not found',
    'dial tcp 10.0.0.1:5432: connect: connection refused',
    'DATABASE_URL is not set',
    'Environment variable DEPLOY_ENV is undefined',
    "mkdir: can't create directory '/data': Permission denied",
    'exec /app: exec format error',
    'nginx: [emerg] host not found in upstream "api"',
    '10.0.0.1 - - "GET /cart HTTP/1.1" 503 12',
    '2026-01-02 03:04:05.000 UTC [1] LOG:  could not bind IPv4 address "0.0.0.0": Address already in use',
    "1:M 02 Jan 2026 03:04:05.000 # Can't open the append-only file: Read-only file system",
    '{"msg":"sync","error":"bucket is gone"}',
    'flag provided but not defined: -prot',
    'yaml: line 3: did not find expected key',
    'java.lang.OutOfMemoryError: Java heap space',
    'cannot get /config: GET /config 403',
    'Killed',
    'INFO Failed to connect to db, exiting',
    'port must be a number, got "abc"',
    'no database configured',
  ])('flags %s', (line) => {
    expect(reduce([line]).templates.map(isTrouble)).toEqual([true]);
  });
});

describe('tellingEntries', () => {
  it('puts the specific error before the generic one, and leaves out chatter', () => {
    const lines = [
      'ERROR bad shard map in shards.toml',
      'FATAL startup failed, exiting',
      'ERROR poll: context canceled',
    ];
    expect(told(lines)).toEqual(['bad shard map in shards.toml', 'startup failed, exiting']);
  });

  it('puts the rare and last before the loud and habitual', () => {
    const noise = (n) => (n % 2 ? 'INFO tick' : 'ERROR push metrics: connection refused');
    expect(told([...repeat(500, noise), 'ERROR ledger is out of balance', ...repeat(3, noise)])[0]).toBe(
      'ledger is out of balance',
    );
  });

  it('puts the last error before a trace that the program survived', () => {
    const lines = [...captured('python'), ...repeat(500, () => 'INFO tick'), 'write /data/x: no space left on device'];
    expect(told(lines)[0]).toBe('write /data/x: no space left on device');
  });

  it('leaves out what a healthy sibling says too', () => {
    const usual = repeat(30, (n) => `ERROR no avatar for ${word(n)} in store`);
    expect(told(['ERROR license key rejected', usual[3]], usual)).toEqual(['license key rejected']);
  });

  it('is not misled by the help text after a wrong flag', () => {
    const help = [
      'Usage:',
      '  app [flags]',
      '',
      'Flags:',
      ...repeat(60, (n) => `      --${word(n)}   a value is required`),
    ];
    expect(told(['Error: unknown flag: --prot', ...help])).toEqual(['unknown flag: --prot']);
  });

  it('keeps the advice under an error with it', () => {
    const lines = ['Error: no superuser password.', '       You must specify DB_PASSWORD.'];
    expect(tellingEntries(reduce(lines))).toEqual([{ line: 1, text: lines.join('\n') }]);
  });

  it('finds nothing in a healthy or empty log', () => {
    expect([told([]), told(['listening on :8080', 'received SIGTERM', 'exiting'])]).toEqual([[], []]);
  });
});

describe('headline', () => {
  it.each([
    ['{"level":50,"err":{"type":"Error","message":"no such host"},"msg":"sync failed"}', 'sync failed: no such host'],
    ['time=1 level=error msg="load failed" err="open \\"a\\": denied"', 'load failed: open "a": denied'],
    ['E0102 03:04:05.000001       1 run.go:74] "command failed" err="no token"', 'command failed: no token'],
    [
      '2026-01-02T03:04:05.000Z\terror\tmain.go:1\tsync failed\t{"error":"no token"}',
      'main.go:1 sync failed {"error":"no token"}',
    ],
    ['2026/01/02 03:04:05 3 replicas are missing', '3 replicas are missing'],
    ['[2026-01-02 03:04:05 +0000] [7] [ERROR] Worker timed out', 'Worker timed out'],
    ['2026-01-02 03:04:05.000 UTC [27] FATAL:  role "shop" does not exist', 'role "shop" does not exist'],
    ['2026-01-02T03:04:05.000Z ERROR 1 --- [  main] o.s.boot.SpringApplication   : No bean', 'No bean'],
    ['ERROR [redacted-1] was refused', '[redacted-1] was refused'],
    ['fail: Shop.Orders[0]\n      No queue', 'No queue'],
    [
      'Error: yaml: unmarshal errors:\n  line 3: field prot not found',
      'yaml: unmarshal errors: line 3: field prot not found',
    ],
  ])('of %s', (text, title) => {
    expect(headline({ line: 1, text })).toBe(title);
  });

  it('is always one line of at most 200 characters', () => {
    const texts = fc.array(fc.oneof(fc.string({ size: 'large' }), fc.json())).map((lines) => lines.join('\n'));
    fc.assert(
      fc.property(texts, (text) => {
        expect(headline({ line: 1, text })).toMatch(/^.{0,200}$/);
      }),
    );
  });
});
