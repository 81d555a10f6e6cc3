// Installs and builds whatever is missing or stale, so that `npm start` and `npm test` work on a fresh clone.
// Prints only to stderr: stdout belongs to the command that follows.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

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
  const demo = ['alert.json', 'recording.json.gz'].map((file) => `scenarios/liveness-path-changed/${file}`);
  const built = modified('dist/cli.js');
  return [...sources, ...demo, 'package.json', 'package-lock.json', 'scripts/build.mjs', 'scripts/launcher.cjs'].some(
    (file) => modified(file) > built,
  );
}

const installing = process.env.npm_lifecycle_event === 'prepare';
const outdated = !installing && modified('package-lock.json') > modified('node_modules/.package-lock.json') + 2000;
if (!existsSync('node_modules/esbuild') || outdated) install();
if (process.argv.includes('--force') || stale()) await import('./build.mjs');
