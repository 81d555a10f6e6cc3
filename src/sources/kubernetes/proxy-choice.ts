import { BlockList, isIP } from 'node:net';
import { LookoutError } from '../../domain/errors.ts';

/** The host as sockets take it: an IPv6 address has no brackets. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

export function portOf(url: URL): number {
  return Number(url.port) || ({ 'http:': 80, 'https:': 443 }[url.protocol] ?? 1080);
}

export function isLoopback(url: URL): boolean {
  return /^(localhost|127(\.\d+){3}|::1)$/.test(hostOf(url));
}

/** `setting` names where the address came from. The address itself may hold a password, so it is never shown. */
export function parseProxy(text: string, setting: string): URL {
  const address = text.includes('://') ? text : `http://${text}`;
  if (/^(https?|socks5h?):/i.test(address) && URL.canParse(address)) return new URL(address);
  throw new LookoutError('input', {
    message: `The ${setting} is not a proxy address.`,
    hint: 'Use an http://, https:// or socks5:// URL.',
  });
}

/** The proxy that kubectl would take from the environment. Loopback addresses never use one. */
export function proxyFromEnv(server: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const variable = server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const address = env[variable] || env[variable.toLowerCase()];
  if (!address || isLoopback(server)) return undefined;
  const exemptions = (env.NO_PROXY || env.no_proxy || '').toLowerCase().split(/[\s,]+/);
  return exemptions.some((rule) => exempts(rule, server)) ? undefined : parseProxy(address, `value of ${variable}`);
}

function exempts(rule: string, server: URL): boolean {
  if (rule === '*') return true;
  const host = hostOf(server);
  const [network = '', bits] = rule.split('/');
  if (isIP(network)) return inNetwork(host, network, bits);
  const [, name, port] = /^\[?(.+?)\]?(?::(\d+))?$/.exec(rule) ?? [];
  if (!name || (port && Number(port) !== portOf(server))) return false;
  const domain = name.replace(/^\*/, '');
  return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

function inNetwork(host: string, network: string, bits: string | undefined): boolean {
  const [family, width] = isIP(network) === 6 ? (['ipv6', 128] as const) : (['ipv4', 32] as const);
  if (isIP(host) !== isIP(network) || !/^\d+$/.test(bits ?? '0') || Number(bits) > width) return false;
  const list = new BlockList();
  list.addSubnet(network, Number(bits ?? width), family);
  return list.check(host, family);
}
