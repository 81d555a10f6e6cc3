const factors: Record<string, number> = {
  ...{ n: 1e-9, u: 1e-6, m: 1e-3, '': 1, k: 1e3, M: 1e6, G: 1e9, T: 1e12, P: 1e15, E: 1e18 },
  ...{ Ki: 2 ** 10, Mi: 2 ** 20, Gi: 2 ** 30, Ti: 2 ** 40, Pi: 2 ** 50, Ei: 2 ** 60 },
};

/** A Kubernetes quantity in its base unit (cores, bytes); 0 when it is missing or malformed. */
export function parseQuantity(quantity: string | number | undefined): number {
  const [, digits, suffix = ''] = /^([+-]?[\d.]+(?:[eE][+-]?\d+)?)([a-zA-Z]{0,2})$/.exec(String(quantity)) ?? [];
  return Number(digits) * (factors[suffix] ?? 0) || 0;
}

export function formatBytes(bytes: number): string {
  const unit = ['Ti', 'Gi', 'Mi', 'Ki'].find((suffix) => bytes >= (factors[suffix] ?? 0)) ?? '';
  return `${Number((bytes / (factors[unit] ?? 1)).toFixed(1))}${unit}`;
}

/** An amount of the named resource, as a person would write it in a manifest. */
export function formatQuantity(resource: string, amount: number): string {
  if (/memory|storage|hugepages/.test(resource)) return formatBytes(amount);
  return /cpu$/.test(resource) && !Number.isInteger(amount) ? `${Math.round(amount * 1000)}m` : String(amount);
}

/** Half as much again as the larger of a memory limit and a peak in bytes, rounded up, in the limit's style of unit. */
export function raisedLimit(limit: string, peak = 0): string {
  const wanted = 1.5 * Math.max(parseQuantity(limit), peak);
  const [small, large] = /[kMGT]$/.test(limit) ? ['M', 'G'] : ['Mi', 'Gi'];
  const amount = wanted / parseQuantity(`1${small}`);
  const step = small === 'M' ? 10 ** Math.floor(Math.log10(amount) - 0.5) : 2 ** Math.floor(Math.log2(amount) - 2);
  const rounded = Math.ceil(Math.ceil(amount / step) * step);
  const inLarge = parseQuantity(`${rounded}${small}`) / parseQuantity(`1${large}`);
  return limit.endsWith(large) && Number.isInteger(inLarge) ? `${inLarge}${large}` : `${rounded}${small}`;
}
