import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import {
  type CallToolResult,
  CallToolResultSchema,
  type ClientRequest,
  ErrorCode,
  McpError,
  type Result,
  ResultSchema,
} from '@modelcontextprotocol/sdk/types.js';
import manifest from '../../../package.json' with { type: 'json' };
import { LookoutError } from '../../domain/errors.ts';
import type { OutsideCall } from '../../domain/ports.ts';
import { ChildTransport } from './child.ts';
import type { McpServerConfig } from './config.ts';
import { httpTransport, TransportFailure } from './http.ts';
import { n8nEnvironment } from './n8n.ts';

const mostPages = 50;
const mostTools = 2000;
const goodbyeMs = 500;

interface Session {
  client: Client;
  ready: Promise<void>;
  broken?: TransportFailure;
  end(): Promise<void>;
}

/** The server itself answered with an error, so the connection is sound. */
export function isRejection(error: unknown): error is McpError {
  return (
    error instanceof McpError && error.code !== ErrorCode.RequestTimeout && error.code !== ErrorCode.ConnectionClosed
  );
}

/** The library never takes its listener off a signal, and would cancel requests that have long been answered. */
async function until<T>(signal: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  signal.throwIfAborted();
  const own = new AbortController();
  const abort = (): void => own.abort();
  const aborted = new Promise<never>((_, reject) => own.signal.addEventListener('abort', () => reject(signal.reason)));
  signal.addEventListener('abort', abort);
  return Promise.race([aborted, work(own.signal)]).finally(() => signal.removeEventListener('abort', abort));
}

/** One server. It connects on first use, and again after the server went away. */
export class Connection {
  private readonly config: McpServerConfig;
  private readonly onCall: ((call: OutsideCall) => void) | undefined;
  private session: Session | undefined;
  private closed = false;

  constructor(config: McpServerConfig, onCall?: (call: OutsideCall) => void) {
    this.config = config;
    this.onCall = onCall;
  }

  /** Every page of the tool list, each entry unchecked. */
  async list(signal: AbortSignal): Promise<unknown[]> {
    const session = await this.live(signal);
    const tools: unknown[] = [];
    let cursor: string | undefined;
    for (let page = 0; page < mostPages && tools.length <= mostTools; page++) {
      const result = await this.send(session, { method: 'tools/list', params: cursor ? { cursor } : {} }, signal);
      if (!Array.isArray(result.tools)) throw new TransportFailure('sent no list of tools');
      tools.push(...result.tools.slice(0, mostTools + 1));
      cursor = typeof result.nextCursor === 'string' ? result.nextCursor : undefined;
      if (!cursor && tools.length <= mostTools) return tools;
    }
    throw new TransportFailure(`lists more than ${mostTools} tools or ${mostPages} pages`);
  }

  /** Sent at most once: a call that failed may still have run. */
  async call(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    const request = { method: 'tools/call', params: { name, arguments: input } } as const;
    return CallToolResultSchema.parse(await this.send(await this.live(signal), request, signal, name));
  }

  /** What went wrong, to follow the server's name. It quotes nothing that the server wrote. */
  explain(error: unknown): string {
    if (error instanceof TransportFailure) return error.message;
    if (error instanceof LookoutError) return 'has a caFile with no readable certificate';
    if (isRejection(error)) return `answered with error ${error.code}`;
    if (error instanceof McpError) {
      if (error.code === ErrorCode.RequestTimeout) return `did not answer within ${this.config.timeout} ms`;
      return 'command' in this.config ? 'ended, or sent more than 4 MiB, before it answered' : 'closed the connection';
    }
    const { code, syscall } = Object(error) as NodeJS.ErrnoException;
    return syscall?.startsWith('spawn') ? `could not be started (${code})` : 'did not answer as an MCP server does';
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.session?.end();
  }

  private async live(signal: AbortSignal): Promise<Session> {
    const known = this.session;
    if (known) {
      await until(signal, () => known.ready);
      if (await this.remembers(known, signal)) return known;
      void known.end();
    }
    signal.throwIfAborted();
    if (this.closed) throw new TransportFailure('was not asked, since Lookout is stopping');
    this.session ??= this.connect();
    const { session } = this;
    await until(signal, () => session.ready);
    return session;
  }

  /** A restarted HTTP server has forgotten the session. A ping finds that out, so that no call is lost to it. */
  private async remembers({ client }: Session, signal: AbortSignal): Promise<boolean> {
    if (!client.transport?.sessionId) return client.transport !== undefined;
    const ping = until(signal, (own) => client.ping({ signal: own, timeout: this.config.timeout }));
    return ping.then(
      () => true,
      (error: unknown) => signal.aborted || isRejection(error),
    );
  }

  private connect(): Session {
    // With no capabilities, a server's requests for sampling, roots or a person's input are refused.
    const client = new Client({ name: 'lookout', version: manifest.version }, { capabilities: {} });
    const { config } = this;
    const forget = (): void => {
      if (this.session === session) this.session = undefined;
    };
    const transport =
      'command' in config
        ? new ChildTransport({ ...config, env: { ...config.env, ...(config.profile === 'n8n' && n8nEnvironment) } })
        : httpTransport(config, (why) => {
            session.broken ??= why;
            void client.close();
          });
    const session: Session = {
      client,
      ready: client.connect(transport, { timeout: config.timeout }),
      async end() {
        forget();
        if (!(transport instanceof ChildTransport)) {
          await until(AbortSignal.timeout(goodbyeMs), () => transport.terminateSession()).catch(() => undefined);
        }
        await client.close();
      },
    };
    client.onclose = forget;
    session.ready.catch(() => session.end());
    return session;
  }

  private async send(session: Session, request: ClientRequest, signal: AbortSignal, path = ''): Promise<Result> {
    const start = performance.now();
    const { timeout, name } = this.config;
    let status = 0;
    try {
      const result = await until(signal, (own) =>
        session.client.request(request, ResultSchema, { signal: own, timeout }),
      );
      status = result.isError ? 500 : 200;
      return result;
    } catch (error) {
      if (isRejection(error)) status = 400;
      // A server that cannot even list its tools is started anew next time.
      else if (request.method === 'tools/list' && !signal.aborted) void session.end();
      throw session.broken ?? error;
    } finally {
      const ms = Math.round(performance.now() - start);
      this.onCall?.({
        source: 'mcp',
        method: 'POST',
        path: `/${name}/${request.method}${path && `/${path}`}`,
        status,
        ms,
      });
    }
  }
}
