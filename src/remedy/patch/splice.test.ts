import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { valueAt } from '../../domain/field-paths.ts';
import { documentsOf, findDocument } from './nodes.ts';
import { addEntry, setValue } from './splice.ts';

const at = (path: string, document = 0) => ({ document, path });
const textOf = (result: { text: string } | { refused: string }) => ('text' in result ? result.text : result.refused);
const file = `# top
kind: A
metadata: {name: a}
---
kind: B
metadata:
  name: b
  labels: {app.io/x: 'one', y: two}
spec:
  env:
  - name: A # first
    value: "1"
  # about B
  - name: B
    value: plain   # why
  script: |
    echo
  last: 5
`;
const saved = [
  file,
  file.replaceAll('\n', '\r\n'),
  `\ufeff${file}`,
  file.trimEnd(),
  file.replaceAll('\n', '\r\n').trimEnd(),
];
const paths = ['metadata.labels.app.io/x', 'spec.env[A].value', 'spec.env[B].value', 'spec.script', 'spec.last'];
const words = fc.oneof(
  fc.string(),
  fc.constantFrom('on', '8080', '0755', '1e3', '~', 'a: b', 'a\nb\n', 'a\n b', '1:30'),
);

test('a set value reads back in YAML 1.1 and 1.2, and the comments stay', () => {
  const values = fc.oneof(
    words,
    fc.integer(),
    fc.array(words, { maxLength: 2 }),
    words.map((k) => ({ k })),
  );
  fc.assert(
    fc.property(fc.constantFrom(...saved), fc.constantFrom(...paths, 'spec.new.deep'), values, (text, path, value) => {
      const edited = textOf(setValue(text, at(path, 1), value));
      expect(valueAt(documentsOf(edited)[1], path)).toEqual(value);
      expect(valueAt(parse(edited.split(/^---/m)[1] ?? '', { version: '1.1' }), path)).toEqual(value);
      for (const comment of ['# top', '# first', '# about B', '# why']) expect(edited).toContain(comment);
    }),
    { numRuns: 25 },
  );
});

test('quotes, comments and JSON keep their style', () => {
  expect(setValue("a: 'x' # c\n", at('a'), "it's")).toEqual({ text: "a: 'it''s' # c\n" });
  expect(setValue('a: 64Mi\n', at('a'), '128Mi')).toEqual({ text: 'a: 128Mi\n' });
  expect(setValue('a: {}\nb:\n', at('a.c.d'), 'on')).toEqual({ text: 'a:\n  c:\n    d: "on"\nb:\n' });
  expect(setValue('{\n\t"a": 1\n}', at('b'), 'x')).toEqual({ text: '{\n\t"a": 1,\n\t"b": "x"\n}' });
  expect(addEntry('l:\n  - a # c\nm: 1', at('l'), 'b')).toEqual({ text: 'l:\n  - a # c\n  - b\nm: 1' });
  expect(findDocument(file, { group: '', kind: 'B', namespace: 'shop', name: 'b' })).toBe(1);
});

test('a shared value is refused, and an alias or a merged key is overridden', () => {
  const text = 'a: &x {m: 1}\nb: *x\nc:\n  <<: *x\n';
  expect(textOf(setValue(text, at('a.m'), 2))).toContain('anchor');
  expect(textOf(setValue(text, at('b.m'), 2))).toContain('alias');
  expect(setValue(text, at('b'), 2)).toEqual({ text: text.replace('b: *x', 'b: 2') });
  expect(setValue(text, at('c.m'), 2)).toEqual({ text: `${text}  m: 2\n` });
});
