import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scenarioNames, scenariosDirectory } from '../scripts/record/folders.ts';
import { openScenario } from '../src/cli/eval-folders.ts';
import { briefOf } from '../src/engines/brief.ts';
import { builtInEngine } from '../src/engines/built-in.ts';
import { estimateTokens } from '../src/engines/tokens.ts';
import { Gate } from '../src/evidence/gate.ts';
import { investigateThrough } from '../src/incidents/investigate.ts';
import { score } from '../src/incidents/scenarios/score.ts';
import { survey } from '../src/incidents/survey.ts';

const { briefTokens } = builtInEngine({ budget: { contextTokens: 49_152, outputTokens: 1024, concurrency: 1 } });
const replays = new Map();

async function replay(name) {
  const { scenario, cluster, request } = await openScenario(join(scenariosDirectory, name));
  const gate = new Gate({ cluster });
  const report = await investigateThrough(gate, request);
  const seen = await survey(gate, request, report, new AbortController().signal);
  return { expected: scenario.expect, report, brief: briefOf(report, { survey: seen, maxTokens: briefTokens }).text };
}

function replayed(name) {
  if (!replays.has(name)) replays.set(name, replay(name));
  return replays.get(name);
}

test.for(scenarioNames())('%s', async (name) => {
  const { report, expected } = await replayed(name);
  expect(score(report, expected).misses).toEqual([]);
});

test('each brief holds the required facts and the proof of its first finding, within 1,000 tokens', async ({
  annotate,
}) => {
  const sizes = [];
  for (const name of scenarioNames()) {
    const { report, expected, brief } = await replayed(name);
    const facts = expected.findings.flatMap(({ object, mentions }) => [
      object.map((each) => each.split('/').at(-1)),
      ...mentions,
    ]);
    const proof = (report.findings[0]?.evidence ?? []).map((id) => [`\n[${id}] `]);
    const holds = (text) => brief.toLowerCase().includes(text.toLowerCase());
    expect(
      [...facts, ...proof].filter((spellings) => !spellings.some(holds)),
      name,
    ).toEqual([]);
    sizes.push(estimateTokens(brief));
  }
  sizes.sort((a, b) => a - b);
  const at = (share) => sizes[Math.ceil(sizes.length * share) - 1];
  await annotate(`${sizes.length} briefs: median ${at(0.5)}, p95 ${at(0.95)}, largest ${at(1)} tokens`);
  expect(at(1)).toBeLessThanOrEqual(1000);
});

test.for([
  ['healthy-noisy-web', /\| Deployment brochures\/site: 1\/1 ready.*\| Pod brochures\/site-\S+ Running, 1\/1 ready/s],
  ['healthy-vendor-node-conditions', /\| Node worker-1: .*Ready/],
])('the brief of %s gives names and state, though its report has no evidence', async ([name, rows]) => {
  const { report, brief } = await replayed(name);
  expect(report.evidence).toEqual([]);
  expect(brief).toMatch(rows);
});
