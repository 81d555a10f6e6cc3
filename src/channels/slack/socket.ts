import type { Agent } from 'node:http';
import type { RawData } from 'ws';
import type { HttpService } from '../../domain/http.ts';
import { silent, transport } from './api.ts';
import type { Clock } from './clock.ts';
import { type Failure, reasonOf } from './failures.ts';

export interface SlackApp {
  /** Sends the app-level token. */
  http: HttpService;
  /** Equal for channels that can share a socket. */
  key: string;
  /** For the socket, when it needs other authorities than the system's. */
  agent?: Agent | undefined;
  timeout: number;
}

interface Ear {
  /** Resolves to whether Slack may be told that the payload has arrived. */
  take(payload: unknown): Promise<boolean>;
  deaf(reason: string | undefined): void;
}

const unopened: Failure = {
  outcome: 'retry',
  problem: 'The socket to Slack did not open.',
  fix: 'Allow WebSocket connections to *.slack.com, port 443.',
};

/** One connection, until it ends. Yields why, if it never got as far as Slack's greeting. */
async function connect(app: SlackApp, ear: Ear, signal: AbortSignal): Promise<Failure | undefined> {
  const { SocketModeClient } = await import('@slack/socket-mode');
  class Client extends SocketModeClient {
    // The SDK rejects, with nobody to catch it, on a frame that lacks a field, such as `app_rate_limited`.
    protected override onWebSocketMessage(data: RawData, isBinary: boolean): Promise<void> {
      return super.onWebSocketMessage(data, isBinary).catch(() => {});
    }
  }
  const { options, failure } = transport(app.http, signal);
  const client = new Client({
    appToken: 'added by the transport',
    logger: silent,
    autoReconnectEnabled: false,
    clientPingTimeout: 30_000,
    clientOptions: { ...options, ...(app.agent && { agent: app.agent }) },
  });
  let stage: 'asking' | 'opening' | 'open' = 'asking';
  let limit: NodeJS.Timeout | undefined;
  const taking = new Set<Promise<void>>();
  const hangUp = (): void => {
    void client.disconnect();
    // The second call drops an open connection without waiting for Slack's goodbye.
    if (stage === 'open') void client.disconnect();
  };
  client.on('connecting', () => {
    stage = 'opening';
    limit = setTimeout(hangUp, signal.aborted ? 0 : app.timeout);
  });
  client.on('slack_event', ({ body, ack }: { body: unknown; ack(): Promise<void> }) => {
    // Slack sends again what was not acknowledged.
    const taken = ear
      .take(body)
      .then((stored) => (stored ? ack() : undefined))
      .catch(() => {})
      .finally(() => taking.delete(taken));
    taking.add(taken);
  });
  const ended = new Promise((resolve) => client.once('disconnected', resolve));
  signal.addEventListener('abort', hangUp);
  try {
    await client.start();
    clearTimeout(limit);
    stage = 'open';
    if (signal.aborted) hangUp();
    else ear.deaf(undefined);
    await ended;
    if (signal.aborted) await Promise.all(taking);
    return undefined;
  } catch {
    return stage === 'asking' ? failure() : unopened;
  } finally {
    clearTimeout(limit);
    signal.removeEventListener('abort', hangUp);
  }
}

/** Keeps a Socket Mode connection until the signal aborts. Slack ends each after some hours, which is no failure. */
export async function keepSocket(app: SlackApp, ear: Ear, clock: Clock, signal: AbortSignal): Promise<void> {
  let brief = 0;
  while (!signal.aborted) {
    const start = clock.now();
    const failure = await connect(app, ear, signal).catch(() => unopened);
    if (signal.aborted) return;
    if (failure) ear.deaf(`${failure.code ? 'appToken: ' : ''}${reasonOf(failure)}`);
    brief = failure || clock.now() - start < 10_000 ? brief + 1 : 0;
    if (brief) await clock.sleep(Math.max(failure?.afterMs ?? 0, Math.min(60_000, 500 * 2 ** brief)), signal);
  }
}
