/** `input` is bad usage, config or input; `unreachable` means the cluster could not be reached at all. */
export type ErrorKind = 'input' | 'unreachable';

/** A failure that the user can act on. Its message is one line: what failed, why, and what to do next. No secrets. */
export class LookoutError extends Error {
  readonly kind: ErrorKind;

  constructor(kind: ErrorKind, details: { message: string; hint?: string; cause?: unknown }) {
    const line = [details.message, details.hint].filter(Boolean).join(' ');
    super(line.replace(/\s*[\r\n]+\s*/g, ' '), { cause: details.cause });
    this.name = 'LookoutError';
    this.kind = kind;
  }
}

/** Neither a kubeconfig nor a pod's identity names a cluster. */
export class NoClusterError extends LookoutError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
