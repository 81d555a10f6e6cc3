import type { Target } from '../domain/request.ts';

interface Owner {
  /** Undefined where a DaemonSet and a Job would name their pods alike. */
  kind: string | undefined;
  name: string;
}

const workloads = new Set(['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet', 'Job', 'CronJob']);
/** Kubernetes leaves the vowels out of what it generates. */
const generated = '[bcdfghjklmnpqrstvwxz0-9]';
const templateHash = `(?:${generated}{7,10}|(?=[a-z]*\\d)[a-z0-9]{8,10})`;
/** A CronJob names its Jobs by their minute since the epoch. */
const minute = '[2-9]\\d{7}';
/** A generated name is cut to 58 characters, which may take its hash in part or whole, and then given 5 more. */
const cutShort = new RegExp(`^(?=.{63}$)(.+?)(?:-${generated}{0,10})?${generated}{5}$`);

const patterns: Record<string, [RegExp, kind?: string][]> = {
  Pod: [
    [new RegExp(`^(.+)-${minute}-(?:\\d+-)?[a-z0-9]{5}$`), 'CronJob'],
    [new RegExp(`^(.+)-${templateHash}-[a-z0-9]{5}$`), 'Deployment'],
    [/^(.+)-\d{1,4}$/, 'StatefulSet'],
    [new RegExp(`^(.+)-${generated}{5}$`)],
    [cutShort],
  ],
  Job: [[new RegExp(`^(.+)-${minute}$`), 'CronJob']],
  ReplicaSet: [[new RegExp(`^(.+)-${templateHash}$`), 'Deployment']],
};

/** The workload that the object is, or that its generated name points to. The cluster is not asked. */
export function ownerOf({ kind, name }: Target & { type: 'object' }): Owner | undefined {
  for (const [pattern, ownerKind] of patterns[kind] ?? []) {
    const owner = pattern.exec(name)?.[1];
    if (owner) return { kind: ownerKind, name: owner };
  }
  return workloads.has(kind) ? { kind, name } : undefined;
}
