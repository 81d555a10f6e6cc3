import type { KubeObject, Pod } from '../../domain/objects.ts';

export type Direction = 'ingress' | 'egress';

/** A connection, seen from the pod that a policy selects. */
export interface Attempt {
  /** The pod at the other end; undefined for an address outside the cluster. */
  peer?: Pod;
  /** The pod that is called, whose port names count. */
  server?: Pod;
  port?: number;
  protocol: string;
}

/** Undefined when it depends on something that is not known. */
export type Verdict = boolean | undefined;

export interface PolicyRule {
  peer(attempt: Attempt): Verdict;
  port(attempt: Attempt): Verdict;
}

/** A NetworkPolicy or one of Cilium's, in common terms. */
export interface Policy {
  object: KubeObject;
  selects(pod: Pod): boolean;
  /** A direction that is present isolates the pod: only what some policy's rule admits then passes. */
  allows: Partial<Record<Direction, PolicyRule[]>>;
  denies: Partial<Record<Direction, PolicyRule[]>>;
}

export function anyOf(verdicts: readonly Verdict[]): Verdict {
  return verdicts.includes(true) ? true : verdicts.includes(undefined) ? undefined : false;
}

export function allOf(verdicts: readonly Verdict[]): Verdict {
  return verdicts.includes(false) ? false : verdicts.includes(undefined) ? undefined : true;
}
