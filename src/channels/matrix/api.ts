import { z } from 'zod';
import type { Posted } from '../../domain/chat.ts';
import { messageOf } from '../../domain/errors.ts';
import type { HttpAnswer, HttpRequest, HttpService } from '../../domain/http.ts';
import { jsonOf } from '../../domain/json.ts';

interface Details {
  fix?: string | undefined;
  status?: number | undefined;
  errcode?: string | undefined;
  afterMs?: number | undefined;
}

/** Why a request came to nothing. It never quotes the homeserver's own words, which may echo the request. */
export class MatrixError extends Error {
  readonly details: Details;

  constructor(message: string, details: Details = {}) {
    super(message);
    this.details = details;
  }
}

export function refusedWith(error: unknown, ...statuses: number[]): boolean {
  return error instanceof MatrixError && statuses.includes(error.details.status ?? 0);
}

export function retryFor(error: unknown): Extract<Posted, { outcome: 'retry' }> {
  const { fix, afterMs }: Details = error instanceof MatrixError ? error.details : {};
  const reason = fix ? `${messageOf(error)} ${fix}` : messageOf(error);
  return { outcome: 'retry', reason, afterMs };
}

/** A field that reads as missing when it is malformed: any member of a room can send any JSON. */
export function lenient<T>(shape: z.ZodType<T>): z.ZodType<T | undefined> {
  return shape.optional().catch(undefined);
}

const errorBody = z
  .object({ errcode: lenient(z.string().regex(/^M_[A-Z_]{1,40}$/)), retry_after_ms: lenient(z.number().min(0)) })
  .catch({ errcode: undefined, retry_after_ms: undefined });

const wrongAddress = "Set url to the homeserver's client address, without /_matrix.";

function refusal({ status, body, retryAfterMs }: HttpAnswer): MatrixError {
  const { errcode, retry_after_ms } = errorBody.parse(jsonOf(body));
  const details = { status, errcode, afterMs: retryAfterMs ?? retry_after_ms };
  if (status === 401) {
    const fix = "Set token to a current access token of Lookout's account.";
    return new MatrixError('The homeserver does not accept the token.', { ...details, fix });
  }
  const misplaced = status < 400 || ([404, 405].includes(status) && errcode !== 'M_NOT_FOUND');
  const said = `The homeserver answered ${status}${errcode ? ` (${errcode})` : ''}.`;
  return new MatrixError(said, { ...details, fix: misplaced ? wrongAddress : undefined });
}

interface Call {
  method?: HttpRequest['method'];
  query?: Record<string, string | undefined>;
  json?: unknown;
}

/** One request to the client-server API, by the segments of its path. Throws a `MatrixError`. */
export type Api = <T>(path: string[], shape: z.ZodType<T>, call?: Call) => Promise<T>;

export function matrixApi(http: HttpService, signal: AbortSignal): Api {
  return async (segments, shape, { method = 'GET', query = {}, json } = {}) => {
    const given = Object.entries(query).filter((entry): entry is [string, string] => entry[1] !== undefined);
    const path = `/_matrix/client/v3/${segments.map(encodeURIComponent).join('/')}`;
    const reply = await http.request({ method, path, query: new URLSearchParams(given), json, signal });
    if (!reply.answered) throw new MatrixError(`The homeserver ${reply.reason}.`);
    if (reply.status >= 300) throw refusal(reply);
    if (reply.cut) throw new MatrixError("The homeserver's answer is too large to read.");
    const parsed = shape.safeParse(jsonOf(reply.body));
    if (!parsed.success) throw new MatrixError('The answer is not that of a Matrix homeserver.', { fix: wrongAddress });
    return parsed.data;
  };
}
