import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export function listed(name, properties = {}, rest = {}) {
  return {
    name,
    description: `Does ${name}.`,
    inputSchema: { type: 'object', properties },
    annotations: { readOnlyHint: true },
    ...rest,
  };
}

/** A streamable HTTP server with sessions, which lists two tools a page. `onCall` may answer on the response itself. */
export async function fakeMcp(tools, onCall = (params, _response) => said(JSON.stringify(params.arguments))) {
  const seen = [];
  let session = 1;
  const server = createServer(async (request, response) => {
    const { id, method, params } = JSON.parse((await text(request)) || '{}');
    seen.push({ method: method ?? request.method, params, path: request.url, headers: request.headers });
    if (method !== 'initialize' && request.headers['mcp-session-id'] !== `s${session}`) {
      return response.writeHead(404).end();
    }
    if (id === undefined) return response.writeHead(202).end();
    const at = Number(params?.cursor ?? 0);
    const result = {
      initialize: () => ({ ...params, capabilities: { tools: {} }, serverInfo: { name: 'fake', version: '1' } }),
      ping: () => ({}),
      'tools/list': () => ({ tools: tools.slice(at, at + 2), nextCursor: tools[at + 2] && String(at + 2) }),
      'tools/call': () => onCall(params, response),
    }[method]();
    if (!result) return;
    response.writeHead(200, { 'content-type': 'text/event-stream', 'mcp-session-id': `s${session}` });
    response.end(`data: ${JSON.stringify({ jsonrpc: '2.0', id, result })}\n\n`);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return {
    url: `http://127.0.0.1:${server.address().port}/mcp`,
    seen,
    sent: (method) => seen.filter((each) => each.method === method),
    restart: () => session++,
  };
}

export function said(text) {
  return { content: [{ type: 'text', text }] };
}
