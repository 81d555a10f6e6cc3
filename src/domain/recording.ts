import type { Kind } from './kinds.ts';
import type { LogLine } from './logs.ts';
import type { KubeObject } from './objects.ts';
import type { GetQuery, KindsQuery, ListQuery, LogsQuery } from './queries.ts';
import type { Read } from './reads.ts';
import type { Request } from './request.ts';
import type { SignalQuery } from './signals.ts';

/** Logs are kept as lines, not as digests, so that a later release can reduce them in its own way. */
export type RecordedRead =
  | { query: GetQuery; read: Read<KubeObject> }
  | { query: ListQuery; read: Read<KubeObject[]> }
  | { query: LogsQuery; read: Read<{ lines: LogLine[]; cut?: string }> }
  | { query: KindsQuery; read: Read<Kind[]> }
  | { query: SignalQuery; read: Read<unknown> };

/** Everything that one investigation read, after redaction. This is a stored format: see docs/formats.md. */
export interface Recording {
  format: 'lookout-recording';
  version: 1;
  /** The investigation's "now". */
  at: string;
  cluster: string;
  request: Request;
  /** What the files that were investigated held and was not read. Each is a gap. */
  skipped?: readonly string[] | undefined;
  reads: RecordedRead[];
}
