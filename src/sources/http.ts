import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { LookoutError } from '../domain/errors.ts';
import type { HttpAnswer, HttpReply, HttpRequest, HttpService, NoAnswer } from '../domain/http.ts';
import type { ServiceConfig } from '../domain/services.ts';

// Node's own messages quote the address or a header, so failures are told by their code alone.
const failures: Record<string, string> = {
  ECONNREFUSED: 'refused the connection',
  ECONNRESET: 'closed the connection',
  ENOTFOUND: 'has a name that does not resolve',
  EAI_AGAIN: 'has a name that does not resolve',
  ERR_INVALID_CHAR: 'has a token or header with a character that HTTP does not allow',
};

function failure(code: string): string {
  if (/CERT|SIGNATURE/.test(code)) return `has a certificate that is not trusted (${code}); check caFile`;
  return failures[code] ?? `could not be reached (${code})`;
}

export function noAnswer(error: unknown): NoAnswer {
  const code = (error as NodeJS.ErrnoException).code ?? 'unknown error';
  return { answered: false, reason: failure(code), code };
}

export function readAuthorities(path: string): string {
  try {
    const pem = readFileSync(path, 'utf8');
    if (!pem.includes('CERTIFICATE-----')) throw new Error('no certificate');
    return pem;
  } catch (cause) {
    const hint = 'Give caFile a readable PEM file.';
    throw new LookoutError('input', { message: `Cannot read a certificate from ${path}.`, hint, cause });
  }
}

function authorization({ token, basicAuth }: ServiceConfig): Record<string, string> {
  if (token) return { authorization: `Bearer ${token()}` };
  if (!basicAuth) return {};
  return { authorization: `Basic ${Buffer.from(`${basicAuth.username}:${basicAuth.password()}`).toString('base64')}` };
}

/** The service's headers and credentials, as they are now. */
export function configuredHeaders(config: ServiceConfig): Record<string, string> {
  return {
    ...Object.fromEntries(Object.entries(config.headers ?? {}).map(([name, value]) => [name, value()])),
    ...authorization(config),
  };
}

/** Names are not case-sensitive, and the last of a name wins. */
function headersFor(config: ServiceConfig, request: HttpRequest): Record<string, string> {
  return {
    'user-agent': 'lookout',
    ...(request.json === undefined ? {} : { 'content-type': 'application/json' }),
    ...(request.form && { 'content-type': 'application/x-www-form-urlencoded' }),
    ...request.headers,
    ...configuredHeaders(config),
  };
}

function urlFor(config: ServiceConfig, { path, query }: HttpRequest): URL {
  const url = new URL(config.url);
  if (path) url.pathname = url.pathname.replace(/\/$/, '') + path;
  for (const [name, value] of query ?? []) url.searchParams.append(name, value);
  return url;
}

/** Retry-After is a number of seconds or a date. */
function retryAfterMs(header = ''): number | undefined {
  const ms = /^\d+(\.\d+)?$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

async function readAnswer(response: http.IncomingMessage, largestBody: number): Promise<HttpAnswer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > largestBody) break;
    chunks.push(chunk);
  }
  return {
    answered: true,
    status: response.statusCode ?? 0,
    retryAfterMs: retryAfterMs(response.headers['retry-after']),
    body: Buffer.concat(chunks).toString(),
    cut: size > largestBody,
  };
}

/** Connections are kept alive. Secrets are read anew for each request. */
export function openHttpService(config: ServiceConfig, largestBody = 8 * 2 ** 20): HttpService {
  const transport = new URL(config.url).protocol === 'https:' ? https : http;
  const agent = new transport.Agent({ keepAlive: true, ...(config.caFile && { ca: readAuthorities(config.caFile) }) });

  function send(request: HttpRequest, signal: AbortSignal): Promise<http.IncomingMessage> {
    return new Promise((resolve, reject) => {
      const options = { method: request.method, headers: headersFor(config, request), agent, signal };
      let answered = false;
      const outgoing = transport.request(urlFor(config, request), options, (response) => {
        answered = true;
        resolve(response);
      });
      outgoing.on('error', (error: NodeJS.ErrnoException) => {
        // The service may close an idle connection just as it is taken up again.
        const stale = outgoing.reusedSocket && error.code === 'ECONNRESET' && !answered;
        if (stale) resolve(send(request, signal));
        else reject(error);
      });
      outgoing.end(request.json === undefined ? request.form?.toString() : JSON.stringify(request.json));
    });
  }

  async function request(wanted: HttpRequest): Promise<HttpReply> {
    const controller = new AbortController();
    const cancel = (): void => controller.abort('was not waited for');
    const timer = setTimeout(() => controller.abort(`did not answer within ${config.timeout} ms`), config.timeout);
    wanted.signal?.addEventListener('abort', cancel);
    if (wanted.signal?.aborted) cancel();
    try {
      const response = await send(wanted, controller.signal);
      const kept = wanted.keep?.flatMap((name) =>
        response.headers[name] ? [[name, `${response.headers[name]}`]] : [],
      );
      return { ...(await readAnswer(response, largestBody)), ...(kept && { headers: Object.fromEntries(kept) }) };
    } catch (error) {
      if (!controller.signal.aborted) return noAnswer(error);
      const code = wanted.signal?.aborted ? 'ABORT_ERR' : 'ETIMEDOUT';
      return { answered: false, reason: String(controller.signal.reason), code };
    } finally {
      clearTimeout(timer);
      wanted.signal?.removeEventListener('abort', cancel);
    }
  }

  return { request, close: () => agent.destroy() };
}
