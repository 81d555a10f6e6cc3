import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { checkMcp } from './check.ts';
import { openMcp } from './open.ts';
import { fakeMcp, listed, said } from './testing/fake-server.ts';

const { signal } = new AbortController();
const string = { type: 'string' };

function open(config, onCall?) {
  const mcp = openMcp([{ name: 'x', timeout: 5000, tools: { a: {} }, ...config }], onCall);
  onTestFinished(mcp.close);
  return mcp;
}

async function callOnce(onCall, config = {}) {
  const server = await fakeMcp([listed('a')], onCall);
  const { tools } = await open({ url: server.url, ...config }).tools(signal);
  const read = await tools[0].admit({}).run(signal);
  expect(server.sent('tools/call')).toHaveLength(1);
  return { read, server };
}

describe('the allowlist', () => {
  it('connects lazily, reads every page, and offers only what is allowed and sound', async () => {
    const long = 'n'.repeat(80);
    const server = await fakeMcp([
      listed('a', {}, { description: `Reads.\u202e\n${'x'.repeat(9000)}` }),
      listed('denied'),
      listed('writes', {}, { annotations: { readOnlyHint: false } }),
      listed('drops', {}, { annotations: { destructiveHint: true } }),
      listed('approved'),
      listed('silent', {}, { annotations: undefined }),
      listed('broken', {}, { inputSchema: 7 }),
      listed('huge', { q: { enum: Array.from({ length: 2000 }, (_, n) => n) } }),
      listed('typo', { namespace: string }),
      listed('b.c'),
      listed('b/c'),
      listed(long),
    ]);
    const names = ['a', 'writes', 'drops', 'silent', 'broken', 'huge', 'gone', 'b.c', 'b/c', long];
    const mcp = open({
      url: server.url,
      tools: {
        ...Object.fromEntries(names.map((name) => [name, {}])),
        approved: { approval: true },
        typo: { arguments: { namespce: { forbidden: true } } },
      },
    });
    expect(server.seen).toEqual([]);
    const { tools, gaps } = await mcp.tools(signal);
    expect(tools.map(({ spec }) => spec.name.replace(/_[\da-f]{8}$/, '#'))).toEqual([
      'x__a',
      'x__b_c#',
      'x__b_c#',
      `x__${'n'.repeat(52)}#`,
      'x__approved',
    ]);
    expect(tools[1].spec.name).not.toBe(tools[2].spec.name);
    expect(tools[0].spec.description).toBe(`Reads. ${'x'.repeat(492)}…`);
    expect(tools.map((tool) => tool.admit({}).needsApproval)).toEqual([false, false, false, false, true]);
    expect(gaps.map(({ reason }) => reason.replace(' of the MCP server x', ''))).toEqual([
      'writes is marked by the server as one that writes.',
      'drops is marked by the server as one that writes.',
      'silent does not say that it only reads.',
      'broken has a schema that cannot be used.',
      'huge has a schema of more than 6000 characters.',
      'gone is not among its tools.',
      'typo has no argument namespce, which a rule names.',
    ]);
    expect(server.sent('initialize').map(({ params }) => params.capabilities)).toEqual([{}]);
    expect([...server.sent('tools/call'), ...server.sent('GET')]).toEqual([]);
  });

  it("checks arguments against the rules and the tool's schema, and audits the call without them", async () => {
    const server = await fakeMcp([listed('a', { ns: string, q: string, url: string })]);
    const calls = [];
    const rules = { ns: { oneOf: ['shop'] }, url: { forbidden: true } };
    const mcp = open({ url: server.url, tools: { a: { arguments: rules } } }, (call) => calls.push(call));
    const [tool] = (await mcp.tools(signal)).tools;
    expect(tool.spec.parameters).toEqual({ type: 'object', properties: { ns: string, q: string }, required: ['ns'] });
    const wrong = [[], {}, { ns: 'shop', url: '' }, { ns: 'shop', all: true }, { ns: 'shop', q: 1 }];
    expect(wrong.map((input) => tool.admit(input).reason)).toEqual([
      'The arguments must be a JSON object.',
      'The argument ns must be given, under that very name, as one of ["shop"].',
      'The argument url must be left out.',
      'There is no argument "all". It takes ns and q.',
      "The arguments do not fit the tool's schema: data/q must be string.",
    ]);
    expect((await tool.admit({ ns: 'shop' }).run(signal)).value).toEqual([
      { source: 'mcp:x', query: 'a {"ns":"shop"}', excerpt: '{"ns":"shop"}' },
    ]);
    expect(calls.at(-1)).toMatchObject({ source: 'mcp', path: '/x/tools/call/a', status: 200 });
  });

  it('tells doctor which allowed tools the server lacks', async () => {
    const { url } = await fakeMcp([listed('a'), listed('search')]);
    expect(await checkMcp({ name: 'x', url, timeout: 5000, tools: { a: {}, serach: {} } })).toEqual([
      { name: 'mcp x', status: 'ok', detail: 'The model is offered 1 of its 2 tools.' },
      { name: 'mcp x', status: 'failed', detail: 'serach is not among its tools.', fix: 'Did you mean "search"?' },
    ]);
  });
});

