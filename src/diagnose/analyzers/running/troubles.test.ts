import { describe, expect, it } from 'vitest';
import { reduce, repeat, word } from '../../../evidence/logs/testing/logs.ts';
import { readLog } from '../../logs/streaks.ts';
import { troublesIn } from './troubles.ts';

/** The same number in [0, 1) for the same `n`, with no pattern. */
const chance = (n) => Math.abs(Math.sin(n * 12.9898 + 1) * 43_758.5453) % 1;
const jitter = (n, base, range) => Math.round(base + chance(n) * range);
const ok = (n) => `INFO order ${n} stored in ${jitter(n, 20, 30)}ms`;
const work = (n = 100) => repeat(n, ok);
const mixed = (n, part, bad, good = ok) => repeat(n, (i) => (chance(i + 7) < part ? bad(i) : good(i)));
const access = (path, status, n = 0) =>
  `10.0.0.${n % 250} - - [01/Mar/2026:10:00:00 +0000] "GET ${path} HTTP/1.1" ${status} ${n}`;
const json = (fields) => JSON.stringify(fields);
const told = (lines) =>
  troublesIn(readLog(reduce(lines)), [], 0).map(
    ({ cause, problem, trigger, sentences }) => `${cause}: ${problem} | ${trigger?.text} | ${sentences.join(' ')}`,
  );

