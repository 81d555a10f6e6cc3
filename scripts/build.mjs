// Bundles the CLI into dist/. Each lazy import becomes a chunk, so a command loads only what it uses.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build } from 'esbuild';

const { metafile, outputFiles } = await build({
  entryPoints: { cli: 'src/cli/main.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  minifyWhitespace: true,
  minifySyntax: true,
  external: ['libsql'],
  // Bundled CommonJS packages call require() for Node's own modules.
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
  legalComments: 'none',
  metafile: true,
  write: false,
  logLevel: 'warning',
});

function licences() {
  const inputs = Object.keys(metafile.inputs);
  const packages = new Set(inputs.flatMap((file) => file.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  const notices = [...packages].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
    return [`${name} ${version} (${license})`, ...files.map((file) => readFileSync(`${folder}/${file}`, 'utf8'))].join(
      '\n\n',
    );
  });
  return notices.join(`\n${'-'.repeat(80)}\n`);
}

const files = new Map(outputFiles.map((file) => [basename(file.path), file.contents]));
files.set('THIRD-PARTY-LICENSES.txt', licences());
for (const name of ['alert.json', 'recording.json.gz']) {
  files.set(`demo-${name}`, readFileSync(`scenarios/liveness-path-changed/${name}`));
}

// Each file is swapped in whole, the entry last, so a program that starts during a build never reads half of one.
mkdirSync('dist', { recursive: true });
for (const [name, contents] of [...files].sort(([a], [b]) => (a === 'cli.js') - (b === 'cli.js'))) {
  const draft = `dist/.${name}.${process.pid}`;
  writeFileSync(draft, contents, { mode: name === 'cli.js' ? 0o755 : 0o644 });
  renameSync(draft, `dist/${name}`);
}
for (const name of readdirSync('dist'))
  if (!files.has(name) && !name.startsWith('.')) rmSync(`dist/${name}`, { force: true });
