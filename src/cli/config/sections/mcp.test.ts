import { expect, it } from 'vitest';
import { mcpSection } from './mcp.ts';

const url = 'http://mcp.test/mcp';
const ruled = (rule) => ({ url, tools: { a: { arguments: { b: rule } } } });
const parse = (server) => mcpSection('/etc/lookout').safeParse([{ name: 'x', ...server }]);

it('takes a tool with nothing after its name, and starts a command beside the file', () => {
  expect(parse({ command: ['./server'], tools: { a: null } }).data).toEqual([
    { name: 'x', command: ['./server'], cwd: '/etc/lookout', timeout: 30_000, tools: { a: {} } },
  ]);
});

it.each([
  [{ url }, 'allows no tool'],
  [{ profile: 'Grafana' }, 'needs either url or command'],
  [{ profile: 'grafana', url, command: ['a'] }, 'needs either url or command'],
  [{ profile: 'grafana', url, env: { A: 'b' } }, 'only a command takes'],
  [{ profile: 'grafana', command: ['a'], token: 'b' }, 'give credentials in env'],
  [{ profile: 'grafana', url, name: 'a_b' }, 'lower-case letters'],
  [ruled({}), 'needs oneOf'],
  [ruled({ forbidden: true, max: 1 }), 'needs oneOf'],
  [ruled({ pattern: 'a)|(b' }), 'must be a regular expression'],
  [ruled({ oneof: ['a'] }), 'Did you mean "oneOf"'],
])('refuses %j', (server, message) => {
  expect(parse(server).error.issues[0].message).toContain(message);
});
