import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { builtInEngine } from '../built-in.ts';
import { budget, good, logsTool, play, taskWith, textOf } from '../testing/runs.ts';
import { calling, hanging, scriptedModel } from '../testing/scripted.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function deadline(ms = 90_000) {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), ms);
  return { signal: controller.signal, endsAt: Date.now() + ms };
}

async function settled(work) {
  await vi.runAllTimersAsync();
  return work;
}

const after = (ms, value) => new Promise((resolve) => setTimeout(resolve, ms, value));
const busy = (afterMs) => ({ outcome: 'retry', reason: 'The model answered 429.', afterMs });

it('leaves a hanging model behind at the deadline, even one that it was not told of', async () => {
  const { run } = await settled(play([hanging], { signal: deadline().signal }));
  expect([run.ending.reason, run.usage.ms]).toEqual(['The model did not answer before the deadline.', 90_000]);
});

it('leaves a hanging tool behind in time to ask for the answer', async () => {
  const tools = [logsTool('', { run: hanging })];
  const { run, requests } = await settled(play([calling('logs'), good], { ...deadline(), tools }));
  expect([run.ending.state, run.steps[1].outcome, run.usage.ms]).toEqual(['answered', 'unknown', 67_500]);
  expect(textOf(requests[1])).toContain('Time is nearly up.');
});

it('asks a slow model for its answer while there is time', async () => {
  let n = 0;
  const slow = (request) => after(20_000, request.answerSchema ? good : calling('logs', { n: n++ }));
  const { run } = await settled(play([slow], deadline()));
  expect([run.ending.state, run.usage.ms]).toEqual(['answered', 60_000]);
});

it('honours Retry-After within the deadline, three times at most', async () => {
  const { run } = await settled(play([busy(7000), good], deadline()));
  expect([run.ending.state, run.usage.ms]).toEqual(['answered', 7000]);
  const always = await settled(play([busy()], deadline()));
  expect([always.ending.reason, always.run.usage.ms]).toEqual([
    'The model answered 429. Gave up after 4 attempts.',
    3250,
  ]);
  const late = await settled(play([busy(600_000)], deadline()));
  expect([late.ending.reason, late.run.usage.ms]).toEqual([expect.stringContaining('past the deadline'), 0]);
});

it('does not count the time spent waiting for a person', async () => {
  const tools = [logsTool('seen', { needsApproval: true })];
  const first = await settled(play([() => after(1000, calling('logs'))], { ...deadline(), tools }));
  vi.advanceTimersByTime(86_400_000);
  const decision = { approved: true, by: 'on-call', at: new Date().toISOString() };
  const { run } = await settled(
    play([() => after(1000, good)], { ...deadline(), tools, trajectory: first.run, decision }),
  );
  expect([run.ending.state, run.usage.ms]).toEqual(['answered', 2000]);
});

it('runs one at a time, and passes over a run whose deadline fell in the queue', async () => {
  const engine = builtInEngine({ model: scriptedModel([() => after(10_000, good)]), name: 'm', budget });
  const runs = await settled(Promise.all([90_000, 5000, 90_000].map((ms) => engine.run(taskWith(deadline(ms))))));
  expect(runs.map(({ ending, usage }) => [ending.state, usage.ms])).toEqual([
    ['answered', 10_000],
    ['failed', 5000],
    ['answered', 20_000],
  ]);
  expect(runs[1].ending.reason).toContain('model.budget.concurrency');
});

it('shares the tokens of a minute among its runs', async () => {
  const model = scriptedModel([{ text: good, inputTokens: 500, outputTokens: 1000 }]);
  const engine = builtInEngine({ model, name: 'm', budget: { ...budget, tokensPerMinute: 4000 } });
  const runs = await settled(
    Promise.all([90_000, 90_000, 9000, 90_000].map((ms) => engine.run(taskWith(deadline(ms))))),
  );
  expect(runs.map(({ usage }) => usage.ms)).toEqual([0, 0, 9000, 60_000]);
  expect(runs[2].ending.reason).toContain('tokensPerMinute');
});
