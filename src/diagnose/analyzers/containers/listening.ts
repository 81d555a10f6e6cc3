import type { LogDigest, LogEntry } from '../../../domain/logs.ts';

/** A server's own word that it accepts connections. */
export interface Listening {
  entry: LogEntry;
  port?: number;
  /** It is bound to the loopback address, which neither the kubelet nor a Service can reach. */
  loopback: boolean;
}

const announces =
  /\b(listen(ing|s)?|serving|running (on|at)|started (on|at|server)|server (started|is running|ready)|ready to (accept|serve|handle)|accepting connections|bound to|ready on)\b/i;
const address =
  /(?:(127\.0\.0\.1|localhost|\[::1\])|0\.0\.0\.0|\[::\]|\*|[\s"'=(]):(\d{2,5})\b|\bports?(?:\(s\))?["']?[\s:=]+["']?(\d{2,5})\b|\b(?:on|at) (\d{2,5})\b(?![-:./])/i;

function portIn({ text }: LogEntry): number | undefined {
  return Number(address.exec(text)?.slice(2).find(Boolean)) || undefined;
}

/** Lines that differ only in their port share a template, so its last entry counts too. */
export function listeningIn(digest: LogDigest | undefined): Listening[] {
  return (digest?.templates ?? [])
    .filter(({ first, trace, level }) => !trace && level !== 'error' && level !== 'fatal' && announces.test(first.text))
    .filter(({ first }) => !/\b(not|before|until|will|cannot|failed|waiting)\b/i.test(first.text))
    .flatMap(({ first, last }) => (portIn(first) === portIn(last) ? [first] : [first, last]))
    .map((entry) => {
      const [, loopback] = address.exec(entry.text) ?? [];
      const bound = loopback?.startsWith('localhost') ? undefined : loopback;
      return {
        entry,
        port: portIn(entry),
        loopback: Boolean(bound ?? /\b127\.0\.0\.1\b/.exec(entry.text)),
      };
    });
}
