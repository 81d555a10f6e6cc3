import type { Logger, LogLevel, WebClient, WebClientOptions } from '@slack/web-api';
import type { HttpReply, HttpService } from '../../domain/http.ts';
import { type Failure, failureOf } from './failures.ts';

const nothing = (): void => {};

/** The SDK would log whole messages, and a socket's address, which is a secret. */
export const silent: Logger = {
  debug: nothing,
  info: nothing,
  warn: nothing,
  error: nothing,
  setLevel: nothing,
  setName: nothing,
  getLevel: () => 'error' as LogLevel,
};

/**
 * Makes the SDK try once, and send through `http`, which has the address, the current token, the authorities and the
 * time limit. `failure` explains what the SDK then throws, whose own messages may quote an answer.
 */
export function transport(http: HttpService, signal: AbortSignal): { options: WebClientOptions; failure(): Failure } {
  let reply: HttpReply | undefined;
  const options: WebClientOptions = {
    logger: silent,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    async adapter(config) {
      const path = `/${config.url?.split('/').at(-1)}`;
      const form = new URLSearchParams(String(config.data));
      // A request that dies on a kept connection is sent again, which could post twice.
      reply = await http.request({ method: 'POST', path, form, headers: { connection: 'close' }, signal });
      if (!reply.answered) throw new Error(reply.reason);
      return { status: reply.status, statusText: '', data: reply.body, headers: {}, config, request: { path } };
    },
  };
  return { options, failure: () => failureOf(reply) };
}

export type Result<T> = { value: T } | Failure;

/** One request to the Web API. It never throws. */
export async function call<T>(
  http: HttpService,
  signal: AbortSignal,
  send: (client: WebClient) => Promise<T>,
): Promise<Result<T>> {
  const { options, failure } = transport(http, signal);
  try {
    const { WebClient } = await import('@slack/web-api');
    return { value: await send(new WebClient(undefined, options)) };
  } catch {
    return failure();
  }
}
