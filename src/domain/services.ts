/** Yields the current value. Call it at each use: a secret kept in a file may have been rotated. It never throws. */
export type Secret = () => string;

/** How to reach any outside HTTP service. */
export interface ServiceConfig {
  /** `http:` or `https:`. It may hold a secret in its path or query, so only its origin is ever shown. */
  url: string;
  /** Sent as a bearer token. */
  token?: Secret;
  basicAuth?: { username: string; password: Secret };
  headers?: Record<string, Secret>;
  /** Absolute path of a PEM bundle to trust. */
  caFile?: string;
  /** In milliseconds. */
  timeout: number;
}
