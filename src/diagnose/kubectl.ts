import { findBuiltIn } from '../domain/kinds.ts';
import type { Ref } from '../domain/objects.ts';

/** One shell word. Names come from clusters, alerts and files, and stay text when a command is pasted. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replace(/[\r\n]+/g, ' ').replaceAll("'", `'\\''`)}'`;
}

/** A command for a person to run. An empty namespace is left out. */
export function kubectl(namespace: string, ...args: string[]): string {
  return ['kubectl', ...(namespace ? ['-n', namespace] : []), ...args].map(shellWord).join(' ');
}

/** `deploy/api`, `pod/web`, `certificate.cert-manager.io/site` */
export function typedName(ref: Ref): string {
  const known = findBuiltIn(ref);
  const kind = ref.kind.toLowerCase();
  if (!known) return `${kind}${ref.group ? `.${ref.group}` : ''}/${ref.name}`;
  return `${kind.length > 7 ? (known.shortNames[0] ?? kind) : kind}/${ref.name}`;
}

/** `kubectl -n shop VERB deploy/api ARGS` */
export function kubectlOn(ref: Ref, verb: string, ...args: string[]): string {
  return kubectl(ref.namespace, ...verb.split(' '), typedName(ref), ...args);
}

/** Pasted into a shell whose current context is another cluster, a bare command would act on that one. */
export function inContext(command: string, context: string | undefined): string {
  return context ? command.replace(/^kubectl (?!--context )/, () => `${kubectl('', '--context', context)} `) : command;
}
