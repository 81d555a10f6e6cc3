import type { Check } from '../domain/checks.ts';
import { messageOf } from '../domain/errors.ts';
import type { HttpAnswer, HttpRequest, NoAnswer } from '../domain/http.ts';
import type { ServiceConfig } from '../domain/services.ts';
import { handshake } from '../sources/handshake.ts';
import { openHttpService } from '../sources/http.ts';

/** A harmless request that needs the same rights as Lookout's real ones. */
export interface Probe {
  request: HttpRequest;
  /** The end of a `url` that the request's path repeats. */
  suffix?: RegExp;
  /** How the right service's answer looks. Without it, any status below 400 will do. */
  body?: RegExp;
  /** The fix for a 404, or for another service's answer. */
  address: string;
  /** The fix for a 403. */
  rights?: string;
}

function get(path: string, query: Record<string, string> = {}): HttpRequest {
  return { method: 'GET', path, query: new URLSearchParams(query) };
}

const success = /"status"\s*:\s*"success"/;

export const probes = {
  prometheus: {
    request: get('/api/v1/query', { query: 'vector(1)' }),
    body: success,
    address: 'End url just before /api/v1, with any route prefix: Mimir has /prometheus.',
  },
  alertmanager: {
    request: get('/api/v2/status'),
    body: /"uptime"\s*:/,
    address: 'End url just before /api/v2, with any route prefix: Mimir has /alertmanager.',
  },
  loki: {
    request: get('/loki/api/v1/labels', { since: '1m' }),
    body: success,
    address: "End url just before /loki/api/v1, and use Loki's gateway or query frontend.",
  },
  grafana: {
    request: get('/api/search', { limit: '1' }),
    body: /^\s*\[/,
    address: "End url just before /api, with Grafana's sub path if it has one.",
    rights: "Give the token's service account the Viewer role, and the right to read alert rules.",
  },
  otlp: {
    request: { method: 'POST', path: '/v1/traces', json: { resourceSpans: [] } },
    suffix: /\/v1\/traces\/?$/,
    body: /^(?!\s*<)/,
    address: "Use the collector's OTLP/HTTP port, usually 4318, and enable its traces pipeline.",
  },
  health: { request: { method: 'GET' }, address: 'Correct the path in url.' },
} satisfies Record<string, Probe>;

const networkFixes: [code: RegExp, fix: string][] = [
  [
    /^(ENOTFOUND|EAI_)/,
    'Correct the host in url. NAME.NAMESPACE.svc resolves only in the cluster, with egress to DNS.',
  ],
  [/^ECONNREFUSED/, 'Check the port in url, and that the service is running and has ready endpoints.'],
  [/ALTNAME/, 'Use a host name in url that the certificate is for.'],
  [/^CERT_(HAS_EXPIRED|NOT_YET)/, "Renew the certificate, or correct this machine's clock."],
  [/^ERR_SSL_.*ALERT/, 'It rejects the TLS handshake. Use an address that needs no client certificate.'],
  [/CERT|SIGNATURE/, 'Set caFile to the PEM file of the authority that signed its certificate.'],
  [/^(EPROTO|ERR_SSL_)/, 'That port does not speak TLS. Use http://, or its TLS port.'],
  [/^(ECONNRESET|HPE_)/, 'Check the scheme and port in url: it may expect https://, or not speak HTTP.'],
  [/^ERR_INVALID_CHAR/, 'Remove line breaks from the token and headers.'],
  [
    /^(ETIMEDOUT|E(HOST|NET)UNREACH)/,
    "Allow the traffic in firewalls and NetworkPolicies (to the pod's port), or raise timeout.",
  ],
];

type Problem = [what: string, fix: string];

function silence({ reason, code = '' }: NoAnswer): Problem {
  return [reason, networkFixes.find(([pattern]) => pattern.test(code))?.[1] ?? 'Check url, and the network.'];
}

function problemWith({ status, body }: HttpAnswer, config: ServiceConfig, probe: Probe): Problem | undefined {
  const said = `answered ${status}`;
  if (status < 400 && !probe.body) return undefined;
  if (status < 300)
    return probe.body?.test(body) ? undefined : ['answered, but not as this service does', probe.address];
  if (status < 400)
    return [`${said}, a redirect, which is never followed`, 'Use the final address. If it is a login page, set token.'];
  if (status === 401 && /no org id/i.test(body)) return [said, 'Name the tenant: headers: {X-Scope-OrgID: TENANT}.'];
  if (status === 401) {
    const sent = config.token ?? config.basicAuth ?? config.headers;
    return [said, sent ? 'It rejects the credentials. Renew token, basicAuth or headers.' : 'Set token or basicAuth.'];
  }
  if (status === 403)
    return [said, probe.rights ?? 'Give these credentials the right to use it, here or in its proxy.'];
  if (status === 400 && /HTTPS/.test(body)) return [said, 'That port expects TLS. Use https:// in url.'];
  if (status === 429 || status >= 500)
    return [said, 'It is overloaded or unwell, or its proxy cannot reach it. See its logs.'];
  return [said, probe.address];
}

/** Only the origin is shown, and never a body: a path may be a secret, and a body may echo one. */
async function checked(
  name: string,
  url: string,
  ok: string,
  find: () => Promise<Problem | undefined>,
): Promise<Check> {
  const { origin } = new URL(url);
  try {
    const problem = await find();
    if (!problem) return { name, status: 'ok', detail: `${origin} ${ok}.` };
    return { name, status: 'failed', detail: `${origin} ${problem[0]}.`, fix: problem[1] };
  } catch (error) {
    return { name, status: 'failed', detail: messageOf(error) };
  }
}

export function checkService(name: string, config: ServiceConfig, probe: Probe): Promise<Check> {
  return checked(name, config.url, 'answers', async () => {
    const url = new URL(config.url);
    if (probe.suffix) url.pathname = url.pathname.replace(probe.suffix, '');
    const service = openHttpService({ ...config, url: url.href });
    const reply = await service.request(probe.request).finally(service.close);
    return reply.answered ? problemWith(reply, config, probe) : silence(reply);
  });
}

/** For a receiver that might take any request for a message. */
export function checkConnection(name: string, config: ServiceConfig): Promise<Check> {
  return checked(name, config.url, 'connects. Nothing was sent, so its path and credentials are untested', async () => {
    const failure = await handshake(config);
    return failure && silence(failure);
  });
}
