// Installs and builds whatever is missing or stale, so that `npm start` and `npm test` work on a fresh clone.
// Prints only to stderr: stdout belongs to the command that follows.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, realpathSync, renameSync, statSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildWeb } from './build-web.mjs';
import { demoFiles } from './demo-files.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const modified = (path) => (existsSync(path) ? statSync(path).mtimeMs : 0);

function install() {
  console.error('Installing dependencies...');
  // --global=false: under `npm install -g <git URL>` the setting is inherited, and would install nothing here.
  const args = [
    'ci',
    '--ignore-scripts',
    '--include=dev',
    '--global=false',
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
  ];
  const { status } = spawnSync('npm', args, { stdio: ['ignore', 2, 2], shell: process.platform === 'win32' });
  if (status !== 0) process.exit(status ?? 1);
}

function stale() {
  const sources = readdirSync('src', { recursive: true }).map((file) => `src/${file}`);
  const scripts = ['build.mjs', 'demo-files.mjs', 'launcher.cjs'].map((file) => `scripts/${file}`);
  const built = modified('dist/cli.js');
  return [...sources, ...demoFiles.values(), ...scripts, 'package.json', 'package-lock.json'].some(
    (file) => modified(file) > built,
  );
}

/**
 * For `npm install -g <git URL>`, npm prepares a temporary clone with a second install, which inherits -g and so links
 * the clone into the place meant for the package. The package would be unpacked through the link, and deleted with it.
 */
function unlinkTemporaryClone() {
  const { _PACOTE_NO_PREPARE_: inClone, npm_config_global_prefix: prefix, npm_package_name: name } = process.env;
  if (!inClone || !prefix || !name) return;
  const modules = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules');
  const place = join(modules, name);
  if (!existsSync(place) || realpathSync(place) !== realpathSync('.')) return;
  unlinkSync(place);
  // The folder that the link displaced already holds the package's dependencies.
  const displaced = readdirSync(modules)
    .filter((entry) => new RegExp(`^\\.${name}-\\w{8}$`).test(entry))
    .map((entry) => join(modules, entry));
  if (displaced.length > 0) renameSync(displaced[0], place);
  else mkdirSync(place);
}

const installing = process.env.npm_lifecycle_event === 'prepare';
if (installing) unlinkTemporaryClone();
const outdated = !installing && modified('package-lock.json') > modified('node_modules/.package-lock.json') + 2000;
if (!existsSync('node_modules/esbuild') || outdated) install();
if (process.argv.includes('--force') || stale()) await import('./build.mjs');
await buildWeb();
