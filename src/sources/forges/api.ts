import type { RepositoryConfig } from '../../domain/git.ts';
import type { HttpAnswer, HttpRequest, HttpService } from '../../domain/http.ts';
import { jsonOf } from '../../domain/json.ts';
import { clip } from '../../domain/text.ts';
import { configuredHeaders } from '../http.ts';
import { ForgeFailure } from './failure.ts';

const keep = ['link', 'x-next-page', 'x-ratelimit-remaining', 'x-ratelimit-reset', 'ratelimit-reset'];
const MINUTE = 60_000;

export interface Answer {
  status: number;
  json: unknown;
  /** Whether a list has another page. */
  more: boolean;
}

/** One request below the API's address. Anything but a success is thrown as a ForgeFailure. */
export type Api = (method: HttpRequest['method'], target: string, json?: unknown) => Promise<Answer>;

/** The API's address and the project's path. `forge.url` may leave out the API's own part. */
export function addressOf({ url, forge }: RepositoryConfig): { url: string; project: string } {
  const { origin, pathname } = /^https?:/.test(url) ? new URL(url) : { origin: '', pathname: '' };
  const path = pathname.replace(/(\.git)?\/*$/, '');
  const api = { github: '/api/v3', gitlab: '/api/v4' }[forge?.type as string] ?? '/api/v1';
  const given = forge?.url?.replace(/\/+$/, '');
  const givenRoot = given?.endsWith(api) ? given.slice(0, -api.length) : given;
  // Only GitLab has groups within groups, so only there is a sub path not told by its depth.
  const below = givenRoot && `${origin}${path}`.startsWith(`${givenRoot}/`) ? givenRoot.length - origin.length : 0;
  const derived = forge?.type === 'gitlab' ? path.slice(below + 1) : path.split('/').slice(-2).join('/');
  const project = forge?.project ?? derived;
  const root = givenRoot ?? origin + (path.endsWith(`/${project}`) ? path.slice(0, -project.length - 1) : '');
  const cloud = /^https:\/\/(?:api\.|www\.)?(github\.com|[\w-]+\.ghe\.com)$/.exec(root);
  return { url: forge?.type === 'github' && cloud ? `https://api.${cloud[1]}` : root + api, project };
}

function secretsOf(config: RepositoryConfig): string[] {
  const values = Object.values(configuredHeaders(config)).flatMap((value) => [value, value.replace(/^\w+ /, '')]);
  return [...values, config.basicAuth?.password() ?? ''].filter((value) => value.length > 3);
}

function complaint({ body }: HttpAnswer, secrets: string[]): string {
  const { message, error, errors } = (jsonOf(body) ?? {}) as Record<string, unknown>;
  const parts = [message ?? error, errors].flat().map((part) => (part as { message?: unknown })?.message ?? part);
  const words = parts.filter(Boolean).map((part) => (typeof part === 'string' ? part : JSON.stringify(part)));
  const said = secrets.reduce((text, secret) => text.replaceAll(secret, '***'), words.join(': '));
  return said && ` (${clip(said).replace(/\.$/, '')})`;
}

function delayOf({ retryAfterMs, headers = {} }: HttpAnswer): number {
  const reset = headers['x-ratelimit-remaining'] === '0' ? headers['x-ratelimit-reset'] : headers['ratelimit-reset'];
  const untilReset = Number(reset) * 1000 - Date.now();
  return retryAfterMs ?? (untilReset > 0 ? untilReset : MINUTE);
}

function refusal(answer: HttpAnswer, secrets: string[]): ForgeFailure {
  const { status, retryAfterMs, headers, body } = answer;
  const said = `its forge answered ${status}${complaint(answer, secrets)}`;
  const spent = retryAfterMs !== undefined || headers?.['x-ratelimit-remaining'] === '0' || /rate limit/i.test(body);
  if (status === 429 || (status === 403 && spent)) {
    return new ForgeFailure("its forge's rate limit is reached", { passing: true, afterMs: delayOf(answer) });
  }
  if (status >= 500 || status === 408) return new ForgeFailure(said, { passing: true, afterMs: retryAfterMs });
  const steps: Record<number, string> = {
    401: 'Renew its token',
    403: 'Give its token the rights in docs/forges.md',
    404: 'Check forge.url, forge.project and what its token may see',
  };
  const otherwise =
    status < 400 ? 'A redirect is never followed, so use the final address' : "Check the project's rules";
  return new ForgeFailure(`${said}. ${steps[status] ?? otherwise}`, { status });
}

export function apiOf(service: HttpService, config: RepositoryConfig, signal: AbortSignal): Api {
  return async (method, target, json) => {
    const [path = '', query] = target.split('?');
    const secrets = secretsOf(config);
    // A connection that is used again may be found closed, and the request then sent twice.
    const headers = { accept: 'application/json', connection: 'close' };
    const reply = await service.request({
      method,
      path,
      query: new URLSearchParams(query),
      json,
      headers,
      keep,
      signal,
    });
    if (!reply.answered) {
      const lasting = /CERT|SIGNATURE|INVALID_CHAR/.test(reply.code ?? '');
      throw new ForgeFailure(`its forge ${reply.reason}`, { passing: !lasting });
    }
    if (reply.status >= 300) throw refusal(reply, secrets);
    if (reply.cut) throw new ForgeFailure("its forge's answer is too large to read");
    const more = Boolean(reply.headers?.['x-next-page']) || /rel="next"/.test(reply.headers?.link ?? '');
    return { status: reply.status, json: jsonOf(reply.body), more };
  };
}