describe('logs of failing work', () => {
  it.each([
    [
      'wget from the first line',
      repeat(4, () => "wget: can't connect to remote host (10.96.0.9): Connection refused"),
      /^errors-in-log: wget/,
    ],
    ['wget that gets 503', repeat(4, () => 'wget: server returned error: HTTP/1.1 503 Service Unavailable'), /503/],
    ['nc without a name', repeat(3, () => ["nc: bad address 'db'", 'retrying in 2s']).flat(), /bad address/],
    [
      'Gin',
      repeat(200, (n) => `[GIN] 2026/03/01 - 10:00:00 | ${n < 150 ? 200 : 500} |  2.1ms | 10.0.0.1 | POST "/pay"`),
      /^errors-in-log/,
    ],
    [
      'gRPC',
      repeat(200, (n) => `level=info msg="finished call" grpc.method=Pay grpc.code=${n < 150 ? 'OK' : 'Unavailable'}`),
      /^errors-in-log/,
    ],
    [
      'full collections that free nothing',
      repeat(30, (n) => `[${n + 60}.1s][info][gc] GC(${n}) Pause Full (G1 Compaction Pause) 510M->508M(512M) 2400ms`),
      /Pause Full/,
    ],
    ['a wait loop', repeat(5, () => 'waiting for db...'), /waiting for db/],
    ['a wait loop with a level', repeat(5, (n) => `INFO waiting for redis:6379 (attempt ${n})`), /redis:6379/],
    [
      'a loop that began after listening',
      ['listening on :80', ...repeat(6, () => ['calling stock', 'WARN stock returned 502']).flat()],
      /502/,
    ],
    [
      'a failed count',
      [...repeat(20, () => 'batch done ok=9 failed=0'), ...repeat(9, (n) => `batch done ok=2 failed=${n + 3}`)],
      /failed=3/,
    ],
    [
      'one endpoint, always',
      mixed(
        400,
        0.05,
        (n) => access('/pay', 500, n),
        (n) => access(`/items/${n}`, 200, n),
      ),
      /\/pay answers 500, only for endpoint \/pay/,
    ],
    [
      'the reason beside a status',
      [...work(), ...repeat(9, (n) => [access('/a', 500, n), 'ERROR template cart.html is broken']).flat()],
      /^errors-in-log: template/,
    ],
    [
      'successes that turn to 401',
      [
        ...repeat(50, (n) => access('/sync', 200, n)),
        'signing key rotated',
        ...repeat(30, (n) => access('/sync', 401, n)),
      ],
      /401.*key rotated/,
    ],
    [
      'one shard',
      repeat(400, (n) =>
        n > 200 && n % 4 === 3 ? `ERROR write ${n} failed shard=3` : `INFO write ${n} ok shard=${n % 4}`,
      ),
      /only for shard 3/,
    ],
    [
      'one upstream, in JSON',
      repeat(300, (n) =>
        json(
          n > 150 && n % 3 === 0
            ? { level: 'error', msg: 'call failed', upstream: 'tax', error: 'deadline exceeded' }
            : { level: 'info', msg: 'call ok', upstream: ['tax', 'geo', 'fx'][n % 3] },
        ),
      ),
      /only for upstream tax/,
    ],
    [
      'a burst',
      [...work(), 'WARN failover to db-b', ...repeat(30, () => 'ERROR write timed out'), ...work()],
      /^error-burst.*failover.*line 102.*line 131/,
    ],
    [
      'a burst out of a trickle',
      [
        ...mixed(600, 0.01, () => 'ERROR write timed out'),
        ...repeat(80, () => 'ERROR write timed out'),
        ...mixed(600, 0.01, () => 'ERROR write timed out'),
      ],
      /^error-burst/,
    ],
    [
      'a flood of what is usually harmless',
      [...work(), 'INFO loaded JWKS update', ...mixed(80, 0.8, () => 'WARN invalid token signature')],
      /invalid token/,
    ],
    ['a flood of warnings', [...work(), ...mixed(80, 0.6, (n) => `WARN shedding request ${n}`)], /shedding/],
    ['a thread that died', [...work(), 'ERROR scheduler thread died', ...work()], /thread died/],
    ['one error in a long log', [...work(1500), 'ERROR invoice 7 was charged twice', ...work(500)], /charged twice/],
    [
      'a grave error among handled ones',
      [...mixed(500, 0.03, () => 'ERROR card declined'), 'FATAL wal is unwritable', ...work()],
      /wal is unwritable/,
    ],
    ['an error as the last word', ['INFO starting', 'ERROR open /data/db: permission denied'], /permission denied/],
    ['a lasting denial at a low rate', mixed(600, 0.02, () => 'ERROR upload: x509: certificate has expired'), /x509/],
    [
      'latency that changes its unit',
      [...work(), ...repeat(60, (n) => `INFO order ${n} stored in ${(1 + n / 30).toFixed(1)}s`)],
      /^degrading-trend: latency climbed/,
    ],
    [
      'latency in JSON',
      repeat(200, (n) =>
        json({ msg: 'done', status: 200, duration_ms: jitter(n, 30 + Math.max(0, n - 100) * 20, 20) }),
      ),
      /duration_ms climbed/,
    ],
    ['a heap', repeat(30, (n) => `INFO heap used: ${200 + n * 25}MB`), /heap used climbed/],
    ['a heap in a few lines', repeat(8, (n) => `memory usage ${100 + n * 90} MB`), /memory usage climbed/],
    [
      'a heap after each GC',
      repeat(60, (n) => `[gc] GC(${n}) Pause Young heap after=${100 + n * 12}M 4.1ms`),
      /climbed/,
    ],
    ['a pool', repeat(40, (n) => `INFO db pool active=${Math.min(50, 5 + n * 2)}/50`), /pool active climbed.* of 50/],
    ['a queue', repeat(40, (n) => `INFO queue depth ${n < 20 ? n % 4 : (n - 19) * 300}`), /queue depth climbed/],
    ['lag', repeat(50, (n) => `INFO consumed offset=${n * 100} lag=${10 + n * n * 9}`), /lag climbed/],
    ['goroutines', repeat(40, (n) => `level=info msg=stats goroutines=${40 + n * 90}`), /goroutines climbed/],
    [
      'a hit rate',
      repeat(40, (n) => `INFO cache hit rate ${n < 25 ? jitter(n, 92, 5) : jitter(n, 8, 5)}%`),
      /hit rate fell/,
    ],
    [
      'progress that ceases',
      [...repeat(40, (n) => `processed job ${n}`), ...repeat(30, () => 'heartbeat ok')],
      /^work-stalled.*job 39/,
    ],
  ])('%s', (_, lines, expected) => {
    expect(told(lines)).toEqual([expect.stringMatching(expected)]);
  });

  it('keeps unrelated troubles apart, and what follows from one with it', () => {
    const errors = [
      'ERROR dial cache:6379: connection refused',
      'ERROR request timed out',
      'ERROR open /spool: permission denied',
    ];
    expect(told([...work(), ...repeat(30, (n) => errors[n % 3])])).toEqual([
      expect.stringMatching(/^errors-in-log: dial cache/),
      expect.stringMatching(/^errors-in-log: open \/spool/),
    ]);
  });
});

