// The page's cookie is an expiry and a nonce, signed with the token that was traded for it. Nothing is stored, so every
// replica honours it, and a rotated token ends it.
import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { parse, serialize } from 'cookie';
import type { Secret } from '../domain/services.ts';

const name = 'lookout_session';
const lifeSeconds = 12 * 3600;

function signature(claim: string, token: string): Buffer {
  return createHmac('sha256', token.trim()).update(`${name}:${claim}`).digest();
}

function setCookie(value: string, maxAge: number, secure: boolean): string {
  return serialize(name, value, { path: '/', httpOnly: true, sameSite: 'strict', secure, maxAge });
}

/** A `Set-Cookie` header. */
export function openSession(token: string, secure: boolean, now = Date.now()): string {
  const claim = `${Math.floor(now / 1000) + lifeSeconds}.${randomBytes(16).toString('hex')}`;
  return setCookie(`${claim}.${signature(claim, token).toString('hex')}`, lifeSeconds, secure);
}

/** A `Set-Cookie` header. */
export function closeSession(secure: boolean): string {
  return setCookie('', 0, secure);
}

/** Yields a test of whether the cookie was traded for a token, or undefined if the request has no such cookie. */
export function sessionIn(headers: IncomingHttpHeaders, now = Date.now()): ((token: Secret) => boolean) | undefined {
  const value = parse(headers.cookie ?? '')[name];
  if (!value) return undefined;
  const [, claim, expires, signed] = /^((\d{1,12})\.[\da-f]{32})\.([\da-f]{64})$/.exec(value) ?? [];
  if (!claim || !signed || Number(expires) * 1000 <= now) return () => false;
  return (token) => timingSafeEqual(signature(claim, token()), Buffer.from(signed, 'hex'));
}

/** The server itself speaks plain HTTP, so only the browser, a proxy or the configuration can tell. */
export function isBehindHttps({ origin = '', ...headers }: IncomingHttpHeaders, publicUrl = ''): boolean {
  if (/^https?:/.test(origin)) return origin.startsWith('https:');
  return /^https/i.test(String(headers['x-forwarded-proto'])) || /^https:/i.test(publicUrl);
}
