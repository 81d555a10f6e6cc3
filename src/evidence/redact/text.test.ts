import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { isRedacted, renumber } from './placeholders.ts';
import { createRedactor } from './redactor.ts';
import { filler, pem, READABLE, TEMPLATES, TOKENS } from './testing/samples.ts';

const SECRET = filler(24);
const HIDDEN = '[redacted-1]';
const redact = (text) => createRedactor().text(text);
const redactLog = (lines) => lines.map(createRedactor().lines());
const fill = (template, value) => template.split('§').join(value);

describe('text', () => {
  it.each(TEMPLATES)('hides the secret in %j, plain, line by line and escaped', (template) => {
    const [input, expected] = [fill(template, SECRET), fill(template, HIDDEN)];
    const nest = (text) => JSON.stringify({ a: JSON.stringify({ b: JSON.stringify({ c: `\n${text}\n` }) }) });
    expect(redact(input)).toBe(expected);
    expect(redact(expected)).toBe(expected);
    expect(redactLog(input.split('\n')).join('\n')).toBe(expected);
    expect(redact(nest(input))).toBe(nest(expected));
    expect(redact(encodeURIComponent(input))).not.toContain(SECRET);
  });

  it.each(TOKENS.map((token, index) => [index, token]))('knows token %i by its shape', (_, token) => {
    expect(redact(`the token was ${token} today`)).toBe(`the token was ${HIDDEN} today`);
  });

  it.each(TOKENS.filter((token) => !token.startsWith('abc')).map((token, i) => [i, token]))(
    'needs no hint for token %i',
    (_, token) => {
      expect(redact(`(${token})`)).toBe(`(${HIDDEN})`);
    },
  );

  it.each(READABLE)('keeps %j', (text) => {
    expect(redact(text)).toBe(text);
    expect(redact(JSON.stringify({ msg: text }))).toBe(JSON.stringify({ msg: text }));
  });

  it.each(['p@ss', 'a:b', 'a/b', '100%', 'p@s/s:w#r?d', '12/ab', "it's"])('hides the URL password %s', (password) => {
    expect(redact(`postgres://app:${password}@db:5432/shop`)).toBe(`postgres://app:${HIDDEN}@db:5432/shop`);
    expect(redact(`app:${password}@tcp(db:3306)/shop`)).toBe(`app:${HIDDEN}@tcp(db:3306)/shop`);
  });

  it.each(['password: §', 'password="§"', 'DB_PASSWORD=§', 'secretKey: "§"', '{"password":"§"}', 'password = """§"""'])(
    'hides plain words in %s',
    (template) => {
      expect(redact(fill(template, 'open sesame'))).toBe(fill(template, HIDDEN));
      expect(redact(fill(template, 'letmein'))).toBe(fill(template, HIDDEN));
    },
  );

  it.each(['token=§ next', '--password § next', 'Cookie: §'])('hides all of a long secret in %s', (template) => {
    expect(redact(fill(template, `id=${filler(5000)}`))).toBe(fill(template, HIDDEN));
  });

  it('hides the data of a quoted Secret manifest', () => {
    const yaml = 'data:\n  a: §\nkind: Secret\n---\nkind: ConfigMap\ndata:\n  b: open';
    const json = '{"data":{"a":"§","b":""},"kind":"Secret"}';
    for (const text of [yaml, json]) expect(redact(fill(text, 'YQ=='))).toBe(fill(text, HIDDEN));
  });

  it("applies an operator's patterns, but not to placeholders", () => {
    const { text } = createRedactor([/customer (\w+)/, /\d+/, /x*/y]);
    expect(text('customer acme paid 40')).toBe('customer [redacted-1] paid [redacted-2]');
    expect(text('customer [redacted-1] paid [redacted-2]')).toBe('customer [redacted-1] paid [redacted-2]');
  });
});

describe('private keys', () => {
  const key = pem();

  it('keeps the first and last line, also when escaped', () => {
    const expected = [key[0], HIDDEN, key[4]].join('\n');
    expect(redact(key.join('\n'))).toBe(expected);
    expect(redact(JSON.stringify({ private_key: key.join('\n') }))).toBe(JSON.stringify({ private_key: expected }));
  });

  it.each(['', '12:00:01 INFO '])('follows a key through a log with the prefix %j', (prefix) => {
    const log = (lines) => [...lines, 'done'].map((line) => prefix + line);
    expect(redactLog(log(key))).toEqual(log([key[0], HIDDEN, '[redacted-2]', '[redacted-3]', key[4]]));
  });

  it('ends an unterminated key at the first ordinary line', () => {
    const rest = ['panic: bad key', filler(40, '9f8e7d')];
    expect(redactLog([key[0], key[1], ...rest])).toEqual([key[0], HIDDEN, ...rest]);
    expect(redact([key[0], key[1], ...rest].join('\n'))).toBe([key[0], HIDDEN, ...rest].join('\n'));
  });
});

describe('placeholders', () => {
  it('gives each secret one number, above those in the input', () => {
    expect(redact('pwd=a1 pwd=b2 pwd=a1 [redacted-4]')).toBe(
      'pwd=[redacted-5] pwd=[redacted-6] pwd=[redacted-5] [redacted-4]',
    );
  });

  it('renumbers by first appearance', () => {
    expect(renumber({ a: '[redacted-7] [redacted-1]', b: ['[redacted-7]'] })).toEqual({
      a: '[redacted-1] [redacted-2]',
      b: [HIDDEN],
    });
    expect([isRedacted(`a ${HIDDEN}`), isRedacted('[redacted-x]')]).toEqual([true, false]);
  });
});

describe('properties', () => {
  const noise = fc.array(fc.constantFrom(...READABLE), { maxLength: 3 });

  it('lets no planted secret survive', () => {
    const secrets = fc.stringMatching(/^Q7[A-Za-z0-9]{14,40}z$/);
    fc.assert(
      fc.property(
        noise,
        fc.constantFrom(...TEMPLATES),
        secrets,
        noise,
        fc.nat(5),
        (before, template, secret, after, layers) => {
          let text = [...before, fill(template, secret), ...after].join('\n');
          for (let i = 0; i < layers; i++) text = JSON.stringify({ log: `\n${text}` });
          expect(redact(text)).not.toContain(secret);
        },
      ),
      { numRuns: 200 },
    );
  });

  it('is idempotent', () => {
    const pieces = fc.oneof(
      fc.constantFrom(...TEMPLATES.map((template) => fill(template, SECRET)), ...READABLE, ...pem(), HIDDEN),
      fc.constantFrom('password', 'token', '=', ': ', '"', "'", '\\', '\n', ' ', '@', '://', '%3D', '[', ']'),
      fc.string({ maxLength: 6 }),
    );
    fc.assert(
      fc.property(fc.array(pieces, { maxLength: 8 }), (parts) => {
        const once = redact(parts.join(''));
        expect(redact(once)).toBe(once);
      }),
      { numRuns: 500 },
    );
  });
});
