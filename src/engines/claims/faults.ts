/** Kinds of fault: how a claim names one in plain English, and what is a sign of it in evidence. */
const FAULTS: [named: RegExp, sign: RegExp][] = [
  [/\b(?:memory|oom)\b/i, /memory|oom|\bheap\b|\b137\b/i],
  [/\b(?:cpu|throttl\w+)\b/i, /cpu|throttl/i],
  [/\b(?:disk|storage)\b/i, /disk|storage|space|volume|pvc|filesystem/i],
  [/\b(?:network\w*|connectivity|firewall)\b/i, /network|connect|unreachable|\broute\b|\bdial\b|time[d ]*out/i],
  [/\bdns\b/i, /dns|resol|lookup|no such host|notfound|not known|bad address/i],
  [/\b(?:certificates?|tls)\b/i, /cert|tls|ssl|x509/i],
  [
    /\b(?:permissions?|rbac|credentials?|passwords?)\b/i,
    /permi|rbac|credential|password|forbidden|denied|auth|\b40[13]\b/i,
  ],
  [/\bprobes?\b/i, /probe/i],
  [/\b(?:registry|pull(?:ed|ing)?)\b/i, /registry|pull/i],
  [/\bevict\w+/i, /evict/i],
];

/** Whether the claim speaks of a kind of fault of which `grounds` show no sign. */
export function namesOtherFault(claim: string, grounds: string): boolean {
  return FAULTS.some(([named, sign]) => named.test(claim) && !sign.test(grounds));
}
