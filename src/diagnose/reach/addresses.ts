import { uniqueBy } from '../collections.ts';

export interface Address {
  /** A name or an IPv4 address, in lower case. */
  host: string;
  port?: number;
}

const HOST = '[a-z0-9](?:[a-z0-9.-]{0,251}[a-z0-9])?';
const QUOTE = String.raw`\\?["']?`;
const defaultPorts: Record<string, number> = {
  http: 80,
  https: 443,
  ws: 80,
  wss: 443,
  redis: 6379,
  postgres: 5432,
  postgresql: 5432,
  mysql: 3306,
  mongodb: 27017,
  amqp: 5672,
  nats: 4222,
};

const url = new RegExp(
  String.raw`\b([a-z][a-z0-9+]{1,15})://(?:[^\s/@]{0,200}@)?(${HOST})(?::(\d{1,5}))?(?![\w$.{-]*[\w${'$'}{])`,
  'gi',
);
const hostAndPort = new RegExp(String.raw`(?<![\w.:@-]|\w/(?=[a-z]))(${HOST}):(\d{2,5})(?![\w-]|[.:]\d)`, 'gi');

/** How resolvers and clients name a host that they could not use. The second group, if any, is the port. */
const spoken = [
  String.raw`\blookup (${HOST})(?= *:| on )`,
  `(?:ENOTFOUND|EAI_AGAIN|UnknownHostException:|unknown host:?|bad address|translate host name|resolve host(?:name)?:?|(?:to|not|can't) resolve|can't find|server host|no such host:?(?= ["'])) ${QUOTE}(${HOST})`,
  `host not found in (?:upstream )?${QUOTE}(${HOST})`,
  String.raw`\bhost(?:name)?${QUOTE}[=:] ?${QUOTE}(${HOST})${QUOTE},? ?${QUOTE}port${QUOTE}[=:] ?${QUOTE}(\d+)`,
  String.raw`(?:server (?:at|on)|on host|connect(?:ing|ion)? to) \\?["'](${HOST})\\?["'](?: \([\d.]+\))?(?:,? port (\d+))?`,
  String.raw`connect(?:ing)? to (${HOST}),? port (\d+)`,
  String.raw`remote host \(([\d.]+)\)`,
  String.raw`\(\\?'(${HOST})\\?', (\d{2,5})\)`,
  String.raw`\b(?:nc(?: -\w+(?: \d+)?)*) (${HOST}) (\d+)`,
  String.raw`\b(?:nslookup|getent hosts|pg_isready -h|mysqladmin (?:ping )?-h|redis-cli -h) (${HOST})`,
].map((pattern) => new RegExp(pattern, 'gi'));

/** What has the shape of `host:port` and is a source line, a time or a field. */
const notAHost =
  /^\d+$|^\d{4}-\d\d|\.(py|go|js|mjs|cjs|ts|java|kt|rb|rs|c|cc|cpp|h|php|cs|scala|ex|lua|ya?ml|json|conf|toml|sh)$|^(port|line|code|status|error|errno|pid|id|host|name|address|the|for|attempt|size|count|0\.0\.0\.0|sha256)$/;
/** The resolver's own address, and the caller's side of a connection. */
const bystanders =
  /\b(?:on|udp) [\d.:>-]+:53\b|\b(?:Server|Address):\s+[\d.]+[:#]53\b|\bclient: [\d.]+|\bhost: \\?"[^"]*"|\bserver: [^,]*,|[\d.]+:\d+->/g;

export function isIp(host: string): boolean {
  return /^\d{1,3}(\.\d{1,3}){3}$/.test(host);
}

export function formatAddress({ host, port }: Address): string {
  return port === undefined ? host : `${host}:${port}`;
}

/** The network addresses that a log entry, a setting or a script names. */
export function addressesIn(text: string): Address[] {
  const said = text.slice(0, 8000).replace(bystanders, ' ');
  const found = [
    ...[...said.matchAll(url)].map(([, scheme = '', host, port]) => [host, port ?? defaultPorts[scheme.toLowerCase()]]),
    ...[...spoken, hostAndPort].flatMap((pattern) => [...said.matchAll(pattern)].map(([, host, port]) => [host, port])),
  ]
    .map(([host, port]) => ({ host: String(host).toLowerCase(), port: Number(port) || undefined }))
    .filter(({ host, port = 1 }) => !notAHost.test(host) && port < 65_536 && (isIp(host) || /[a-z]/.test(host)));
  const withPort = new Set(found.filter(({ port }) => port).map(({ host }) => host));
  return uniqueBy(
    found.filter(({ host, port }) => port || !withPort.has(host)),
    formatAddress,
  );
}
