import { randomBytes, randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { freePort } from './lookout.ts';
import { startProgram } from './program.ts';
import { pythonTool } from './tools.ts';

export interface MatrixEvent {
  event_id: string;
  sender: string;
  content: {
    body: string;
    formatted_body?: string;
    'm.new_content'?: { body: string };
    'm.relates_to'?: { rel_type?: string; event_id?: string };
  };
}

export interface Account {
  id: string;
  token: string;
  /** A request under /_matrix/client/v3. Rejects unless it succeeds. */
  call<T>(method: string, path: string, body?: object): Promise<T>;
  createRoom(settings: object): Promise<string>;
  send(room: string, content: object, type?: string): Promise<string>;
  /** Oldest first, with edits and the messages of threads. */
  messages(room: string): Promise<MatrixEvent[]>;
  /** The ids of the events that highlighted this account. */
  highlights(): Promise<string[]>;
  /** The same user on a new device, which knows none of this one's transactions. */
  logInAgain(): Promise<Account>;
}

export interface Synapse {
  url: string;
  register(name: string): Promise<Account>;
  stop(): Promise<void>;
}

function settings(folder: string, port: number): object {
  const plenty = { per_second: 1000, burst_count: 1000 };
  return {
    server_name: 'lookout.test',
    listeners: [{ port, bind_addresses: ['127.0.0.1'], type: 'http', resources: [{ names: ['client'] }] }],
    database: { name: 'sqlite3', args: { database: ':memory:' } },
    signing_key: `ed25519 a_test ${randomBytes(32).toString('base64').replace(/=/g, '')}`,
    macaroon_secret_key: randomUUID(),
    media_store_path: join(folder, 'media'),
    enable_media_repo: false,
    federation_domain_whitelist: [],
    send_federation: false,
    trusted_key_servers: [],
    report_stats: false,
    url_preview_enabled: false,
    enable_registration: true,
    enable_registration_without_verification: true,
    bcrypt_rounds: 4,
    rc_message: plenty,
    rc_registration: plenty,
    rc_room_creation: plenty,
    rc_login: { address: plenty, account: plenty },
    rc_joins: { local: plenty },
    rc_invites: { per_room: plenty, per_user: plenty, per_issuer: plenty },
  };
}

function caller(url: string, token?: string): Account['call'] {
  return async <T>(method: string, path: string, body?: object) => {
    const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
    const answer = await fetch(`${url}/_matrix/client/v3${path}`, { method, headers, body: JSON.stringify(body) });
    if (!answer.ok) throw new Error(`${method} ${path}: ${answer.status} ${await answer.text()}`);
    return (await answer.json()) as T;
  };
}

async function signIn(url: string, path: string, request: object, password: string): Promise<Account> {
  type Session = { user_id: string; access_token: string };
  const { user_id: id, access_token: token } = await caller(url)<Session>('POST', path, { ...request, password });
  const call = caller(url, token);
  return {
    id,
    token,
    call,
    createRoom: async (room) => (await call<{ room_id: string }>('POST', '/createRoom', room)).room_id,
    send: async (room, content, type = 'm.room.message') =>
      (await call<MatrixEvent>('PUT', `/rooms/${room}/send/${type}/${randomUUID()}`, content)).event_id,
    async messages(room) {
      const query = new URLSearchParams({ dir: 'b', limit: '1000', filter: '{"types":["m.room.message"]}' });
      return (await call<{ chunk: MatrixEvent[] }>('GET', `/rooms/${room}/messages?${query}`)).chunk.toReversed();
    },
    async highlights() {
      const found = await call<{ notifications: { event: MatrixEvent }[] }>('GET', '/notifications?only=highlight');
      return found.notifications.map(({ event }) => event.event_id);
    },
    logInAgain: () =>
      signIn(url, '/login', { type: 'm.login.password', identifier: { type: 'm.id.user', user: id } }, password),
  };
}

/** A real homeserver on a free loopback port, which keeps nothing and talks to no other. */
export async function startSynapse(): Promise<Synapse> {
  const python = join(await pythonTool(['matrix-synapse==1.163.2']), 'python');
  const folder = mkdtempSync(join(tmpdir(), 'lookout-synapse-'));
  const port = await freePort();
  const file = join(folder, 'homeserver.yaml');
  writeFileSync(file, stringify(settings(folder, port)));
  const ready = `http://127.0.0.1:${port}/_matrix/client/versions`;
  const { url, stop } = await startProgram(python, ['-m', 'synapse.app.homeserver', '-c', file], {}, ready);
  return {
    url,
    register: (username) => signIn(url, '/register', { username, auth: { type: 'm.login.dummy' } }, randomUUID()),
    async stop() {
      await stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
