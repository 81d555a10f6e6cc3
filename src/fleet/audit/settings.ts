import type { AuditScope } from './check.ts';

/** In every name, `*` stands for any characters. One that is left out matches all. */
export interface Exception {
  rule: string;
  cluster?: string | undefined;
  namespace?: string | undefined;
  kind?: string | undefined;
  name?: string | undefined;
  reason: string;
  /** The last day on which it holds, in UTC. */
  until?: string | undefined;
}

/** The configuration's `audit`. */
export interface AuditSettings extends Pick<AuditScope, 'targetVersion' | 'tenants'> {
  compare?: readonly (readonly string[])[] | undefined;
  exceptions?: readonly Exception[] | undefined;
}
