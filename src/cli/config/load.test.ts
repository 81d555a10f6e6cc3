import { mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, it } from 'vitest';
import { LookoutError } from '../../domain/errors.ts';
import { defaultConfig } from './defaults.ts';
import { configJsonSchema } from './json-schema.ts';
import { loadConfig } from './load.ts';

const dir = mkdtempSync(join(tmpdir(), 'lookout-config-'));
const file = join(dir, 'lookout.yaml');
const hidden = ['hunter', 'Two', '22'].join('');
afterAll(() => rmSync(dir, { recursive: true }));

function load(contents, env = {}) {
  writeFileSync(file, contents);
  return loadConfig(file, env);
}

async function refusal(contents, env = {}) {
  const error = await load(contents, env).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(LookoutError);
  return error.message.replace(`${file}, `, '').replaceAll(dir, 'DIR');
}

const revealed = (config) => JSON.parse(JSON.stringify(config, (_, v) => (typeof v === 'function' ? v() : v)));

describe('a valid file', () => {
  const full = `server:
  listen: ":9000"
  webhookToken: "\${HOOK}"
  apiToken: {file: api-token}
  users: [{name: ops, token: "a-\${HOOK}-$\${HOOK}"}]
storage: {url: "sqlite:data/x.db"}
clusters: [{name: prod, context: eu, kubeconfig: kube/config}]
notify:
  - {type: webhook, url: "http://hook.test/a", timeout: 1m30s, headers: {X-Key: {file: api-token}}}
  - {type: Webhook, url: "http://hook.test/b", basicAuth: {username: me, password: "\${HOOK}"}}
`;

  it.each([
    ['UTF-8', full],
    ['a BOM and CRLF', `\ufeff${full.replaceAll('\n', '\r\n')}`],
    ['UTF-16', Buffer.from(`\ufeff${full}`, 'utf16le')],
  ])('is read in full from %s', async (_, contents) => {
    writeFileSync(join(dir, 'api-token'), 'from-file\r\n');
    expect(revealed(await load(contents, { HOOK: 'h' }))).toEqual({
      ...defaultConfig(dir),
      server: {
        listen: { host: '0.0.0.0', port: 9000 },
        webhookToken: 'h',
        apiToken: 'from-file',
        users: [{ name: 'ops', token: 'a-h-${HOOK}', can: ['read'] }],
        requireReadOnlyIdentity: false,
      },
      storage: { url: `sqlite:${join(dir, 'data/x.db')}`, retention: 30 * 86_400_000 },
      clusters: [{ name: 'prod', context: 'eu', kubeconfig: join(dir, 'kube/config') }],
      notify: [
        { type: 'webhook', url: 'http://hook.test/a', timeout: 90_000, headers: { 'X-Key': 'from-file' } },
        { type: 'webhook', url: 'http://hook.test/b', timeout: 10_000, basicAuth: { username: 'me', password: 'h' } },
      ],
      redact: { patterns: [] },
    });
  });

  it.each(['', '# token: ${UNSET}\n', '---\n', 'server:\nnotify:\n'])('%j gives the defaults', async (contents) => {
    expect(await load(contents)).toEqual(defaultConfig(dir));
  });

  it.each([
    ['8081', '127.0.0.1', 8081],
    ['"localhost:0"', 'localhost', 0],
    ['"[::1]:80"', '::1', 80],
  ])('listens on %s', async (listen, host, port) => {
    expect((await load(`server: {listen: ${listen}}`)).server.listen).toEqual({ host, port });
  });

  it('reads a database URL from a file', async () => {
    writeFileSync(join(dir, 'db-url'), `Postgres://me:${hidden}@db/x\r\n`);
    const { storage } = await load('storage: {url: {file: db-url}, retention: 7d}');
    expect(storage).toEqual({ url: `postgres://me:${hidden}@db/x`, retention: 604_800_000 });
  });

  it('reads the alert policy', async () => {
    const { alerts } = await load('alerts: {ignore: [{team: lab}], minSeverity: Warning, wait: 2m}');
    expect(alerts).toMatchObject({ ignore: [{ team: 'lab' }], minSeverity: 'warning', wait: 120_000 });
  });

  it('compiles patterns, with (?i)', async () => {
    expect((await load("redact: {patterns: ['(?i)acme-\\d+', 'a/b']}")).redact.patterns).toEqual([
      /acme-\d+/gi,
      /a\/b/g,
    ]);
  });

  it('takes any value of a variable literally', async () => {
    const values = fc.oneof(fc.string(), fc.constantFrom('$&', '${T}', '"\nstorage: {url: x}'));
    const property = fc.asyncProperty(values, async (value) => {
      const { server } = await load('server:\n  apiToken: ${T}', { T: `${value}.` });
      expect(server.apiToken()).toBe(`${value}.`);
    });
    await fc.assert(property, { numRuns: 25 });
  });

  it('follows a rotated secret, and keeps the last one while the file is empty or gone', async () => {
    const path = join(dir, 'rotating');
    writeFileSync(path, 'one\n');
    const { apiToken } = (await load('server: {apiToken: {file: rotating}}')).server;
    writeFileSync(`${path}.new`, Buffer.from('\ufefftwo\r\n', 'utf16le'));
    renameSync(`${path}.new`, path);
    expect(apiToken()).toBe('two');
    writeFileSync(path, '');
    expect(apiToken()).toBe('two');
    rmSync(path);
    expect(apiToken()).toBe('two');
  });
});

