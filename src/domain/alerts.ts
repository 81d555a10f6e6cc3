export interface Alert {
  /** Identifies the label set. It is the same in every episode. */
  fingerprint: string;
  status: 'firing' | 'resolved';
  labels: Record<string, string>;
  annotations: Record<string, string>;
  startsAt: string;
  /** Only once resolved. */
  endsAt?: string;
  /** Text for people. It is never fetched. */
  generatorURL?: string;
  /** From Grafana: what each query and expression of the rule gave, by its refId. */
  values?: Record<string, number | null>;
}

const encoder = new TextEncoder();
const beyondAscii = /[\u0080-\uffff]/;

/** The text's UTF-8 bytes, one in each character. */
function bytesOf(text: string): string {
  return beyondAscii.test(text) ? Array.from(encoder.encode(text), (byte) => String.fromCharCode(byte)).join('') : text;
}

/** Alertmanager's fingerprint: FNV-1a 64 over the labels in byte order, with 0xFF after each name and value. */
export function fingerprintOf(labels: Record<string, string>): string {
  const pairs = Object.entries(labels).map(([name, value]) => [bytesOf(name), bytesOf(value)] as const);
  // Two 32-bit halves, because BigInt allocates at every step. The FNV prime is 2^40 + 0x1b3.
  let high = 0xcbf29ce4;
  let low = 0x84222325;
  for (const pair of pairs.sort(([a], [b]) => (a < b ? -1 : 1))) {
    for (const text of pair) {
      for (let at = 0; at <= text.length; at++) {
        low = (low ^ (at < text.length ? text.charCodeAt(at) : 0xff)) >>> 0;
        const product = low * 0x1b3;
        high = (Math.imul(high, 0x1b3) + (low << 8) + Math.floor(product / 2 ** 32)) >>> 0;
        low = product >>> 0;
      }
    }
  }
  return high.toString(16).padStart(8, '0') + low.toString(16).padStart(8, '0');
}
