export interface HttpRequest {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Appended to the path of the service's URL. It cannot name another host. */
  path?: string;
  query?: URLSearchParams;
  headers?: Record<string, string>;
  /** Sent as JSON. */
  json?: unknown;
  /** Sent as a form, instead of `json`. */
  form?: URLSearchParams;
  signal?: AbortSignal;
  /** The answer's headers to keep, in lower case. */
  keep?: readonly string[];
}

export interface HttpAnswer {
  answered: true;
  status: number;
  /** What Retry-After asks for, if the answer has one. */
  retryAfterMs: number | undefined;
  body: string;
  /** The body passed the size limit, and only its start was read. */
  cut: boolean;
  /** Those of the request's `keep` that it has. */
  headers?: Record<string, string>;
}

export interface NoAnswer {
  answered: false;
  /** Completes "The service ...", and holds no address and no secret. */
  reason: string;
  /** Node's error code, such as `ECONNREFUSED`. */
  code?: string;
}

export type HttpReply = HttpAnswer | NoAnswer;

/** One configured outside service. A request is sent with its credentials, never throws and follows no redirect. */
export interface HttpService {
  request(request: HttpRequest): Promise<HttpReply>;
  close(): void;
}
