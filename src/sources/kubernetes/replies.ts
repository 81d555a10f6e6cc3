import { absent, present, type Read, type Unknown, unknown } from '../../domain/reads.ts';
import { clip } from '../../domain/text.ts';
import type { Reply } from './client.ts';
import { Failure, quotable } from './failures.ts';
import { type Fields, fieldsOf, textOf } from './kubeconfig.ts';

/** What a request needs, in the words of an RBAC rule. */
export interface Permission {
  verb: 'get' | 'list' | 'watch';
  /** `pods`, `deployments.apps`, `pods/log` */
  resource: string;
  /** Empty for the whole cluster. */
  namespace: string;
}

function describe({ verb, resource, namespace }: Permission): string {
  return `${verb} ${resource}${namespace ? ` in namespace ${clip(namespace, 80)}` : ' at the cluster scope'}`;
}

export function failed(permission: Permission, why: string): Unknown {
  return unknown('failed', `Could not ${describe(permission)}: ${why}.`);
}

export function parseObject(text: string): Fields | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return fieldsOf(value) === value ? fieldsOf(value) : undefined;
  } catch {
    return undefined;
  }
}

function isWebPage(reply: Reply): boolean {
  return /^\s*</.test(reply.body);
}

/** The message of a `Status`, or a plain-text body. */
export function serverMessage(reply: Reply): string {
  return isWebPage(reply) ? '' : (textOf(parseObject(reply.body)?.message) ?? reply.body).trim();
}

/** What any outcome but a 200 means. */
export function notRead(reply: Reply | Failure, permission: Permission): Read<never> {
  if (reply instanceof Failure) return failed(permission, reply.message);
  const { status } = reply;
  // A gateway's error page says nothing about what the cluster holds or permits.
  if (isWebPage(reply) && status >= 400) return failed(permission, `a web page came back, with status ${status}`);
  if (status === 404) return absent;
  if (status === 403) {
    const needed = /cannot impersonate/.test(reply.body) ? 'impersonate the configured user' : describe(permission);
    return unknown('forbidden', `This identity may not ${needed} (403).`);
  }
  if (status >= 300 && status < 400)
    return failed(permission, `the server redirects (${status}), which is not followed`);
  const said = quotable(serverMessage(reply));
  return failed(permission, `the server answered ${status}${said && ` (${said})`}`);
}

export function readJson(reply: Reply | Failure, permission: Permission): Read<Fields> {
  if (reply instanceof Failure || reply.status !== 200) return notRead(reply, permission);
  const value = parseObject(reply.body);
  return value ? present(value) : notKubernetes(permission);
}

export function notKubernetes(permission: Permission): Unknown {
  return failed(permission, 'the answer is not from a Kubernetes API; check "server" in the kubeconfig');
}