describe('a server over HTTP', () => {
  it('loses no call to a restart', async () => {
    const server = await fakeMcp([listed('a')]);
    const { tools } = await open({ url: server.url }).tools(signal);
    server.restart();
    expect((await tools[0].admit({}).run(signal)).state).toBe('present');
    expect([server.sent('initialize').length, server.sent('tools/call').length]).toEqual([2, 1]);
  });

  it.each([
    ['closed the connection', (_, response) => void response.destroy()],
    ['answered 503', (_, response) => void response.writeHead(503).end('internal words')],
    [
      'answered 307, a redirect, which is never followed',
      (_, response) => void response.writeHead(307, { location: '/other' }).end(),
    ],
    ['sent an answer of more than 4 MiB', () => said('x'.repeat(5 * 2 ** 20))],
  ])('is asked once when it %s', async (what, onCall) => {
    const { read } = await callOnce(onCall);
    expect(read).toEqual({ state: 'unknown', obstacle: 'failed', reason: `The MCP server x ${what}.` });
  });

  it('gives up on a call that hangs, and says that an approved one may have run', async () => {
    const { read } = await callOnce(() => undefined, { timeout: 700, tools: { a: { approval: true } } });
    expect(read.reason).toBe('The MCP server x did not answer within 700 ms. The call may still have run.');
  });

  it('caps a result', async () => {
    const { read } = await callOnce(() => said('word '.repeat(50_000)));
    expect(read.value[0].excerpt).toBe(`${'word '.repeat(40_000)}\n(50,000 more characters left out)`);
  });

  it('sends its token, and hides it when the server echoes it', async () => {
    const token = ['open', 'sesame'].join('-');
    const { read, server } = await callOnce(() => ({ ...said(`bad ${token}`), isError: true }), { token: () => token });
    expect(server.seen[0].headers.authorization).toBe(`Bearer ${token}`);
    expect(read).toMatchObject({ state: 'unknown', reason: 'The MCP server x answered with an error: bad [redacted]' });
  });
});

describe('a server that is a program', () => {
  const script = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const { id, method, params } = JSON.parse(line);
    if (params?.arguments?.die) process.exit(1);
    const text = JSON.stringify({ pid: process.pid, env: Object.keys(process.env).sort() });
    const result = method === 'initialize' ? { ...params, serverInfo: params.clientInfo }
      : { tools: [${JSON.stringify(listed('a', { die: {} }))}], content: [{ type: 'text', text }] };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
  })`;

  it('sees only its own environment, is started again after a crash, and ends on close', async () => {
    vi.stubEnv('USER', 'someone');
    onTestFinished(() => void vi.unstubAllEnvs());
    const mcp = open({ command: [process.execPath, '-e', script], env: { KEY: () => 'v' } });
    const [tool] = (await mcp.tools(signal)).tools;
    expect((await tool.admit({ die: true }).run(signal)).reason).toMatch(/^The MCP server x ended/);
    const { pid, env } = JSON.parse((await tool.admit({}).run(signal)).value[0].excerpt);
    expect(env.filter((name) => !/^(HOME|__CF_.*)$/.test(name))).toEqual(['KEY', 'PATH']);
    await mcp.close();
    expect(() => process.kill(pid, 0)).toThrow('ESRCH');
  });

  it('is a gap when it cannot be started', async () => {
    expect(await open({ command: ['./no-such-program'] }).tools(signal)).toEqual({
      tools: [],
      gaps: [{ source: 'mcp:x', reason: 'The MCP server x could not be started (ENOENT).' }],
    });
  });
});
