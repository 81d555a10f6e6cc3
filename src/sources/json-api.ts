import type { z } from 'zod';
import type { HttpAnswer, HttpReply, HttpService } from '../domain/http.ts';
import { jsonOf } from '../domain/json.ts';
import type { ReadContext } from '../domain/ports.ts';
import { present, type Read, type Unknown, unknown } from '../domain/reads.ts';
import { clip } from '../domain/text.ts';
import { Turns } from '../domain/turns.ts';

const REQUESTS_AT_ONCE = 8;

interface Contact {
  answers: number;
  silence?: HttpReply;
}

/** GETs from one service, a few at a time. One that has gone silent is not asked again in the same investigation. */
export class JsonApi {
  readonly #name: string;
  readonly #service: HttpService;
  readonly #turns = new Turns(REQUESTS_AT_ONCE);
  readonly #contacts = new WeakMap<ReadContext, Contact>();

  /** `name` starts the sentences in gaps: "Prometheus". */
  constructor(name: string, service: HttpService) {
    this.#name = name;
    this.#service = service;
  }

  /** Present for an answer of any status, as long as it was read whole. */
  async get(path: string, parameters: Record<string, string>, context: ReadContext): Promise<Read<HttpAnswer>> {
    await this.#turns.take(context.signal);
    const reply = await this.#send(path, new URLSearchParams(parameters), context).finally(() => this.#turns.release());
    if (!reply.answered) return unknown('failed', `${this.#name} ${reply.reason}.`);
    if (reply.cut) return unknown('unavailable', `${this.#name}'s answer from ${path} is too large to read.`);
    return present(reply);
  }

  /** The body of a 200 that fits the schema. Anything else is a failure. */
  parse<T>(answer: HttpAnswer, schema: z.ZodType<T>): Read<T> {
    if (answer.status !== 200) return this.#refusal(answer);
    const parsed = schema.safeParse(jsonOf(answer.body));
    if (parsed.success) return present(parsed.data);
    return unknown('failed', `What answers at ${this.#name}'s url is not its API. Check the url and its path.`);
  }

  #refusal(answer: HttpAnswer): Unknown {
    const said = `${this.#name} answered ${answer.status}`;
    if (answer.status === 403) return unknown('forbidden', `${said}: its credentials may not read this.`);
    if (answer.status === 401) return unknown('failed', `${said}. Check its token, basicAuth or tenant header.`);
    if (answer.status === 404) return unknown('failed', `${said}. Check the path in its url.`);
    if (answer.status >= 300 && answer.status < 400) {
      return unknown('failed', `${said}, a redirect, which is never followed. Check its url and credentials.`);
    }
    return unknown('failed', `${said}: ${complaintOf(answer)}`);
  }

  async #send(path: string, query: URLSearchParams, context: ReadContext): Promise<HttpReply> {
    const contact = this.#contacts.get(context) ?? { answers: 0 };
    this.#contacts.set(context, contact);
    if (contact.silence) return contact.silence;
    const [start, answersBefore] = [performance.now(), contact.answers];
    const reply = await this.#service.request({ method: 'GET', path, query, signal: context.signal });
    context.onCall({
      source: this.#name.toLowerCase(),
      method: 'GET',
      path: query.size ? `${path}?${query}` : path,
      status: reply.answered ? reply.status : 0,
      ms: Math.round(performance.now() - start),
    });
    if (reply.answered) contact.answers += 1;
    // If others were answered meanwhile, only this query was slow.
    else if (contact.answers === answersBefore) contact.silence = reply;
    return reply;
  }
}

/** What an error answer says, in JSON or as plain text. */
export function complaintOf({ body }: HttpAnswer): string {
  const { error, message } = (jsonOf(body) ?? {}) as { error?: unknown; message?: unknown };
  const text = String(error ?? message ?? (body.trimStart().startsWith('<') ? '' : body));
  return clip(text, 300) || 'no reason given';
}
