// The first request that Lookout sends to a model, against that of HolmesGPT, for each scenario at one endpoint.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { loadConfig } from '../src/cli/config/load.ts';
import { openConsultant } from '../src/cli/consultant.ts';
import { openScenario, scenarioNames } from '../src/cli/eval-folders.ts';
import { Gate } from '../src/evidence/gate.ts';
import { consult } from '../src/incidents/consult.ts';
import { investigateThrough } from '../src/incidents/investigate.ts';
import { holmesPackage, startHolmes } from '../test/live/testing/holmes.ts';
import { offline } from '../test/live/testing/program.ts';
import { pythonTool } from '../test/live/testing/tools.ts';
import { type Figure, percentile, publish } from './lib/figures.ts';

const scenarios = join(import.meta.dirname, '../scenarios');
const on = { enabled: true };
/** What HolmesGPT's chart turns on, but for those that need an account or a Prometheus, which Lookout lacks here too. */
const chartToolsets = {
  'kubernetes/core': on,
  'kubernetes/logs': on,
  internet: on,
  skills: on,
  connectivity_check: on,
  bash: { ...on, config: { builtin_allowlist: 'extended' } },
};

const received: string[] = [];
const recorder = createServer(async (request, response) => {
  const body = await text(request);
  if (request.url?.endsWith('/chat/completions')) received.push(body);
  const content = JSON.stringify({ claims: [{ text: 'Nothing is known.', evidence: [] }] });
  const choices = [{ index: 0, finish_reason: 'stop', message: { role: 'assistant', content } }];
  response.setHeader('content-type', 'application/json');
  response.end(JSON.stringify({ id: '1', object: 'chat.completion', created: 1, model: 'local', choices }));
});
await once(recorder.listen(0, '127.0.0.1'), 'listening');
const origin = `http://127.0.0.1:${(recorder.address() as AddressInfo).port}`;

async function firstRequest(work: () => Promise<unknown>): Promise<string> {
  received.length = 0;
  await work();
  if (!received[0]) throw new Error('No request reached the endpoint.');
  return received[0];
}

/** Also yields what HolmesGPT is asked: the scenario's alerts, or else one line that names its subject. */
async function lookoutRequests(): Promise<{ bodies: string[]; asks: string[] }> {
  const folder = mkdtempSync(join(tmpdir(), 'lookout-bench-'));
  const file = join(folder, 'lookout.yaml');
  writeFileSync(
    file,
    `model: {url: "${origin}/v1", name: local, contextTokens: 49152, budget: {tokensPerMinute: 9000000}}`,
  );
  const consultant = await openConsultant(await loadConfig(file, {}));
  rmSync(folder, { recursive: true });
  if (!consultant) throw new Error('The model was not opened.');
  const found = { bodies: [] as string[], asks: [] as string[] };
  for (const name of scenarioNames(scenarios)) {
    const { cluster, request } = await openScenario(join(scenarios, name));
    const gate = new Gate({ cluster });
    const report = await investigateThrough(gate, request);
    found.bodies.push(await firstRequest(() => consult(consultant, gate, { report, request })));
    found.asks.push(
      `Find the root cause: ${request.alerts.length > 0 ? JSON.stringify(request.alerts) : report.subject}`,
    );
  }
  await consultant.close();
  return found;
}

async function holmesRequests(asks: string[], toolsets?: object): Promise<string[]> {
  const holmes = await startHolmes({ modelUrl: `${origin}/v1`, clusterUrl: origin, ...(toolsets && { toolsets }) });
  try {
    console.log(`Toolsets that HolmesGPT turned on: ${await (await fetch(`${holmes.url}/toolsets`)).text()}`);
    const bodies: string[] = [];
    for (const ask of asks) {
      const post = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify({ ask }) };
      bodies.push(await firstRequest(async () => (await fetch(`${holmes.url}/api/chat`, post)).text()));
    }
    return bodies;
  } finally {
    await holmes.stop();
  }
}

/** The messages' text and the tools' JSON, by cl100k_base, which LiteLLM ships. */
async function tokensOf(groups: string[][]): Promise<number[][]> {
  function promptOf(body: string): string {
    const { messages, tools }: { messages: { content: string | { text: string }[] }[]; tools: unknown } =
      JSON.parse(body);
    const texts = messages.flatMap(({ content }) =>
      typeof content === 'string' ? content : content.map((part) => part.text),
    );
    return [...texts, JSON.stringify(tools)].join('\n');
  }
  const prompts = groups.map((group) => group.map(promptOf));
  const script =
    'import json, sys, litellm; print([[len(litellm.encode("gpt-4", t)) for t in g] for g in json.load(sys.stdin)])';
  const python = join(await pythonTool([holmesPackage]), 'python');
  return JSON.parse(String(execFileSync(python, ['-c', script], { input: JSON.stringify(prompts), env: offline })));
}

function figuresOf(unit: string, [ours = [], chart = [], hardened = []]: number[][]): Figure[] {
  const share = (rank: number, theirs: number[]): number => percentile(ours, rank) / Math.min(...theirs);
  return [
    { name: `Lookout, median (${unit})`, value: percentile(ours, 50) },
    { name: `Lookout, p95 (${unit})`, value: percentile(ours, 95) },
    { name: `Lookout, largest (${unit})`, value: percentile(ours, 100) },
    { name: `HolmesGPT as its chart sets it up, smallest (${unit})`, value: Math.min(...chart) },
    { name: `HolmesGPT as its chart sets it up, largest (${unit})`, value: Math.max(...chart) },
    { name: `HolmesGPT with the hardened values, smallest (${unit})`, value: Math.min(...hardened) },
    { name: `Share of the chart's smallest, median (${unit})`, value: share(50, chart), atMost: 0.2 },
    { name: `Share of the chart's smallest, p95 (${unit})`, value: share(95, chart), atMost: 0.2 },
    { name: `Share of the chart's smallest, largest (${unit})`, value: share(100, chart), atMost: 0.2 },
    { name: `Share of the hardened smallest, median (${unit})`, value: share(50, hardened) },
  ];
}

const { bodies, asks } = await lookoutRequests();
// Only the question differs between HolmesGPT's requests, so the shortest and the longest bound them all.
const extremes = asks.toSorted((a, b) => a.length - b.length).filter((_, at) => at === 0 || at === asks.length - 1);
const groups = [bodies, await holmesRequests(extremes, chartToolsets), await holmesRequests(extremes)];
recorder.close().closeAllConnections();
const bytes = groups.map((group) => group.map((body) => Buffer.byteLength(body)));
publish([
  { name: 'Scenarios', value: bodies.length },
  ...figuresOf('tokens', await tokensOf(groups)),
  ...figuresOf('bytes', bytes),
]);