describe('a mistake', () => {
  const hook = 'notify:\n  - type: webhook\n    url: http://hook.test\n';

  it.each([
    ['sever: {}', 'line 1: the file has an unknown key "sever". Did you mean "server"?'],
    [
      'server:\n  listen: 80\n  webhook_token: x',
      'line 3: server has an unknown key "webhook_token". Did you mean "webhookToken"?',
    ],
    ['notify:\n  - type: webhook\n    uri: x', 'line 3: notify[0] has an unknown key "uri". Did you mean "url"?'],
    ['notify:\n  - type: webhook', 'line 2: notify[0].url is required.'],
    [
      'notify:\n  - type: pigeon',
      'line 2: notify[0].type must be one of: webhook, matrix, slack, teams, alertmanager.',
    ],
    ['notify: {type: webhook}', 'line 1: notify must be a list.'],
    [
      'deadlines: {source: 90s}',
      'line 1: deadlines.source (90s) must be shorter than deadlines.engine (90s). Change one of them.',
    ],
    [
      '\ndeadlines: {investigation: 1m}',
      'line 2: deadlines.engine (90s) must be shorter than deadlines.investigation (60s). Change one of them.',
    ],
    [
      'clusters:\n  - name: a\n    loki: {url: "http://loki.test", timeout: 5m}',
      'line 3: clusters[0].loki.timeout (300s) must be shorter than deadlines.investigation (120s). Change one of them.',
    ],
    [
      'deadlines: {source: soon}',
      'line 1: deadlines.source must be a duration with a unit, such as 500ms, 10s or 1m30s.',
    ],
    ['alerts: {ignore: [{}]}', 'line 1: alerts.ignore[0] has no labels, so it would ignore every alert.'],
    ['storage: {retention: 0d}', 'line 1: storage.retention must be longer than 0s.'],
    [
      'server: {webhookTimestampHeader: X-At}',
      'line 1: server.webhookTimestampHeader has no effect without server.webhookHmacSecret. Set that too.',
    ],
    ['just words', 'line 1: the file must be a mapping.'],
    [
      `${hook}    timeout: 10`,
      'line 4: notify[0].timeout must be a duration with a unit, such as 500ms, 10s or 1m30s.',
    ],
    [`${hook}    caFile: none.pem`, 'line 4: notify[0].caFile names a file that does not exist.'],
    [
      `${hook}    token: a\n    basicAuth: {username: a, password: b}`,
      'line 2: notify[0] has both token and basicAuth. Keep one.',
    ],
    [
      '\nserver: {apiToken: "${NONE}"}',
      'line 2: server.apiToken needs the environment variable NONE, which is not set.',
    ],
    ['server: {apiToken: "${EMPTY}"}', 'line 1: server.apiToken must not be empty.'],
    ['server: {apiToken: 0123}', 'line 1: server.apiToken must be text in quotes, or {file: PATH}.'],
    ['server: {apiToken: {file: none}}', 'line 1: server.apiToken names the file DIR/none, which does not exist.'],
    ['clusters:\n  - name: a\n  - name: a', 'line 3: clusters[1].name is already used above.'],
    ['server: {}\nserver: {}', 'line 2: this key is given twice. Keep one.'],
    ['server:\n\tlisten: 80', 'line 2: YAML cannot be indented with tabs. Use spaces.'],
    ['redact: {patterns: ["(a"]}', 'line 1: redact.patterns[0] is not a valid regular expression: unterminated group.'],
    ['redact: {patterns: ["a*"]}', 'line 1: redact.patterns[0] matches empty text. Use + in place of *.'],
    [
      'a: &a [*a]',
      'DIR/lookout.yaml has a YAML alias that cannot be resolved. Put a value that starts with "*" in quotes.',
    ],
  ])('in %j is named', async (contents, message) => {
    expect(await refusal(contents, { EMPTY: '' })).toBe(message);
  });

  it.each([
    `server: {apiToken:${hidden}}`,
    `server: {apiToken: a,${hidden}}`,
    `server: {apiToken: {${hidden}}}`,
    `server:\n  apiToken: "${hidden}`,
    `server:\n  apiToken: *${hidden}`,
    `server:\n  apiToken: !${hidden}`,
    `server:\n  apiToken: |${hidden}`,
    `server:\n  apiToken: "\${T:-${hidden}}"`,
    `storage: {url: "mysql://me:${hidden}@db/x"}`,
    `notify: [{type: webhook, url: "hook.test/${hidden}"}]`,
    `redact: {patterns: ["${hidden}("]}`,
  ])('in %j does not show the secret', async (contents) => {
    expect(await refusal(contents)).not.toContain(hidden);
  });
});

it('lookout.schema.json is current (scripts/config-schema.ts rewrites it)', () => {
  expect(JSON.parse(readFileSync('lookout.schema.json', 'utf8'))).toEqual(configJsonSchema());
});

it('accepts the example in the manual', async () => {
  const [, example] = /```yaml\n(.*?)```/s.exec(readFileSync('docs/configuration.md', 'utf8'));
  writeFileSync(join(dir, 'api-token'), 'x');
  const config = await load(example, { WEBHOOK_TOKEN: 'a', OPS_TOKEN: 'b', HOOK_TOKEN: 'c' });
  expect(config.notify[0].token()).toBe('c');
});
