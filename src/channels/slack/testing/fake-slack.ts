import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { text as bodyOf } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';

export const botUser = 'ULOOKOUT';

function nodesOf(value) {
  if (!value || typeof value !== 'object') return [];
  return [value, ...Object.values(value).flatMap(nodesOf)];
}

/** What a person reads in a message's blocks. */
export function shownText({ blocks }) {
  const words = (block) => nodesOf(block).flatMap(({ text }) => (typeof text === 'string' ? [text] : []));
  return blocks.map((block) => words(block).join('')).join('\n');
}

export const buttonsOf = ({ blocks }) => nodesOf(blocks).filter(({ type }) => type === 'button');

function invalid({ type, text, elements, fields, value, url }) {
  if (typeof text === 'string' && (!text || text.length > 3000)) return true;
  if (type === 'header') return text.text.length > 150;
  if (type === 'button') return text.text.length > 75 || value.length > 2000;
  if (type === 'link') return url.length > 3000;
  if (type === 'actions' && new Set(elements.map(({ action_id }) => action_id)).size < elements.length) return true;
  return elements?.length === 0 || elements?.length > { context: 10, actions: 25 }[type] || fields?.length > 10;
}

function blocksError(json = '[]') {
  const blocks = JSON.parse(json);
  if (blocks.length > 50 || nodesOf(blocks).some(invalid)) return 'invalid_blocks';
  return json.length > 13_000 ? 'msg_blocks_too_long' : undefined;
}

/** Whom Slack would notify, and whether it would link, format or unfurl anything. */
function effectsOf(args, parse) {
  const nodes = nodesOf(JSON.parse(args.blocks ?? '[]'));
  const markup = nodes.filter(({ type }) => /^(mrkdwn|markdown)$/.test(type)).map(({ text }) => text);
  const names = args.link_names === 'true' || markup.length > 0 || (args.parse ?? parse) !== 'none';
  const parsed = [args.text, ...markup].join(' ');
  return [
    ...(parsed.match(/<[^>]*>/g) ?? []),
    ...((names && parsed.match(/@\w+|https?:\S+/g)) || []),
    ...nodes.filter(({ type }) => /^(user|usergroup|broadcast)$/.test(type)).map(({ type }) => type),
  ];
}

/**
 * Slack's Web API and Socket Mode, with their documented limits and errors, for one test. Its `clock` moves only by
 * sleeping, unless `now` is given.
 */
