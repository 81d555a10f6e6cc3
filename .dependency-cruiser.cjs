// A folder imports only from lower layers. docs/architecture.md explains each layer.
const layers = [
  ['domain'],
  ['sources', 'store'],
  ['evidence'],
  ['diagnose', 'knowledge', 'engines', 'channels', 'remedy'],
  ['incidents'],
  ['fleet'],
  ['server'],
  ['cli'],
];

const folders = (names) => `^src/(${names.join('|')})/`;
const tests = '\\.test\\.ts$|/testing/';

const directions = layers.flatMap((layer, level) =>
  layer.flatMap((folder) => {
    const barred = layers
      .slice(level)
      .flat()
      .filter((other) => other !== folder);
    const rule = { from: { path: folders([folder]), pathNot: tests }, to: { path: folders(barred) } };
    return barred.length ? [{ name: `${folder}-imports-lower-layers`, severity: 'error', ...rule }] : [];
  }),
);

module.exports = {
  forbidden: [
    ...directions,
    {
      name: 'outside-only-through-the-gate',
      severity: 'error',
      from: {
        path: folders(['evidence', 'diagnose', 'knowledge', 'engines', 'channels', 'remedy', 'incidents', 'fleet']),
        pathNot: tests,
      },
      to: { path: folders(['sources']) },
    },
    {
      name: 'rules-are-pure',
      severity: 'error',
      from: { path: folders(['domain', 'diagnose']), pathNot: tests },
      to: { dependencyTypes: ['core'], pathNot: '^(node:)?crypto$' },
    },
    {
      name: 'every-folder-has-a-layer',
      severity: 'error',
      from: { path: '^src/', pathNot: folders(layers.flat()) },
      to: {},
    },
    { name: 'no-test-code-in-source', severity: 'error', from: { path: '^src/', pathNot: tests }, to: { path: tests } },
    {
      name: 'no-cycles',
      severity: 'error',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    },
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
