import type { Fault } from '../../diagnose/fault.ts';
import type { World } from '../../diagnose/world.ts';

/** A finding of an audit. Its `cause` is the id of a rule, and a mechanical fix goes in `remedy.edit`. */
export type Lapse = Pick<
  Fault,
  'cause' | 'object' | 'part' | 'severity' | 'title' | 'explanation' | 'evidence' | 'remedy' | 'victims'
> & {
  /** Where Git holds the object. */
  file?: { repository: string; path: string; line?: number };
};

export interface AuditScope {
  cluster: string;
  /** Empty for the whole cluster. */
  namespace: string;
  /** The Kubernetes minor version of the coming upgrade, as "1.32". Default: the one after the cluster's. */
  targetVersion?: string | undefined;
  /** Which namespaces are tenants', and whose. */
  tenants?: { label?: string | undefined; namespaces?: readonly string[] | undefined } | undefined;
}

/** An id that people search for, and make exceptions by. It is listed in docs/audit-rules.md. */
export interface AuditRule {
  id: string;
  summary: string;
}

/** Pure, like an analyzer: it asks the world for what it needs, and concludes nothing from a read that is unknown. */
export interface AuditCheck {
  /** As `--check` takes it. */
  name: string;
  rules: readonly AuditRule[];
  run(world: World, scope: AuditScope): Lapse[];
}
