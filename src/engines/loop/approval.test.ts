import { expect, it } from 'vitest';
import { good, logsTool, play } from '../testing/runs.ts';
import { calling } from '../testing/scripted.ts';

const yes = { approved: true, by: 'on-call', at: '2026-03-01T11:00:00Z' };
const guarded = () => logsTool('seen', { needsApproval: true });

async function waiting() {
  const calls = [1, 2].flatMap((n) => calling('logs', { n }, 'same').calls);
  return (await play([{ calls }], { tools: [guarded()] })).run;
}

it('waits, and stays so until a person decides', async () => {
  const [tool, trajectory] = [guarded(), await waiting()];
  expect(trajectory.ending).toEqual({ state: 'waiting', call: { id: 'same', name: 'logs', arguments: '{"n":1}' } });
  const { run, requests } = await play([good], { trajectory, tools: [tool] });
  expect([run, requests, tool.ran]).toEqual([trajectory, [], []]);
});

it('runs the approved call alone, after the checkpoint, and asks for the next under another id', async () => {
  const tool = guarded();
  const saved = [];
  const checkpoint = async (run) => void saved.push([run.steps.at(-1).type, run.ending.state, tool.ran.length]);
  const { ending } = await play([good], { trajectory: await waiting(), decision: yes, tools: [tool], checkpoint });
  expect([saved, tool.ran]).toEqual([[['approval', 'running', 0]], [{ n: 1 }]]);
  expect(ending).toMatchObject({ state: 'waiting', call: { id: 'call00002' } });
});

it('never makes a call again that may have been made', async () => {
  const saved = [];
  const checkpoint = async (run) => void saved.push(run);
  await play([good], { trajectory: await waiting(), decision: yes, tools: [guarded()], checkpoint });
  const tool = guarded();
  const { told } = await play([good], { trajectory: saved[0], decision: yes, tools: [tool] });
  expect([tool.ran, told]).toEqual([[], [expect.stringContaining('may have taken effect')]]);
});

it('makes no call when the checkpoint fails', async () => {
  const tool = guarded();
  const checkpoint = () => Promise.reject(new Error('disk full'));
  const { ending } = await play([good], { trajectory: await waiting(), decision: yes, tools: [tool], checkpoint });
  expect([tool.ran, ending.reason]).toEqual([[], 'The run broke off: disk full.']);
});

it('admits the call again', async () => {
  const tools = [{ ...guarded(), admit: () => ({ admitted: false, reason: 'No longer allowed.' }) }];
  const { told } = await play([good], { trajectory: await waiting(), decision: yes, tools });
  expect(told[0]).toBe('Refused: No longer allowed.');
});

it('tells the model of a denial, and does not ask twice', async () => {
  const tools = [guarded()];
  const { run: trajectory } = await play([calling('logs')], { tools });
  const decision = { ...yes, approved: false };
  const { told, ending } = await play([calling('logs'), good], { trajectory, decision, tools });
  expect(told).toEqual([expect.stringContaining('denied'), expect.stringContaining('already decided')]);
  expect([ending.state, tools[0].ran]).toEqual(['answered', []]);
});
