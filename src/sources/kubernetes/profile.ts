import { existsSync, readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { dirname, join, resolve } from 'node:path';
import { createSecureContext } from 'node:tls';
import { LookoutError } from '../../domain/errors.ts';
import { didYouMean } from '../../domain/near.ts';
import { listOf } from '../../domain/text.ts';
import { unreadable } from '../files/text.ts';
import { type Entry, fieldsOf, itemsOf, type Kubeconfig, textOf } from './kubeconfig.ts';
import { parseProxy } from './proxy-choice.ts';

export interface ExecPlugin {
  command: string;
  args: string[];
  env: Record<string, string>;
  apiVersion: string;
  interactiveMode: string | undefined;
  installHint: string | undefined;
  /** Set when the plugin asks for `provideClusterInfo`. */
  cluster: Record<string, unknown> | undefined;
}

export interface Identity {
  authorization?: string;
  tokenFile?: string;
  cert?: string;
  key?: string;
  exec?: ExecPlugin;
  impersonation?: Record<string, string[]>;
}

/** Where a cluster is, how to trust it, and who to be there. */
export interface Profile {
  name: string;
  namespace: string;
  server: URL;
  ca?: string;
  insecure?: boolean;
  serverName?: string;
  proxy?: URL;
  identity: Identity;
}

/** The pod's own identity, when this process runs in one that mounts a token. */
export function inClusterProfile(
  env: NodeJS.ProcessEnv,
  folder = '/var/run/secrets/kubernetes.io/serviceaccount',
): Profile | undefined {
  const host = env.KUBERNETES_SERVICE_HOST;
  const tokenFile = join(folder, 'token');
  if (!host || !existsSync(tokenFile)) return undefined;
  const address = `https://${isIPv6(host) ? `[${host}]` : host}:${env.KUBERNETES_SERVICE_PORT || 443}`;
  if (!URL.canParse(address)) {
    throw new LookoutError('input', {
      message: 'KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT do not form an address.',
      hint: 'Correct them, or give --kubeconfig.',
    });
  }
  readFile(tokenFile, 'service account token');
  const namespaceFile = join(folder, 'namespace');
  return {
    name: 'in-cluster',
    namespace: (existsSync(namespaceFile) && readFile(namespaceFile, 'namespace file').trim()) || 'default',
    server: new URL(address),
    ca: readFile(join(folder, 'ca.crt'), 'cluster CA certificate'),
    identity: { tokenFile },
  };
}

export function contextProfile(config: Kubeconfig, wanted: string | undefined): Profile {
  const context = findContext(config, wanted || config.currentContext);
  const cluster = referenced(config, context, 'cluster');
  if (!cluster) throw invalid('context', context, 'it names no cluster');
  const user = referenced(config, context, 'user');
  const ca = pem('cluster', cluster, 'certificate-authority');
  const insecure = /^(true|yes|on)$/i.test(textOf(cluster.fields['insecure-skip-tls-verify']) ?? '');
  if (ca && insecure) throw invalid('cluster', cluster, 'it sets both a CA and insecure-skip-tls-verify');
  const identity = user ? identityOf(user, cluster, ca) : {};
  const proxy = textOf(cluster.fields['proxy-url']);
  return {
    name: context.name,
    namespace: textOf(context.fields.namespace) ?? 'default',
    server: serverOf(cluster, Boolean(ca || insecure || identity.cert)),
    ca,
    insecure,
    serverName: textOf(cluster.fields['tls-server-name']),
    proxy: proxy ? parseProxy(proxy, `proxy-url of cluster ${JSON.stringify(cluster.name)}`) : undefined,
    identity,
  };
}

function findContext(config: Kubeconfig, name: string | undefined): Entry {
  const context = name === undefined ? undefined : config.context.get(name);
  if (context) return context;
  const names = [...config.context.keys()];
  const choose = names.length
    ? `Choose one with --context: ${listOf(names, 6)}.`
    : 'It has no contexts at all: check --kubeconfig or KUBECONFIG.';
  if (name === undefined) {
    throw new LookoutError('input', { message: 'The kubeconfig sets no current context.', hint: choose });
  }
  const message = `The kubeconfig has no context ${JSON.stringify(name)}.`;
  throw new LookoutError('input', { message, hint: didYouMean(name, names) ?? choose });
}

function referenced(config: Kubeconfig, context: Entry, section: 'cluster' | 'user'): Entry | undefined {
  const name = textOf(context.fields[section]);
  const entry = name === undefined ? undefined : config[section].get(name);
  if (entry || name === undefined) return entry;
  const why = `its ${section} ${JSON.stringify(name)} is not defined`;
  throw invalid('context', context, why, didYouMean(name, config[section].keys()));
}

function serverOf(cluster: Entry, hasTls: boolean): URL {
  const server = textOf(cluster.fields.server)?.trim();
  if (!server) throw invalid('cluster', cluster, 'it has no server');
  const address = server.includes('://') ? server : `${hasTls ? 'https' : 'http'}://${server}`;
  if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
  throw invalid('cluster', cluster, 'its server is not an http or https URL');
}

function identityOf(user: Entry, cluster: Entry, ca: string | undefined): Identity {
  const cert = pem('user', user, 'client-certificate');
  const key = pem('user', user, 'client-key');
  if (!cert !== !key) throw invalid('user', user, 'a client certificate and its key must be given together');
  if (cert && !isKeyPair(cert, key)) throw invalid('user', user, 'its client key does not fit its certificate');
  const authorization = authorizationOf(user);
  const tokenFile = pathOf(user, 'tokenFile');
  if (tokenFile && !authorization) readFile(tokenFile, 'token file');
  const exec = user.fields.exec && !(authorization || tokenFile || cert) ? execOf(user, cluster, ca) : undefined;
  return { authorization, tokenFile, cert, key, exec, impersonation: impersonationOf(user) };
}

export function isKeyPair(cert: string, key: string | undefined): boolean {
  try {
    createSecureContext({ cert, key, ca: cert });
    return true;
  } catch {
    return false;
  }
}

function authorizationOf(user: Entry): string | undefined {
  const provider = fieldsOf(user.fields['auth-provider']);
  if (provider.name !== undefined && provider.name !== 'oidc') {
    const why = `Kubernetes has removed the auth-provider ${JSON.stringify(provider.name)}`;
    throw invalid('user', user, why, "Switch to your provider's exec plugin.");
  }
  const token = (textOf(user.fields.token) ?? textOf(fieldsOf(provider.config)['id-token']))?.trim();
  if (token && /[^ -~]/.test(token)) throw invalid('user', user, 'its token holds a line break or a stray character');
  if (token) return `Bearer ${token}`;
  if (provider.name) throw invalid('user', user, 'it has no id-token yet', 'Run any kubectl command to log in.');
  const username = textOf(user.fields.username);
  return username && `Basic ${Buffer.from(`${username}:${textOf(user.fields.password) ?? ''}`).toString('base64')}`;
}

function impersonationOf({ fields }: Entry): Record<string, string[]> {
  const extra = Object.entries(fieldsOf(fields['as-user-extra']));
  const headers: [string, unknown[]][] = [
    ['User', [fields.as]],
    ['Uid', [fields['as-uid']]],
    ['Group', itemsOf(fields['as-groups'])],
    ...extra.map(([key, values]): [string, unknown[]] => [`Extra-${encodeURIComponent(key)}`, itemsOf(values)]),
  ];
  return Object.fromEntries(
    headers.flatMap(([name, values]) => {
      // Node writes header text as Latin-1, and the API server reads it as UTF-8.
      const texts = values.flatMap((value) => textOf(value) ?? []).map((text) => Buffer.from(text).toString('latin1'));
      return texts.length ? [[`Impersonate-${name}`, texts]] : [];
    }),
  );
}

function execOf(user: Entry, cluster: Entry, ca: string | undefined): ExecPlugin {
  const exec = fieldsOf(user.fields.exec);
  const command = textOf(exec.command);
  if (!command) throw invalid('user', user, 'its exec plugin has no command');
  const variables = itemsOf(exec.env).map(fieldsOf);
  const extensions = itemsOf(cluster.fields.extensions).map(fieldsOf);
  const info = {
    server: cluster.fields.server,
    'tls-server-name': cluster.fields['tls-server-name'],
    'insecure-skip-tls-verify': cluster.fields['insecure-skip-tls-verify'],
    'certificate-authority-data': ca && Buffer.from(ca).toString('base64'),
    'proxy-url': cluster.fields['proxy-url'],
    config: extensions.find(({ name }) => name === 'client.authentication.k8s.io/exec')?.extension,
  };
  return {
    command: /[\\/]/.test(command) ? resolve(dirname(user.file), command) : command,
    args: itemsOf(exec.args).map((arg) => textOf(arg) ?? ''),
    env: Object.fromEntries(variables.map(({ name, value }) => [String(name), textOf(value) ?? ''])),
    apiVersion: textOf(exec.apiVersion) ?? 'client.authentication.k8s.io/v1',
    interactiveMode: textOf(exec.interactiveMode),
    installHint: textOf(exec.installHint),
    cluster: exec.provideClusterInfo === true ? info : undefined,
  };
}

function pathOf(entry: Entry, key: string): string | undefined {
  const path = textOf(entry.fields[key]);
  return path && resolve(dirname(entry.file), path);
}

/** The PEM text in `KEY-data`, or else in the file that `KEY` names. */
function pem(section: string, entry: Entry, key: string): string | undefined {
  const data = textOf(entry.fields[`${key}-data`]);
  // Content pasted where a path belongs must not be echoed as a missing file's name.
  if (!data && /^(-----BEGIN|LS0tLS1)/.test(textOf(entry.fields[key]) ?? '')) {
    throw invalid(section, entry, `its ${key} is not a path`, `Put base64 content in ${key}-data.`);
  }
  const path = pathOf(entry, key);
  const text = data ? Buffer.from(data, 'base64').toString() : path && readFile(path, `${key} file`);
  if (text === undefined || text.includes('-----BEGIN ')) return text;
  if (data === 'DATA+OMITTED' || data === 'REDACTED') {
    throw invalid(section, entry, `its ${key}-data was left out`, 'Export it with "kubectl config view --raw".');
  }
  throw invalid(section, entry, data ? `its ${key}-data is not PEM in base64` : `its ${key} file is not PEM`);
}

function readFile(path: string, what: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    throw unreadable(path, error, { what, maxBytes: Number.POSITIVE_INFINITY });
  }
}

function invalid(section: string, entry: Entry, why: string, hint = 'Correct the kubeconfig.'): LookoutError {
  const message = `Cannot use ${section} ${JSON.stringify(entry.name)} in ${JSON.stringify(entry.file)}: ${why}.`;
  return new LookoutError('input', { message, hint });
}