describe('healthy logs', () => {
  const refused = (n) => repeat(n, (i) => `ERROR connect db:5432: connection refused, attempt ${i}`);
  it.each([
    ['retries at start-up', [...refused(9), ...work()]],
    ['retries at start-up, then one line', [...refused(30), 'connected to db']],
    ['a wait that ended', [...repeat(6, () => 'waiting for db...'), 'db is up']],
    [
      'retries after migrations',
      [...repeat(30, (n) => `INFO applied step ${n}`), ...refused(6), 'INFO listening on :80', ...work()],
    ],
    [
      'warnings of input that is turned down',
      repeat(6, () => ['WARN query rejected: too long', 'warn: unsupported tag 7, ignored']).flat(),
    ],
    [
      'a collector log stamped with its uptime',
      repeat(50, (n) => `[${60 * (n + 1)}.123s][info][gc] GC(${n}) Pause Young 120M->20M(512M) 4.1ms`),
    ],
    [
      'a database session that ends',
      [...work(), '2026-03-01 10:00:00.1 UTC [77] FATAL:  connection to client lost', ...work()],
    ],
    [
      'users who mistype',
      [...work(), ...repeat(5, (n) => `WARN authentication failed for user u${n}: invalid password`), ...work()],
    ],
    ['an idle worker', repeat(40, () => 'waiting for messages')],
    ['an idle server', ['starting', 'Waiting for connections on port 27017']],
    [
      'scanners',
      [
        ...repeat(90, (n) => access('/', 200, n)),
        ...repeat(90, (n) => access(`/${word(n)}.php`, n % 2 ? 404 : 403, n)),
      ],
    ],
    [
      'a rare 500',
      mixed(
        2000,
        0.005,
        (n) => access('/cart', 500, n),
        (n) => access('/cart', 200, n),
      ),
    ],
    ['a trickle of timeouts', mixed(1000, 0.02, (n) => `ERROR lookup ${n} timed out`)],
    [
      'a trickle of traces',
      repeat(600, (n) =>
        n % 100 === 50 ? ['ERROR no preview', 'java.io.IOException: odd header', '\tat a.B.read(B.java:1)'] : ok(n),
      ).flat(),
    ],
    ['many declined cards', mixed(300, 0.25, () => 'ERROR payment failed: card declined')],
    [
      'retries that work',
      repeat(60, (n) => (n % 4 ? ok(n) : ['WARN call failed: connection reset', 'INFO retry succeeded'])).flat(),
    ],
    ['one blip', [...work(), 'ERROR connection reset by peer', 'INFO reconnected', ...work()]],
    ['one timeout in a long log', [...work(1500), 'ERROR request 7 timed out', ...work(500)]],
    ['lost telemetry', mixed(300, 0.1, () => 'ERROR failed to export traces: connection refused')],
    ['deprecations', [...work(), ...repeat(50, () => 'WARN /v1 is deprecated')]],
    ['the word error', repeat(50, (n) => `INFO checked error budget: errors=0 failed=0 error_rate=0.0${n % 3}`)],
    ['a missing option at start-up', ['ERROR plugin geoip not found', 'INFO listening on :80', ...work()]],
    [
      'CoreDNS',
      [
        '.:53',
        'CoreDNS-1.11.1',
        ...repeat(60, () => '[WARNING] No files matching import glob pattern: /etc/coredns/custom/*.server'),
      ],
    ],
    [
      'CoreDNS with a slow upstream',
      [
        '.:53',
        'CoreDNS-1.11.1',
        ...repeat(
          4,
          (n) => `[ERROR] plugin/errors: 2 ${n}81.77${n}. HINFO: read udp 10.0.0.2:4${n}123->10.0.0.1:53: i/o timeout`,
        ),
      ],
    ],
    [
      'nginx',
      mixed(
        80,
        0.4,
        (n) => `2026/03/01 10:00:00 [error] 7#7: *${n} open() "/html/x" failed (2: No such file or directory)`,
        (n) => access('/', 200, n),
      ),
    ],
    [
      'a controller',
      repeat(
        30,
        () =>
          'E0301 10:00:00.000001       1 sync.go:9] Operation cannot be fulfilled on pods "a": the object has been modified',
      ),
    ],
    [
      'PostgreSQL with a careless client',
      repeat(9, (n) => `2026-03-01 10:00:0${n}.000 UTC [4${n}] FATAL:  password authentication failed for user "shop"`),
    ],
    [
      'counters',
      repeat(90, (n) => `INFO offset=${n * 900} processed=${n * 40} uptime=${n * 5}s bytes_total=${n * n}MB seq ${n}`),
    ],
    ['elapsed time', repeat(90, (n) => `INFO step ${n} of 90, elapsed ${n * 3}s`)],
    ['a sawtooth heap', repeat(200, (n) => `INFO heap=${100 + (n % 50) * 12}MB`)],
    ['a heap that warms up', repeat(100, (n) => `INFO heap=${Math.min(400, 40 + n * 15)}MB`)],
    ['one slow request', [...work(), 'INFO order 1 stored in 4.2s']],
    ['latency with a long tail', repeat(300, (n) => `INFO GET /a 200 ${chance(n) < 0.1 ? 1900 : 30}ms`)],
    ['a queue that drains', repeat(60, (n) => `INFO queue depth ${Math.max(0, 900 - Math.abs(n - 25) * 60)}`)],
    [
      'work that is done',
      [...repeat(40, (n) => `processed job ${n}`), 'queue is empty', ...repeat(30, () => 'heartbeat ok')],
    ],
    [
      'work that took a new form',
      [...repeat(40, (n) => `indexed file ${n}`), ...repeat(30, (n) => `query ${n} matched 3 documents`)],
    ],
  ])('%s', (_, lines) => {
    expect(told(lines)).toEqual([]);
  });
});
