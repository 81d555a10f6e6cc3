// Runs the live tests in two lanes at once, each in series. CONTRIBUTING.md says which file goes where.
// With arguments it is plain vitest, in one lane.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { createInterface } from 'node:readline';

const vitest = [process.execPath, 'node_modules/vitest/vitest.mjs', 'run', '--project', 'live'];

async function runLane(name, [program, ...args], env = {}) {
  const child = spawn(program, args, { env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
  for (const input of [child.stdout, child.stderr])
    createInterface({ input }).on('line', (line) => console.log(`${name.padEnd(4)} | ${line}`));
  const [code] = await once(child, 'close');
  return { name, passed: code === 0 };
}

function bothLanes() {
  const files = readdirSync('test/live', { recursive: true })
    .filter((file) => file.endsWith('.test.ts'))
    .map((file) => `test/live/${file}`);
  const side = files.filter((file) => /^\/\/ lane: side\b/.test(readFileSync(file, 'utf8')));
  const lab = files.filter((file) => !side.includes(file));
  // The side lane yields the processor to the lab's deadlines, and fails at once if it reaches for the cluster.
  const noCluster = { KUBECONFIG: devNull, LAB_READONLY_KUBECONFIG: devNull };
  return [runLane('lab', [...vitest, ...lab]), runLane('side', ['nice', ...vitest, ...side], noCluster)];
}

const filters = process.argv.slice(2);
const lanes = await Promise.all(filters.length > 0 ? [runLane('live', [...vitest, ...filters])] : bothLanes());
for (const { name, passed } of lanes) console.log(`The ${name} lane ${passed ? 'passed' : 'FAILED'}.`);
process.exitCode = lanes.every(({ passed }) => passed) ? 0 : 1;
