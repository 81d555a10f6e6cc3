import { LookoutError } from '../domain/errors.ts';
import type { HttpAnswer, HttpRequest } from '../domain/http.ts';
import { clip } from '../domain/text.ts';
import { openHttpService } from '../sources/http.ts';
import { loadConfig } from './config/load.ts';

export interface ServerFlags {
  server?: string;
  config?: string;
}

/** A running server's API. A call rejects with a `LookoutError`, follows no redirect and never shows the token. */
export interface ApiClient {
  get<T>(path: string, query?: Record<string, string>): Promise<T>;
  post<T>(path: string, json: unknown): Promise<T>;
  close(): void;
}

const timeout = 30_000;
const largestAnswer = 64 * 2 ** 20;
const whereHint = 'Check that "lookout serve" runs there, or give its address with --server.';

async function addressOf({ server, config }: ServerFlags, env: NodeJS.ProcessEnv): Promise<URL> {
  if (server === undefined) {
    const { publicUrl, listen } = (await loadConfig(config, env)).server;
    const host = ['', '0.0.0.0', '::'].includes(listen.host) ? '127.0.0.1' : listen.host;
    return new URL(publicUrl ?? `http://${host.includes(':') ? `[${host}]` : host}:${listen.port}`);
  }
  const url = /^https?:\/\//i.test(server) && URL.canParse(server) ? new URL(server) : undefined;
  if (url && !url.username && !url.password && !url.search) return url;
  throw new LookoutError('input', {
    message: '--server must be an http or https address, with no credentials or query.',
    hint: 'Try --server https://lookout.example.com.',
  });
}

function objectIn(text: string): { error?: unknown } | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

function contentOf({ status, body }: HttpAnswer, origin: string): unknown {
  const content = objectIn(body);
  if (status < 300 && content) return content;
  if (typeof content?.error !== 'string') {
    const message = `${origin} answered with status ${status}, and not as Lookout does.`;
    throw new LookoutError('unreachable', { message, hint: whereHint });
  }
  const hint = status === 401 || status === 403 ? 'Check LOOKOUT_TOKEN.' : undefined;
  throw new LookoutError(status >= 500 ? 'unreachable' : 'input', { message: clip(content.error, 400), hint });
}

/** The token comes from the environment alone, since an argument is kept in a shell's history and shown by `ps`. */
export async function openApiClient(flags: ServerFlags, env: NodeJS.ProcessEnv): Promise<ApiClient> {
  const { href, origin } = await addressOf(flags, env);
  const token = env.LOOKOUT_TOKEN?.trim();
  if (!token) {
    const hint = 'Set it to your token, as in server.users.';
    throw new LookoutError('input', { message: 'LOOKOUT_TOKEN is not set.', hint });
  }
  const http = openHttpService({ url: href, token: () => token, timeout }, largestAnswer);

  async function call<T>(request: HttpRequest): Promise<T> {
    const reply = await http.request(request);
    if (reply.answered) return contentOf(reply, origin) as T;
    const reason = reply.reason.replace('caFile', 'NODE_EXTRA_CA_CERTS');
    throw new LookoutError('unreachable', { message: `The server at ${origin} ${reason}.`, hint: whereHint });
  }

  return {
    get: (path, query) => call({ method: 'GET', path: `/api/v1${path}`, query: new URLSearchParams(query) }),
    post: (path, json) => call({ method: 'POST', path: `/api/v1${path}`, json }),
    close: () => http.close(),
  };
}
