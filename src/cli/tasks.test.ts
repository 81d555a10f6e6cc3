import { expect, test, vi } from 'vitest';
import { LookoutError } from '../domain/errors.ts';
import { askBoard } from './tasks.ts';

const card = (state, rest = {}) => ({
  ...{ id: 'c1', state, kind: 'question', request: 'ok?\u001b[2J', clusters: ['eu'], children: [], replies: [] },
  ...{ steps: [{ title: 'Answer', done: state === 'done' }], ...rest },
});
const terminal = (rest = {}) => ({ tell: vi.fn(), pause: async () => {}, ...rest });

test('--wait outlasts a restart, tells each change once, and prints the result', async () => {
  const get = vi
    .fn(async () => card('done', { result: { summary: 'Fine.' } }))
    .mockRejectedValueOnce(new LookoutError('unreachable', { message: 'Down.' }))
    .mockResolvedValueOnce(card('running'));
  const [post, person] = [vi.fn(async () => card('queued')), terminal()];
  const flags = { format: 'text', wait: true, context: ['eu'] };
  const { output, code } = await askBoard({ get, post }, 'add', ['ok?'], flags, person);
  expect(post).toHaveBeenCalledWith('/tasks', { request: 'ok?', clusters: ['eu'] });
  expect(person.tell.mock.calls.flat().slice(1)).toEqual(['queued: Answer', 'running: Answer']);
  expect(code).toBe(0);
  expect(output).toContain('c1 · done · question · eu\n\n[x] Answer\n\nFine.\n');
  expect(output).not.toContain('\u001b');
});

test('only a call that the person saw is approved', async () => {
  const approval = { call: 'k1', tool: 'create', arguments: '{"a":1}', expiresAt: 'noon' };
  const api = {
    get: async () => card('blocked', { needs: { text: '', approval } }),
    post: vi.fn(async () => card('queued')),
  };
  const approve = (person) => askBoard(api, 'approve', ['c1'], { format: 'json' }, person);
  await expect(approve(terminal())).rejects.toThrow('needs --call');
  expect((await approve(terminal({ confirm: async () => false }))).code).toBe(130);
  expect(api.post).not.toHaveBeenCalled();
  const person = terminal({ confirm: async () => true });
  await approve(person);
  expect(person.tell).toHaveBeenCalledWith('{"a":1}');
  expect(api.post).toHaveBeenCalledWith('/tasks/c1/approval', { call: 'k1', approve: true });
});
