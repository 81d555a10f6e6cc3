// Bundles the CLI into dist/. A lazy import stays lazy, so a command runs only the modules that it uses.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { build } from 'esbuild';
import { demoFiles } from './demo-files.mjs';

// These libraries are large and most runs need none, so each is a file that is read when it is first imported.
// Lookout's own code stays in one bundle, so a process has one of each of its classes.
const libraries = [
  { name: 'models.js', filter: /^@ai-sdk\// },
  { name: 'mcp.js', filter: /^@modelcontextprotocol\// },
  { name: 'git.js', filter: /^simple-git$/ },
  { name: 'github.js', filter: /^@octokit\/rest$/ },
  { name: 'gitlab.js', filter: /^@gitbeaker\// },
  { name: 'notion.js', filter: /^@notionhq\//, commonJs: true },
  { name: 'slack.js', filter: /^@slack\//, commonJs: true },
  // The server's bundle has these in it. They are CommonJS, where the default export is the whole module.
  { name: 'database.js', filter: /^(kysely|pg|pg-boss)$/, leanOnly: true, commonJs: true },
].map((library) => ({ ...library, imports: new Set() }));

const librariesApart = (lean) => ({
  name: 'libraries-apart',
  setup({ onResolve, onLoad }) {
    for (const { name, filter, imports } of libraries.filter(({ leanOnly }) => lean || !leanOnly)) {
      onResolve({ filter }, ({ path }) => ({ path, namespace: name }));
      onResolve({ filter: /^\.\//, namespace: name }, ({ path }) => ({ path, external: true }));
      onLoad({ filter, namespace: name }, ({ path }) => {
        imports.add(path);
        return { contents: `module.exports = require('./${name}')['${path}'];` };
      });
    }
  },
});

const common = {
  outdir: 'dist',
  bundle: true,
  format: 'cjs',
  supported: { 'dynamic-import': false },
  platform: 'node',
  target: 'node20',
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: 'none',
  metafile: true,
  write: false,
  logLevel: 'warning',
};

const options = {
  ...common,
  entryPoints: { cli: 'src/cli/main.ts' },
  external: ['libsql'],
  plugins: [librariesApart(false)],
  // The bundle is one function, which launcher.cjs compiles and calls.
  banner: { js: '(function (require, __bundleUrl) {' },
  footer: { js: '})' },
  define: { 'import.meta.url': '__bundleUrl' },
};

// The server and doctor are most of the code, and would slow every other command, so those have a bundle without them.
// Each word here makes the launcher take the full bundle, and its module in src/cli is left out of the lean one.
const heavyCommands = {
  serve: './serve.ts',
  '--serve': './demo-serve.ts',
  doctor: './doctor.ts',
  mcp: './mcp.ts',
  memory: './memory-actions.ts',
  propose: './propose.ts',
  tasks: './tasks.ts',
  audit: './audit.ts',
};

const [full, lean] = await Promise.all([
  build(options),
  build({
    ...options,
    external: [...options.external, ...Object.values(heavyCommands)],
    plugins: [librariesApart(true)],
    minifyIdentifiers: true,
  }),
]);

const apart = await Promise.all(
  libraries.map(({ imports, commonJs }) => {
    const contents = [...imports]
      .sort()
      .map((path) =>
        commonJs
          ? `Object.defineProperty(exports, '${path}', { get: () => require('${path}') });`
          : `export * as '${path}' from '${path}';`,
      );
    return build({ ...common, stdin: { contents: contents.join('\n'), resolveDir: '.' }, minifyIdentifiers: true });
  }),
);

function licences() {
  const inputs = [full, ...apart].flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const packages = new Set(inputs.flatMap((file) => file.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  for (const inPage of ['preact', 'uplot']) packages.add(`node_modules/${inPage}`);
  const notices = [...packages].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
    return [`${name} ${version} (${license})`, ...files.map((file) => readFileSync(`${folder}/${file}`, 'utf8'))].join(
      '\n\n',
    );
  });
  return notices.join(`\n${'-'.repeat(80)}\n`);
}

// V8 checks little more than a source's length against its cache, so the name ties the two together.
const [server, bundle] = [full, lean].map(({ outputFiles: [{ text }] }) => ({
  name: `lookout-${createHash('sha256').update(text).digest('hex').slice(0, 12)}.js`,
  text,
}));
const launcher = readFileSync('scripts/launcher.cjs', 'utf8')
  .replace("['@HEAVY_COMMANDS@']", JSON.stringify(Object.keys(heavyCommands)))
  .replace('@SERVER@', server.name)
  .replace('@BUNDLE@', bundle.name);
const files = new Map([
  [server.name, server.text],
  [bundle.name, bundle.text],
  ...libraries.map(({ name }, at) => [name, apart[at].outputFiles[0].text]),
  ['cli.js', launcher],
  ['package.json', '{ "type": "commonjs" }\n'],
]);
files.set('THIRD-PARTY-LICENSES.txt', licences());
for (const [name, source] of demoFiles) files.set(name, readFileSync(source));

// Each file is swapped in whole, the entry last, so a program that starts during a build never reads half of one.
mkdirSync('dist', { recursive: true });
for (const [name, contents] of [...files].sort(([a], [b]) => (a === 'cli.js') - (b === 'cli.js'))) {
  const draft = `dist/.${name}.${process.pid}`;
  writeFileSync(draft, contents, { mode: name === 'cli.js' ? 0o755 : 0o644 });
  renameSync(draft, `dist/${name}`);
}
for (const name of readdirSync('dist'))
  if (!files.has(name) && name !== 'web' && !name.startsWith('.')) rmSync(`dist/${name}`, { force: true });

/** V8 compiles a function when it is first called, so a bundle's cache is taken after a run of one of its commands. */
function saveCache({ name }, args, expectedStatus) {
  const program = `
    const { renameSync, writeFileSync } = require('node:fs');
    process.argv = [process.execPath, 'lookout', ...${JSON.stringify(args)}];
    const script = require('./dist/cli.js');
    process.on('exit', () => {
      // The server changes this flag, and V8 refuses a cache that was made under other flags than it starts with.
      require('node:v8').setFlagsFromString('--heap-growing-percent=0');
      writeFileSync('dist/.cache' + process.pid, script.createCachedData());
      renameSync('dist/.cache' + process.pid, 'dist/${name}.cache');
    });`;
  const { status, stderr } = spawnSync(process.execPath, ['-e', program], { encoding: 'utf8' });
  if (status !== expectedStatus) throw new Error(`The built command cannot run "${args.join(' ')}": ${stderr}`);
}

saveCache(bundle, ['demo'], 0);
// With an empty configuration the server loads its modules, and refuses to start.
saveCache(server, ['serve', '--config', devNull], 2);
