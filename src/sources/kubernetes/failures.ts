import { messageOf } from '../../domain/errors.ts';
import { clip } from '../../domain/text.ts';

/**
 * - `connect`, `credentials`: no request can succeed for now.
 * - `silent`: the server took the request and did not answer in time.
 * - `reset`: the connection broke before any answer, so the request may be sent again.
 * - `answer`: this one answer was unusable.
 */
type Stage = 'connect' | 'credentials' | 'silent' | 'reset' | 'answer';

/** Why a request failed. The message is a clause, and the hint a sentence. Neither holds a secret. */
export class Failure extends Error {
  readonly stage: Stage;
  readonly hint: string;

  constructor(stage: Stage, why: string, hint = '') {
    super(why);
    this.stage = stage;
    this.hint = hint;
  }
}

/** Another program's words, cut short and without anything that looks like a credential. */
export function quotable(text: string): string {
  const masked = clip(text.slice(0, 4096), 4096)
    .replace(/\p{Cc}/gu, '')
    .replace(/(:\/\/)[^\s/]*@/g, '$1')
    .replace(/((?:token|secret|password|key)\w*["']?\s?[=:]\s?|\b(?:bearer|basic) )\S+/gi, '$1[hidden]')
    .replace(/[\w+=-]{32,}(?:\.[\w+=-]+)*/g, '[hidden]');
  return clip(masked, 240);
}

export const checkNetwork = 'Check the address, and your network, VPN or proxy.';

const explanations: [code: RegExp, why: string, hint: string][] = [
  [
    /^ECONNREFUSED/,
    'the connection was refused',
    'Check that the cluster is up and that the context is the right one.',
  ],
  [/^(ENOTFOUND|EAI_)/, 'the host name does not resolve', checkNetwork],
  [/^(E(HOST|NET)UNREACH|ETIMEDOUT)/, 'there is no route to it', checkNetwork],
  [/ALTNAME/, 'its TLS certificate is for another name', 'Correct "server", or set tls-server-name.'],
  [/^CERT_(HAS_EXPIRED|NOT_YET)/, 'its TLS certificate is out of date', 'Renew it, or check the clock.'],
  [/^ERR_SSL_.*ALERT/, 'it rejected the TLS handshake', "Check the kubeconfig's client certificate."],
  [/CERT|^UNABLE_TO_/, 'its TLS certificate is not trusted', "Check the kubeconfig's certificate-authority."],
  [/^(EPROTO|ERR_SSL_)/, 'the TLS handshake failed', 'Check the scheme and port of "server".'],
  [/^HPE_/, 'it does not speak HTTP', 'Check the scheme and port of "server".'],
  [/^ERR_INVALID_CHAR/, 'the credentials hold a character that HTTP cannot carry', 'Correct them.'],
];

/** Explains an error that came before any answer. */
export function connectionFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  const code = String((error as NodeJS.ErrnoException).code);
  if (code === 'ECONNRESET' || code === 'EPIPE') return new Failure('reset', 'the connection was reset', checkNetwork);
  const [, why, hint] = explanations.find(([pattern]) => pattern.test(code)) ?? [];
  return new Failure('connect', why ?? quotable(messageOf(error)), hint ?? checkNetwork);
}
