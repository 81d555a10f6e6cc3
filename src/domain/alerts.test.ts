import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fingerprintOf } from './alerts.ts';

function plainFnv(labels) {
  const pairs = Object.entries(labels).map((pair) => pair.map((text) => Buffer.from(text)));
  let hash = 0xcbf29ce484222325n;
  for (const part of pairs.sort(([a], [b]) => Buffer.compare(a, b)).flat())
    for (const byte of [...part, 0xff]) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return hash.toString(16).padStart(16, '0');
}

test("gives Alertmanager's fingerprint, whatever the order of the labels", () => {
  expect(fingerprintOf({ alertname: 'Watchdog', severity: 'none' })).toBe('448881ef475b9b26');
  expect(fingerprintOf({ severity: 'none', alertname: 'Watchdog' })).toBe('448881ef475b9b26');
});

test('equals FNV-1a over UTF-8 bytes for any labels', () => {
  const text = fc.oneof(fc.string(), fc.string({ unit: 'binary' }));
  fc.assert(
    fc.property(fc.dictionary(text, text), (labels) => {
      expect(fingerprintOf(labels)).toBe(plainFnv(labels));
    }),
  );
});
