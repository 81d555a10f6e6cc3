import fc from 'fast-check';
import { expect, test } from 'vitest';
import { answerInstructions, answerSchema, parseAnswer } from './answer.ts';

const answer = { claims: [{ text: 'It logs "a } b".', evidence: ['e1'] }] };
const json = JSON.stringify(answer);

test.for([
  json,
  `\`\`\`json\n${json}\n\`\`\``,
  `Here is {my} answer: ${json} I hope it helps.`,
  `<think>{"claims":[{"text":"draft"}]}</think>${json}`,
  `\ufeff${json.replace('}]}', '},]}')}`,
  `${json}\n${json}`,
  json.replace('e1', '[E1]'),
  json.replace('["e1"]', '"e1"'),
  json.replace('"e1"', '1'),
  json.replace('"e1"', '').replace('.', ' [e1].'),
  JSON.stringify({ ...answer, cause: { kind: '', namespace: '', name: '', title: '', fix: '' } }),
  JSON.stringify({ ...answer, cause: { kind: '<Kind>', name: '<name>', title: '<what is wrong>' }, extra: 1 }),
])('reads %j', (text) => {
  expect(parseAnswer(text)).toEqual({ answer });
});

test.for(
  [
    ['', 'empty'],
    ['Let me check the logs.', 'not an answer'],
    ['<tool_call>{"name":"logs","arguments":{}}</tool_call>', 'tool call written as text'],
    ['{"name": "logs", "parameters": {"pod": "x"}}', 'tool call written as text'],
    [answerInstructions, 'of your own'],
    [JSON.stringify(answerSchema), 'the schema'],
    ['{"claims":[]}', 'at least one fact'],
    ['{"claims":"fine"}', 'must be a list'],
    ['{"claims":[{"text":"Now I will read the log.","evidence":["e1"]}]}', 'would do next'],
    [json.slice(0, -9), 'cut off'],
    [`${json} ${json.replace('logs', 'says')}`, 'several answers'],
    ['{"'.repeat(40_000), 'too long'],
  ].map(([text, problem]) => ({ text, problem })),
)('refuses with $problem', ({ text, problem }) => {
  expect(parseAnswer(text).problem).toContain(problem);
});

test('sizes are bounded, and a long text is cut between words', () => {
  const evidence = Array.from({ length: 30 }, (_, n) => `e${n}`);
  const claims = evidence.map((id) => ({ text: `${id} ${'api-gateway '.repeat(99)}`, evidence }));
  const parsed = parseAnswer(JSON.stringify({ claims })).answer.claims;
  expect(parsed).toHaveLength(6);
  expect(parsed[0].evidence).toHaveLength(6);
  expect(parsed[0].text).toMatch(/^e0 (api-gateway ){33}…$/);
});

test('any JSON gives claims with text, or a problem', () => {
  const value = fc.jsonValue({ maxDepth: 1 });
  const claim = fc.oneof(value, fc.record({ text: value, evidence: value }));
  fc.assert(
    fc.property(fc.array(claim, { maxLength: 2 }), value, (claims, cause) => {
      const { answer, problem } = parseAnswer(JSON.stringify({ claims, cause }));
      expect(problem ?? answer.claims[0].text).toMatch(/\S/);
    }),
  );
});
