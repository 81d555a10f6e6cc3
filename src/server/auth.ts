import { createHmac, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { FastifyRequest } from 'fastify';
import type { Secret } from '../domain/services.ts';
import type { Caller } from '../incidents/runs/desk.ts';
import { signatureAgeSeconds } from './limits.ts';
import { Refusal } from './refusal.ts';
import { sessionIn } from './session.ts';

export interface Access {
  /** Either of these two opens the webhooks. */
  webhookToken?: Secret | undefined;
  webhookHmacSecret?: Secret | undefined;
  /** When set, a signature must cover the time in this header too. */
  webhookTimestampHeader?: string | undefined;
  apiToken?: Secret | undefined;
  publicUrl?: string | undefined;
  users: readonly { name: string; token: Secret; can: readonly string[] }[];
}

/** Throws a refusal unless the body is the one that was signed. */
export type BodyCheck = (body: Buffer) => void;

export const signatureHeader = 'X-Grafana-Alerting-Signature';

/** Always compares as many bytes as were sent, so the time tells neither the token's length nor what was right. */
function bears({ authorization = '' }: IncomingHttpHeaders, token: Secret): boolean {
  const sent = /^Bearer +(\S.*)$/i.exec(authorization)?.[1];
  if (sent === undefined) return false;
  const [given, expected] = [Buffer.from(sent.trim()), Buffer.from(token().trim())];
  const sameLength = given.length === expected.length;
  return timingSafeEqual(given, sameLength ? expected : given) && sameLength;
}

/** What the sender put before the body when it signed. */
function signedPrefix(headers: IncomingHttpHeaders, name: string | undefined): string {
  if (!name) return '';
  const seconds = String(headers[name.toLowerCase()]);
  if (!/^\d{1,12}$/.test(seconds)) throw new Refusal(401, `Send the time of signing in ${name}, in Unix seconds.`);
  if (Math.abs(Date.now() / 1000 - Number(seconds)) <= signatureAgeSeconds) return `${seconds}:`;
  throw new Refusal(401, `The time in ${name} is more than ${signatureAgeSeconds} s from this server's clock.`);
}

function unknownSender({ webhookToken, webhookHmacSecret }: Access): Refusal {
  const ways = [
    webhookToken && 'server.webhookToken as a bearer token',
    webhookHmacSecret && `the body's HMAC-SHA256 under server.webhookHmacSecret, in hex, in ${signatureHeader}`,
  ];
  return new Refusal(401, `Send ${ways.filter(Boolean).join(', or ')}.`);
}

/** Refuses what the headers alone can refuse, before the body is read. A signature leaves a check for afterwards. */
export function checkSender(headers: IncomingHttpHeaders, access: Access): BodyCheck | undefined {
  const { webhookToken, webhookHmacSecret: secret } = access;
  if (webhookToken && bears(headers, webhookToken)) return undefined;
  const signature = /^(?:sha256=)?([\da-f]{64})$/i.exec(String(headers[signatureHeader.toLowerCase()]))?.[1];
  if (!secret || !signature) throw unknownSender(access);
  const prefix = signedPrefix(headers, access.webhookTimestampHeader);
  return (body) => {
    const expected = createHmac('sha256', secret()).update(prefix).update(body).digest();
    if (timingSafeEqual(expected, Buffer.from(signature, 'hex'))) return;
    throw new Refusal(401, 'The signature does not match. Check the secret and the timestamp header on both sides.');
  };
}

export const rights = ['read', 'ask', 'curate', 'approve'] as const;
export type Right = (typeof rights)[number];

export type Credentials = Pick<FastifyRequest, 'headers' | 'method' | 'url'>;

/** An Authorization header, if there is one, is all that counts. */
function proofOf({ headers, method, url }: Credentials): { proves(token: Secret): boolean; hint: string } {
  const session = !headers.authorization && /^\/(api\/v1|ui\/api)\//.test(url) && sessionIn(headers);
  if (!session) {
    const hint = "Send server.apiToken, or a user's token, as a bearer token.";
    return { proves: (token) => bears(headers, token), hint };
  }
  // SameSite lets a sibling subdomain's form send the cookie, but no other origin can add a header.
  if (method !== 'GET' && headers['x-lookout'] !== '1') {
    throw new Refusal(403, "A request with the page's cookie needs the header X-Lookout: 1.");
  }
  return { proves: session, hint: 'The session has ended. Sign in again.' };
}

/** Throws a refusal unless the token has the right. `apiToken` never approves or curates, even if a user shares it. */
export function callerWith(right: Right, credentials: Credentials, { apiToken, users }: Access): Caller {
  if (!apiToken && users.length === 0) throw new Refusal(401, 'The API is closed. Set server.apiToken to open it.');
  const { proves, hint } = proofOf(credentials);
  const shared = apiToken !== undefined && proves(apiToken);
  const named = users.filter(({ token }) => proves(token));
  if (shared && (right === 'approve' || right === 'curate')) {
    throw new Refusal(403, `server.apiToken cannot ${right}. Use a named user.`);
  }
  if (shared) return { name: null, can: ['read', 'ask'] };
  if (named.length === 0) throw new Refusal(401, hint);
  const user = named.find(({ can }) => can.includes(right));
  if (!user) throw new Refusal(403, `This user does not have "${right}".`);
  return { name: user.name, can: user.can };
}

export function holds(right: Right, credentials: Credentials, access: Access): boolean {
  try {
    callerWith(right, credentials, access);
    return true;
  } catch {
    return false;
  }
}

/** An `onRequest` hook. */
export function readersOnly(access: Access): (request: FastifyRequest) => Promise<void> {
  return needs('read', access);
}

/** An `onRequest` hook, so it refuses before the body is read. */
export function needs(right: Right, access: Access): (request: FastifyRequest) => Promise<void> {
  return async (request) => void callerWith(right, request, access);
}
