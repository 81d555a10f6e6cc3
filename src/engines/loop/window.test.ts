import fc from 'fast-check';
import { expect, it } from 'vitest';
import { briefWith, good, logsTool, newRun, play, textOf } from '../testing/runs.ts';
import { calling } from '../testing/scripted.ts';
import { estimateTokens } from '../tokens.ts';

const small = { contextTokens: 8192 };
const prose = (lines) => 'The pod was ready and then it was not.\n'.repeat(lines);

function size({ system, messages, tools, answerSchema }) {
  const calls = messages.flatMap((message) => message.calls ?? []).map((call) => call.name + call.arguments);
  const parts = [system, JSON.stringify(answerSchema ?? tools), ...messages.map(({ text }) => text), ...calls];
  return parts.reduce((sum, part) => sum + estimateTokens(part) + 5, 0);
}

it('never overflows a window of 8,192 tokens, and always has room for the answer', async () => {
  const unit = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('9f86d081 ', '数据库', prose(1), '</data>', '7'),
  );
  const text = fc.tuple(unit, fc.integer({ min: 0, max: 1200 })).map(([piece, times]) => piece.repeat(times));
  const rounds = fc.array(fc.integer({ min: 1, max: 9 }), { maxLength: 7 });
  const property = fc.asyncProperty(
    text,
    text,
    text,
    rounds,
    fc.nat(9000),
    async (brief, result, said, widths, words) => {
      const tool = logsTool(result);
      tool.spec.description = 'read '.repeat(words / 2);
      const left = [...widths];
      const script = ({ tools }) => {
        if (tools.length === 0 || left.length === 0) return good;
        const calls = Array.from({ length: left.pop() }, (_, n) =>
          calling('logs', [{ n, at: left.length }, { said }][n % 2]),
        );
        return { text: said, calls: calls.flatMap((reply) => reply.calls) };
      };
      const trajectory = newRun({ ...briefWith(brief), question: said });
      const { ending, requests } = await play([script], { trajectory, tools: [tool] }, small);
      expect(ending.state).toBe('answered');
      for (const request of requests) {
        expect(size(request) + request.maxOutputTokens).toBeLessThanOrEqual(8192);
        expect(textOf(request).split('<data>').length).toBe(textOf(request).split('</data>').length);
      }
    },
  );
  await fc.assert(property, { numRuns: 10 });
});

it('turns old results into pointers before it shortens the brief', async () => {
  const script = [...[1, 2, 3, 4].map((n) => calling('logs', { n })), good];
  const task = { trajectory: newRun(briefWith(prose(300))), tools: [logsTool(prose(200))] };
  const { requests, told } = await play(script, task, small);
  const { messages } = requests[4];
  expect(messages[0].text).toContain(prose(300));
  expect([messages[2].text, messages.at(-1).text]).toEqual(['Left out for room: page e2.', told[3]]);
});

it('corrects its estimate from the reported usage', async () => {
  const dense = (request) => ({ ...calling('logs'), inputTokens: size(request) * 2 });
  const { requests } = await play([dense, good], { trajectory: newRun(briefWith(prose(400))) }, small);
  expect(size(requests[0]) * 2).toBeGreaterThan(8192);
  expect(size(requests[1]) * 2 + 1024).toBeLessThanOrEqual(8192);
});

it.each([[4096], [undefined]])('shrinks and retries after an overflow that states %s', async (contextTokens) => {
  const overflow = { outcome: 'overflow', reason: 'The prompt is too long.', contextTokens };
  const trajectory = newRun(briefWith(prose(500)));
  const { ending } = await play([(request) => (size(request) > 3072 ? overflow : good)], { trajectory });
  expect(ending.state).toBe('answered');
  const always = await play([overflow], { trajectory });
  expect([always.requests.length, always.ending.reason]).toEqual([4, expect.stringContaining('model.contextTokens')]);
});

it.each([[2048], [4096], [3000]])('discards a reply to a prompt that was silently cut to %i', async (window) => {
  const cutting = (request) => ({ text: good, inputTokens: Math.min(window, size(request)) });
  const { run, requests } = await play([cutting], { trajectory: newRun(briefWith(prose(500))) });
  expect(run.steps[0].reply).toMatchObject({ outcome: 'overflow', contextTokens: window });
  expect([run.ending.state, requests.length]).toEqual(['answered', 2]);
  expect(size(requests[1]) + requests[1].maxOutputTokens).toBeLessThanOrEqual(window);
});

it('does not take a thrifty tokenizer for a cut', async () => {
  const thrifty = (request) => ({ text: good, inputTokens: Math.round(size(request) / 2.5) });
  const { requests } = await play([thrifty], { trajectory: newRun(briefWith('1772360142 数据库\n'.repeat(500))) });
  expect(requests).toHaveLength(1);
});