export async function startSlack({ tls = undefined, now = undefined } = {}) {
  let time = 1_800_000_000_000;
  let serial = 0;
  async function sleep(ms) {
    time += ms;
  }
  const clock = { now: now ?? (() => time), sleep };
  const stamp = () => `${Math.floor(clock.now() / 1000)}.${String(++serial * 10).padStart(6, '0')}`;
  const lastPost = new Map();
  const slack = {
    clock,
    stamp,
    url: '',
    token: ['xoxb', 'fake', 'bot'].join('-'),
    appToken: ['xapp', 'fake', 'app'].join('-'),
    scopes: ['chat:write', 'channels:history', 'reactions:read'],
    channels: { C1: 'member', C2: 'member', COUT: 'outside', COLD: 'archived' },
    pageSize: 200,
    calls: [],
    messages: [],
    /** Each spoils one call: `{method, after?, error | status | drop | hang}`. With `after`, the call takes effect. */
    faults: [],
    sockets: [],
    acks: [],
    /** Sends an envelope to one socket, as Slack does, and returns its id. */
    send(type, payload, socket = slack.sockets.at(-1)) {
      const envelope_id = `envelope-${++serial}`;
      socket.send(JSON.stringify({ type, envelope_id, payload }));
      return envelope_id;
    },
    event: (event, socket = undefined) => slack.send('events_api', { type: 'event_callback', event }, socket),
    press: (user, { channel, ts }, button) =>
      slack.send('interactive', {
        type: 'block_actions',
        user: { id: user },
        container: { type: 'message', channel_id: channel, message_ts: ts },
        actions: [{ ...button, action_ts: stamp() }],
      }),
  };

  function page(all, { oldest = '0', cursor = '0', limit = '100', include_all_metadata }) {
    const recent = all.filter(({ ts }) => Number(ts) > Number(oldest));
    const end = Number(cursor) + Math.min(Number(limit), slack.pageSize);
    const messages = recent.slice(Number(cursor), end).map(({ ts, text, metadata }) => ({
      ts,
      text,
      metadata: include_all_metadata === 'true' ? metadata : { event_type: metadata?.event_type },
    }));
    return { messages, response_metadata: { next_cursor: end < recent.length ? String(end) : '' } };
  }

  const methods = {
    'auth.test': () => ({ user_id: botUser, bot_id: 'BLOOKOUT' }),
    'apps.connections.open': () => ({ url: slack.url.replace('http', 'ws').replace('/api/', '/link') }),
    'chat.postMessage'(args) {
      const { channel, thread_ts, text = '', blocks = '[]', metadata = 'null' } = args;
      // Slack allows short bursts, so a post that is a little early passes.
      if (clock.now() - lastPost.get(channel) < (now ? 100 : 1000)) return { status: 429, error: 'ratelimited' };
      if (blocksError(blocks)) return { error: blocksError(blocks) };
      lastPost.set(channel, clock.now());
      const unfurls = args.unfurl_links !== 'false' || args.unfurl_media !== 'false';
      const effects = [...effectsOf(args, 'full'), ...(unfurls ? ['unfurl'] : [])];
      const content = { text: text.slice(0, 40_000), blocks: JSON.parse(blocks), metadata: JSON.parse(metadata) };
      slack.messages.push({ channel, ts: stamp(), thread_ts, effects, ...content });
      return { channel, ts: slack.messages.at(-1).ts };
    },
    'chat.update'(args) {
      const { channel, ts, text = '', blocks = '[]' } = args;
      const message = slack.messages.find((other) => other.channel === channel && other.ts === ts);
      const error = message ? (text.length > 4000 ? 'msg_too_long' : blocksError(blocks)) : 'message_not_found';
      if (error) return { error };
      Object.assign(message, { text, blocks: JSON.parse(blocks), effects: effectsOf(args, 'client') });
      return { channel, ts };
    },
    'conversations.history': (args) =>
      page(slack.messages.filter(({ channel, thread_ts }) => channel === args.channel && !thread_ts).reverse(), args),
    'conversations.replies'(args) {
      const thread = slack.messages.filter(({ ts, thread_ts = ts }) => thread_ts === args.ts);
      return thread.length ? page(thread, args) : { error: 'thread_not_found' };
    },
  };

  function answer(method, args, token) {
    if (!methods[method]) return { error: 'unknown_method' };
    if (![slack.token, slack.appToken].includes(token)) return { error: token ? 'invalid_auth' : 'not_authed' };
    if (method.startsWith('apps.') !== (token === slack.appToken)) return { error: 'not_allowed_token_type' };
    const needed = { chat: 'chat:write', conversations: 'channels:history' }[method.split('.')[0]];
    if (!needed) return methods[method](args);
    if (!slack.scopes.includes(needed)) return { error: 'missing_scope', needed };
    const state = slack.channels[args.channel];
    if (state === 'member') return methods[method](args);
    return { error: { outside: 'not_in_channel', archived: 'is_archived' }[state] ?? 'channel_not_found' };
  }

  async function handle(request, response) {
    const method = request.url.replace('/api/', '');
    const form = /x-www-form-urlencoded/.test(request.headers['content-type']);
    const args = Object.fromEntries(new URLSearchParams(form ? await bodyOf(request) : ''));
    slack.calls.push(method);
    const fault = slack.faults[0]?.method === method ? slack.faults.shift() : undefined;
    const token = request.headers.authorization?.replace('Bearer ', '');
    const result = fault && !fault.after ? {} : answer(method, args, token);
    if (fault?.drop) return request.socket.destroy();
    if (fault?.hang) return;
    const { status = 200, body, ...rest } = fault ?? result;
    const headers = { 429: { 'retry-after': '3' }, 302: { location: `${slack.url}auth.test` } }[status];
    response.writeHead(status, headers).end(body ?? JSON.stringify({ ok: status === 200 && !rest.error, ...rest }));
  }

  const server = tls ? https.createServer(tls, handle) : http.createServer(handle);
  const links = new WebSocketServer({ server, path: '/link' }).on('connection', (socket) => {
    slack.sockets.push(socket);
    socket.on('message', (data) => slack.acks.push(JSON.parse(data).envelope_id));
    socket.on('close', () => slack.sockets.splice(slack.sockets.indexOf(socket), 1));
    socket.send(JSON.stringify({ type: 'hello', num_connections: slack.sockets.length }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  slack.url = `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}/api/`;
  onTestFinished(() => {
    for (const socket of links.clients) socket.terminate();
    server.close().closeAllConnections();
  });
  return slack;
}
