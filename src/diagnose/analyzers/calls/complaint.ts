/** How a call fails, by what the caller says. */
export type Failure = 'name' | 'resolver' | 'refused' | 'timeout' | 'upstream' | 'unreachable';

const failures: [Failure, RegExp][] = [
  [
    'resolver',
    /lookup [\w.-]+(?: on \S+:53: .*|(?<!failed|error): )(i\/o timeout|server misbehaving|connection refused)|EAI_AGAIN|temporary failure in name resolution|no servers could be reached|resolving timed out|\bSERVFAIL\b|\bdns\b.*(timeout|timed out)|nslookup: .*(refused|timed out)|\[Errno -3\]/i,
  ],
  [
    'name',
    /no such host|ENOTFOUND|UnknownHost|unknown host|name or service not known|bad address|NXDOMAIN|could not (resolve|translate) host|(cannot|can't|failed to|unable to) resolve|host not found|name does not resolve|no address associated|could not be resolved|(dns|name) (lookup|resolution) fail/i,
  ],
  ['refused', /connection refused|ECONNREFUSED|actively refused|connect(ion)? .{0,80}\brefused/i],
  ['timeout', /timed? ?out|ETIMEDOUT|deadline exceeded|DEADLINE_EXCEEDED/i],
  [
    'upstream',
    /\b(HTTP(\/[\d.]+)?|status|code|returned|answered|responded|got|error|with)\W{0,3}(error |code |status |HTTP )?5\d\d\b|bad gateway|service (temporarily )?unavailable|internal server error|upstream/i,
  ],
  [
    'unreachable',
    /unreachable|unavailable|no route|EHOSTUNREACH|reset by peer|ECONNRESET|(can ?not|can't|could ?not|couldn't|unable to|failed to) (connect|reach|dial)|connect(ion)?( to \S+)? (fail|error|lost|closed)|lost connection|not (yet )?(reachable|ready|available|responding)|waiting for|\buntil\b|\bis down\b|link failure/i,
  ],
];

export function failureOf(clue: string): Failure | undefined {
  return failures.find(([, says]) => says.test(clue))?.[0];
}
