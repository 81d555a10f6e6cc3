import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';

const uvPackage = 'uv==0.13.15';

/**
 * Neither kind of environment can be moved once it is made, so each is installed in place and then marked as whole.
 * The kernel's lock makes a second installer wait, and ends with its holder however that dies.
 */
async function install(kind: string, command: string, packages: string[]): Promise<string> {
  const cache = process.env.LOOKOUT_TOOLS_DIR ?? '/var/tmp/lookout-tools';
  const digest = createHash('sha256').update(packages.toSorted().join('\n')).digest('hex').slice(0, 12);
  const folder = join(cache, `${kind}-${digest}`);
  const script = `[ -e "$0/.whole" ] || { rm -rf "$0" && ${command} && touch "$0/.whole"; } >&2`;
  mkdirSync(cache, { recursive: true });
  try {
    await promisify(execFile)('flock', [`${folder}.lock`, 'sh', '-c', script, folder, ...packages], {
      maxBuffer: 2 ** 28,
    });
  } catch (error) {
    throw new Error(`Could not install ${packages.join(', ')} with ${kind}: ${(error as Error).message.slice(-4000)}`);
  }
  return join(folder, 'bin');
}

/** The bin folder of a cached environment with these conda-forge packages, such as `['nodejs=24']`. */
export function condaTool(packages: string[]): Promise<string> {
  return install('micromamba', 'micromamba create -y -q -p "$0" --override-channels -c conda-forge "$@"', packages);
}

/**
 * The bin folder of a cached virtual environment with these requirements, such as `['six==1.16.0']`.
 * uv installs them, in seconds where pip takes minutes.
 */
export async function pythonTool(requirements: string[]): Promise<string> {
  const uv = join(await install('pip', 'python3 -m venv "$0" && "$0/bin/pip" install -q "$@"', [uvPackage]), 'uv');
  const command = `"${uv}" venv -q --no-python-downloads -p python3 "$0" && "${uv}" pip install -q -p "$0" "$@"`;
  return install('uv', command, requirements);
}

/** The bin folder of a cached install of these npm packages, without their install scripts and optional parts. */
export function npmTool(packages: string[]): Promise<string> {
  const flags = '--omit=optional --ignore-scripts --no-audit --no-fund --loglevel=error';
  return install('npm', `npm install --prefix "$0" ${flags} "$@" && ln -s node_modules/.bin "$0/bin"`, packages);
}
