import { expect, it } from 'vitest';
import { agentsOf } from '../domain/agents.ts';
import { allowlistOf } from '../sources/mcp/profiles.ts';
import { breachOf } from '../sources/mcp/rules.ts';
import { fakeMcp, listed } from '../sources/mcp/testing/fake-server.ts';
import { checkAgents } from './agents.ts';
import { configSchema } from './config/schema.ts';

const schema = configSchema('/etc/lookout');
const n8n = { name: 'n8n', profile: 'n8n', command: ['n8n-mcp'], env: { N8N_API_URL: 'http://n8n.test' } };
const wiki = { name: 'wiki', url: 'http://wiki.test/mcp', tools: { search: {} } };
const verdicts = async (config) => (await checkAgents(schema.parse(config))).checks.map(({ detail }) => detail);

it('gives n8n to automation, and the servers that nobody names to the investigator', () => {
  const mcp = [n8n, wiki, { ...wiki, name: 'pages' }];
  const agents = agentsOf(schema.parse({ mcp, agents: { docs: { mcp: ['pages'], budget: { steps: 3 } } } }));
  expect(agents.map(({ name, mcp, budget }) => [name, mcp, budget.steps])).toEqual([
    ['investigator', ['wiki'], undefined],
    ['automation', ['n8n'], 16],
    ['docs', ['pages'], 3],
  ]);
});

it.each([
  [{ mcp: [wiki], agents: { docs: { mcp: ['wikki'] } } }, 'Did you mean "wiki"?'],
  [{ agents: { automation: null } }, 'must name a server'],
  [{ agents: { Investigator: {} } }, 'lower-case letters'],
  [{ agents: { investigator: { channel: 'ops' } } }, 'names no entry of notify'],
  [{ mcp: [{ ...n8n, tools: { n8n_delete_workflow: { approval: true } } }] }, 'never offers'],
])('refuses %j', (config, message) => {
  expect(schema.safeParse(config).error.issues[0].message).toContain(message);
});

it('knows a write from the profile or the configuration, without asking the server', async () => {
  const vouched = { ...n8n, tools: { n8n_create_workflow: { writes: false } } };
  const mcp = [vouched, { ...wiki, tools: { edit: { writes: true } } }];
  expect(await verdicts({ mcp, agents: { investigator: { mcp: ['n8n', 'wiki'] } } })).toEqual(
    [
      'n8n_create_workflow of the MCP server n8n',
      'n8n_update_full_workflow of the MCP server n8n',
      'edit of the MCP server wiki',
    ].map((tool) => `The investigator is read-only, but ${tool} writes.`),
  );
});

it('takes a tool that declares nothing for one that writes, unless the configuration vouches for it', async () => {
  const { url } = await fakeMcp(['a', 'b'].map((name) => listed(name, {}, { annotations: undefined })));
  expect(await verdicts({ mcp: [{ name: 'x', url, tools: { a: { writes: false }, b: { approval: true } } }] })).toEqual(
    ['The investigator is read-only, but b of the MCP server x does not say that it only reads.'],
  );
});

it('only warns of a server that is down', async () => {
  const { checks } = await checkAgents(schema.parse({ mcp: [{ name: 'x', command: ['./none'], tools: { a: {} } }] }));
  expect(checks).toMatchObject([{ status: 'warning' }]);
});

it.each([
  [wiki, { url: 'http://WIKI.test:80/mcp/?team=b' }, 'share the tool search'],
  [wiki, { tools: { edit: {} } }, 'No tool is shared'],
  [n8n, { command: ['npx', 'n8n-mcp'] }, 'share the tool tools_documentation'],
  [n8n, { env: { N8N_API_URL: 'http://other.test' } }, 'No tool is shared'],
])('sees one server under two names: %#', async (server, change, verdict) => {
  const mcp = [server, { ...server, name: 'twin', ...change }];
  const agents = { a: { mcp: [server.name] }, b: { mcp: ['twin'] } };
  expect(await verdicts({ mcp, agents })).toEqual([expect.stringContaining(verdict)]);
});

it('lets a rule on nodes[].type replace the default, for updates too', () => {
  const tools = { n8n_create_workflow: { arguments: { 'nodes[].type': { oneOf: ['n8n-nodes-base.code'] } } } };
  const rules = allowlistOf({ ...n8n, tools }).get('n8n_update_full_workflow').arguments;
  const breach = (...types) =>
    breachOf({ id: '1', name: 'a', nodes: types.map((type) => ({ type: `n8n-nodes-base.${type}` })) }, rules);
  expect([breach('code'), breach('code', 'noOp')]).toEqual([undefined, expect.stringContaining('nodes.type must')]);
});
