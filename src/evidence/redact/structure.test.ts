import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createRedactor } from './redactor.ts';
import { filler } from './testing/samples.ts';

const SECRET = filler(24);
const HIDDEN = '[redacted-1]';
const redact = (object) => createRedactor().object(object);
const pod = (container) => ({ kind: 'Pod', metadata: { name: 'api' }, spec: { containers: [container] } });
const withPassword = (value) => pod({ env: [{ name: 'DB_PASSWORD', value }] });

describe('object', () => {
  it.each([
    ['env', (s) => withPassword(s)],
    [
      'a probe header',
      (s) => pod({ livenessProbe: { httpGet: { httpHeaders: [{ name: 'Authorization', value: `Bearer ${s}` }] } } }),
    ],
    ['two arguments', (s) => pod({ args: ['--password', s, '--port', '80'] })],
    ['one argument', (s) => pod({ args: [`--password=${s}`, 'serve'] })],
    ['a short flag', (s) => pod({ command: ['redis-cli'], args: ['-a', s, 'ping'] })],
    ['a shell line', (s) => pod({ command: ['sh', '-c', `mysql -p${s} shop`] })],
    ['a ConfigMap', (s) => ({ kind: 'ConfigMap', data: { 'api-key': s, name: `pwd=${s}`, mode: 'fast' } })],
    ['an annotation', (s) => ({ metadata: { annotations: { 'shop.example/token': s } } })],
    [
      'Helm values',
      (s) => ({ spec: { parameters: [{ name: 'db.auth.password', value: s }], values: { password: s } } }),
    ],
    ['a nested Secret', (s) => ({ spec: { objects: [{ kind: 'Secret', data: { name: s }, stringData: { b: s } }] } })],
  ])('hides a secret in %s', (_, build) => {
    for (const secret of [SECRET, 'letmein']) {
      const input = build(secret);
      expect(redact(input)).toEqual(build(HIDDEN));
      expect(input).toEqual(build(secret));
    }
    expect(redact(build(HIDDEN))).toEqual(build(HIDDEN));
  });

  it('keeps the names of Secrets and of their keys', () => {
    const object = {
      metadata: {
        labels: { token: 'blue' },
        annotations: { 'checksum/secret': filler(64, '0a1b'), 'nginx.ingress.kubernetes.io/auth-secret': 'basic-auth' },
      },
      spec: {
        automountServiceAccountToken: false,
        imagePullSecrets: [{ name: 'regcred' }],
        tolerations: [{ key: 'token', operator: 'Equal', value: 'gpu' }],
        volumes: [{ name: 'token', secret: { secretName: 'db', items: [{ key: 'password', path: 'password' }] } }],
        args: ['--tls-secret', 'web', '--password', '$(DB_PASSWORD)', '--token-file', '/run/x'],
        env: [
          { name: 'DB_PASSWORD', valueFrom: { secretKeyRef: { name: 'db', key: 'password' } } },
          { name: 'TOKEN_TTL', value: '300' },
          { name: 'API_KEY', value: '' },
        ],
      },
    };
    expect(redact(object)).toEqual(object);
  });

  it('drops what explains nothing', () => {
    const edit = { manager: 'helm', fieldsV1: { 'f:data': { 'f:password': {}, 'k:{"name":"TOKEN"}': {} } } };
    const managedFields = [edit, { manager: 'kubelet', subresource: 'status' }];
    const annotations = {
      'kubectl.kubernetes.io/last-applied-configuration': '{}',
      'kapp.k14s.io/original': '{}',
      a: 'b',
    };
    expect(
      redact({ kind: 'Node', metadata: { annotations, managedFields }, spec: null, status: { images: [] } }),
    ).toStrictEqual({
      kind: 'Node',
      metadata: { annotations: { a: 'b' }, managedFields: [edit] },
      status: {},
    });
    expect(redact({ kind: 'Pod', metadata: { managedFields, ownerReferences: [{}] } }).metadata).toStrictEqual({
      ownerReferences: [{}],
    });
    expect(redact({ kind: 'Event', metadata: { managedFields } }).metadata).toStrictEqual({});
    expect(redact({ kind: 'ConfigMap', metadata: {}, binaryData: { a: 'YQ==' } }).binaryData).toEqual({ a: '' });
  });

  it('caps a long string once, and says so', () => {
    const once = redact({ data: { a: `é pwd=${SECRET}\n`.repeat(5000) } });
    expect(Buffer.byteLength(once.data.a)).toBeLessThanOrEqual(32_768);
    expect(once.data.a).toMatch(/\[redacted-1\]\n\[cut: \d+ of 100000 bytes left out\]$/);
    expect(redact(once)).toEqual(once);
  });

  it('treats __proto__ as data, and cuts absurd nesting', () => {
    expect(JSON.stringify(redact(JSON.parse('{"__proto__":{"password":"a"}}')))).toBe(
      `{"__proto__":{"password":"${HIDDEN}"}}`,
    );
    const deep = redact(JSON.parse(`${'{"a":'.repeat(20_000)}1${'}'.repeat(20_000)}`));
    expect(JSON.stringify(deep)).toContain('[cut: nested more than 100 levels deep]');
    expect(redact(deep)).toEqual(deep);
  });

  it('numbers above a placeholder that comes later in the object', () => {
    expect(redact({ data: { password: 'a', token: HIDDEN } }).data).toEqual({
      password: '[redacted-2]',
      token: HIDDEN,
    });
  });
});

describe('learnt secrets', () => {
  it('are hidden in later text, in any encoding, and in a finished report', () => {
    const redactor = createRedactor();
    const secret = `${SECRET}/&`;
    const report = { evidence: [redactor.text(`cannot use ${secret}`)] };
    redactor.object(withPassword(secret));
    expect(redactor.lines()(`tried ${encodeURIComponent(secret)} and ${btoa(secret)}`)).toBe(
      `tried ${HIDDEN} and ${HIDDEN}`,
    );
    expect(redactor.value(report)).toEqual({ evidence: [`cannot use ${HIDDEN}`] });
  });

  it.each(['password', 'postgres', 'shop-api', 'Kubernetes', '12345678', 'a1'])('do not include %s', (word) => {
    const redactor = createRedactor();
    expect(redactor.object(withPassword(word))).toEqual(withPassword(HIDDEN));
    expect(redactor.text(`about ${word} here`)).toBe(`about ${word} here`);
  });
});

describe('value', () => {
  it('hides secret-named fields and keeps the shape', () => {
    const alert = (s) => ({ labels: { api_token: s, pod: 'api-1' }, endsAt: null, max_tokens: 100, list: [null] });
    expect(createRedactor().value(alert('abc'))).toEqual(alert(HIDDEN));
    expect(createRedactor().value({ password: 1234 })).toEqual({ password: HIDDEN });
  });

  it('hides a planted secret beside any JSON, idempotently', () => {
    fc.assert(
      fc.property(fc.jsonValue(), (other) => {
        const once = createRedactor().value({ note: `saw ${SECRET}`, other, inner: [{ password: SECRET }] });
        expect(JSON.stringify(once)).not.toContain(SECRET);
        expect(createRedactor().value(once)).toEqual(once);
      }),
    );
  });
});
