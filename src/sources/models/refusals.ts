import type { HttpAnswer, NoAnswer } from '../../domain/http.ts';
import { parseObject } from '../../domain/json.ts';
import type { ModelReply } from '../../domain/model.ts';
import { clip, sentence } from '../../domain/text.ts';

/** An error answer, in any provider's shape. */
export interface Complaint {
  status: number;
  /** For a person. */
  message: string;
  /** The start of the body, where the codes are too. */
  text: string;
  retryAfterMs: number | undefined;
}

/** Undefined for a success. Proxies send some errors with a 200, and the real status inside. */
export function complaintIn({ status, body, retryAfterMs }: HttpAnswer): Complaint | undefined {
  const json = parseObject(body);
  const error = json?.error ?? (json?.object === 'error' ? json : undefined);
  if (status < 300 && !error) return undefined;
  const { message, code } = (error ?? json ?? {}) as { message?: unknown; code?: unknown };
  const plain = json || body.trimStart().startsWith('<') ? '' : body;
  const inner = Number(code) >= 400 && Number(code) < 600 ? Number(code) : 502;
  const text = body.slice(0, 4000);
  const googleDelay = text.match(/"retryDelay":\s*"([\d.]+)s"/)?.[1];
  return {
    status: status < 300 ? inner : status,
    message: [message, error, json?.detail].find((said) => typeof said === 'string') ?? plain,
    text,
    retryAfterMs: retryAfterMs ?? (googleDelay ? Number(googleDelay) * 1000 : undefined),
  };
}

const overflow =
  /exceed_context_size|context_length_exceeded|ContextWindowExceeded|request_too_large|maximum (context|model|prompt) length|(prompt|input) is too long|exceeds? [\w' ]{0,30}context (size|length|window|limit)|context (size|length|window) (has been |was )?exceeded|longer than the [\w' ]{0,20}context length|input token count.{0,30}exceeds|context length of only/i;

const statedWindow = [
  /"n_ctx":\s*(\d+)/,
  /(?:context (?:size|length)|(?:model|prompt) length|configured limit|tokens allowed) (?:is |of |only )*\(?(\d+)/i,
  /> (\d+)(?: maximum|, decrease)/,
];

/** A provider may repeat the key that it was given, or name the address behind it. */
function quoted(message: string, secrets: string[]): string {
  const hidden = secrets.reduce((text, secret) => text.replaceAll(secret, '[redacted]'), message);
  const shown = clip(hidden.slice(0, 2000).replace(/\bhttps?:\/\/\S+/g, '[address]'), 300);
  return shown ? `: ${sentence(shown)}` : '.';
}

/** What no change to the request's options would mend. */
export function knownRefusal({ status, text, retryAfterMs }: Complaint): ModelReply | undefined {
  const said = `The model's server answered ${status}`;
  if (status < 400)
    return { outcome: 'failed', reason: `${said}, a redirect, which is never followed. Check model.url.` };
  if (status === 401 || status === 403) {
    return { outcome: 'failed', reason: `${said}. Check model.token, and that it may use this model.` };
  }
  if (/insufficient_quota|credit balance is too low|budget_exceeded/.test(text)) {
    return { outcome: 'failed', reason: `${said}: the account has no quota or credit left.` };
  }
  if (status === 429) return { outcome: 'retry', reason: `${said}: too many requests.`, afterMs: retryAfterMs };
  if (status === 413 || overflow.test(text)) {
    const stated = statedWindow.map((pattern) => Number(text.match(pattern)?.[1])).find((tokens) => tokens > 0);
    const reason = `The prompt did not fit the model's window${stated ? ` of ${stated} tokens` : ''}.`;
    return { outcome: 'overflow', reason, contextTokens: stated };
  }
  if (/"content_filter"|ContentPolicyViolation|content_policy_violation/.test(text)) {
    return { outcome: 'failed', reason: "The provider's content filter refused the prompt." };
  }
  return undefined;
}

export function otherRefusal({ status, message, retryAfterMs }: Complaint, secrets: string[]): ModelReply {
  const reason = `The model's server answered ${status}${quoted(message, secrets)}`;
  if (status === 404) return { outcome: 'failed', reason: `${reason} Check model.name, and the path in model.url.` };
  const passing = status === 408 || status === 409 || (status >= 500 && status !== 501);
  return passing ? { outcome: 'retry', reason, afterMs: retryAfterMs } : { outcome: 'failed', reason };
}

export function silence({ reason, code = '' }: NoAnswer): ModelReply {
  const passing = /^(ECONN|ETIMEDOUT|EPIPE|EAI_AGAIN|E(HOST|NET)UNREACH)/.test(code);
  return { outcome: passing ? 'retry' : 'failed', reason: `The model's server ${reason}.` };
}
