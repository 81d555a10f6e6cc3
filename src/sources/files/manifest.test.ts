import { expect, it } from 'vitest';
import { parseManifest } from './manifest.ts';

it.each([
  '---\n# Source: a\nkind: A\n---\n---\nkind: B\n',
  '{"kind": "A"}\n{\n\t"kind": "B"\n}\n',
  '[{"kind": "A"}, {"kind": "B"}]',
])('reads every document of %j', (text) => {
  expect(parseManifest(text, 'm')).toEqual([{ kind: 'A' }, { kind: 'B' }]);
});

it('resolves anchors and merge keys', () => {
  const [{ rules }] = parseManifest('kind: Role\nx: &w {verbs: [delete], a: 1}\nrules: [{<<: *w, a: 2}, *w]', 'm');
  expect(rules).toEqual([
    { verbs: ['delete'], a: 2 },
    { verbs: ['delete'], a: 1 },
  ]);
});

it.each([
  ['', 'holds no objects'],
  ['---\n# nothing\n', 'holds no objects'],
  ['Error: chart not found', 'line 1: this is not a Kubernetes object'],
  ['kind: Role\nrules: []\nrules: []', 'line 3: this key is given twice'],
  ['{"kind": "Role", "kind": "Pod"}', 'given twice'],
  ['kind: Role\nx: &w {verbs: [delete]}\nr: {verbs: [get], <<: *w}', 'line 3: parsers disagree'],
  ['kind: Role\nr: {<<: {a: 1}, <<: {a: 2}}', 'line 2'],
  ['kind: Role\nr: [!!binary c2VjcmV0cw==]', 'line 2: a YAML tag'],
  ['kind: Role\nx: &k rules\n*k : []', 'line 3: this key is not plain text'],
  ['kind: Role\n# note\u2028rules: []', 'line 2: Kubernetes reads a Unicode separator'],
  ['kind: Role\nrules: *gone', 'an alias has no anchor'],
  ['kind: Role\nrules: [', 'not valid YAML'],
])('refuses %j', (text, why) => {
  expect(() => parseManifest(text, 'm')).toThrow(why);
});
