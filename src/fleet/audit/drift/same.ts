import { isFields } from '../../../domain/json.ts';
import { parseQuantity } from '../../../domain/quantity.ts';

const QUANTITY_PATH =
  /(^|\.)((limits|requests|hard|capacity|overhead|podFixed|min|max|default|defaultRequest|maxLimitRequestRatio|minAllowed|maxAllowed)\.|(sizeLimit|divisor|averageValue|target\.value)$)/;
const QUANTITY = /^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+|[numkMGTPE]|[KMGTPE]i)?$/;
const DURATION = /^(\d+(\.\d+)?(ms|h|m|s))+$/;
const UNIT_MS: Record<string, number> = { h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
/** People's own text, which the server keeps as it is. */
const VERBATIM = /^data\.|(^|\.)(labels|annotations)\.|\.(env|args|command)\b/;

/** For these the server stores a zero, so one that is gone was taken away. */
const KEPT_ZEROS = new Set([
  ...['automountServiceAccountToken', 'allowPrivilegeEscalation', 'enableServiceLinks', 'runAsUser', 'runAsGroup'],
  ...['maxUnavailable', 'minAvailable'],
]);

/** For these the server takes a zero as "not set", and fills in a value. */
const FILLED_IN = new Set(
  `apiGroup apiVersion caBundle clusterIP clusterIPs concurrencyPolicy dnsPolicy externalTrafficPolicy failureThreshold
  healthCheckNodePort imagePullPolicy ipFamilies nodeName nodePort path periodSeconds podManagementPolicy policyTypes
  protocol restartPolicy schedulerName scheme serviceAccount serviceAccountName sessionAffinity successThreshold
  targetPort terminationMessagePath terminationMessagePolicy timeoutSeconds type volumeName`.split(/\s+/),
);

export function isZero(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  if (isFields(value)) return Object.entries(value).every(([key, item]) => isOmitted(key, item));
  return !value;
}

/** Whether the server would leave this field out. */
export function isOmitted(key: string, value: unknown): boolean {
  return isZero(value) && !KEPT_ZEROS.has(key);
}

export function isFilledIn(key: string, value: unknown, path: string): boolean {
  return FILLED_IN.has(key) && isZero(value) && !VERBATIM.test(path);
}

function millisecondsOf(duration: string): number {
  const parts = [...duration.matchAll(/([\d.]+)(ms|h|m|s)/g)];
  return parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0);
}

/** `80` is `"80"`, a CPU of `0.5` is `500m`, and `1h` is `1h0m0s`. */
export function isSameScalar(wanted: unknown, live: unknown, path: string): boolean {
  if (typeof wanted === 'object' || typeof live === 'object') return false;
  const [a, b] = [String(wanted), String(live)];
  if (a === b) return true;
  if (QUANTITY_PATH.test(path) && !/^data\./.test(path) && QUANTITY.test(a) && QUANTITY.test(b)) {
    const [x, y] = [parseQuantity(a), parseQuantity(b)];
    // The server rounds up to a thousandth.
    return Math.abs(x - y) < Math.max(0.000_999, x * 1e-12);
  }
  return !VERBATIM.test(path) && DURATION.test(a) && DURATION.test(b) && millisecondsOf(a) === millisecondsOf(b);
}
