// Runs the live tests in lanes, two at once and each in series. CONTRIBUTING.md says which file goes where.
// With arguments it is plain vitest, in one lane.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { createInterface } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';

const vitest = [process.execPath, 'node_modules/vitest/vitest.mjs', 'run', '--project', 'live'];
const REPEATED_LINES = 40;
/** What each failed run said of its failures. The lanes' output is mixed and long, so the end repeats it. */
const failures = [];

function failureIn(lines) {
  const plain = lines.map(stripVTControlCharacters).filter((line) => line.trim());
  const start = plain.findIndex((line) => /⎯ (Failed|Unhandled|Startup) /.test(line));
  return start < 0 ? plain.slice(-REPEATED_LINES) : plain.slice(start, start + REPEATED_LINES);
}

async function runLane(name, [program, ...args], env = {}) {
  const child = spawn(program, args, { env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
  const lines = [];
  for (const input of [child.stdout, child.stderr])
    createInterface({ input }).on('line', (line) => {
      lines.push(line);
      console.log(`${name.padEnd(4)} | ${line}`);
    });
  const [code, signal] = await once(child, 'close');
  if (code !== 0) failures.push(`\nIn the ${name} lane, vitest ended with ${code ?? signal}:`, ...failureIn(lines));
  return { name, passed: code === 0 };
}

function allLanes() {
  const files = readdirSync('test/live', { recursive: true })
    .filter((file) => file.endsWith('.test.ts'))
    .map((file) => `test/live/${file}`);
  const laneOf = (file) => /^\/\/ lane: (side|last)\b/.exec(readFileSync(file, 'utf8'))?.[1] ?? 'lab';
  const inLane = (lane) => files.filter((file) => laneOf(file) === lane);
  // The other lanes yield the processor to the lab's deadlines, and fail at once if they reach for the cluster.
  const noCluster = { KUBECONFIG: devNull, LAB_READONLY_KUBECONFIG: devNull };
  // They share one list and take from its two ends, so that they finish together.
  const waiting = [...inLane('side'), ...inLane('last')];
  async function aside(name, take) {
    let passed = true;
    for (let file = take(); file; file = take())
      passed = (await runLane(name, ['nice', ...vitest, file], noCluster)).passed && passed;
    return { name, passed };
  }
  const lab = runLane('lab', [...vitest, ...inLane('lab')]);
  return [lab, aside('side', () => waiting.shift()), lab.then(() => aside('last', () => waiting.pop()))];
}

const filters = process.argv.slice(2);
const lanes = await Promise.all(filters.length > 0 ? [runLane('live', [...vitest, ...filters])] : allLanes());
for (const line of failures) console.log(line);
for (const { name, passed } of lanes) console.log(`The ${name} lane ${passed ? 'passed' : 'FAILED'}.`);
process.exitCode = lanes.every(({ passed }) => passed) ? 0 : 1;
