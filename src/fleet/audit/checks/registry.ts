import type { AuditCheck } from '../check.ts';

/** Every check that needs only the cluster. docs/audit-rules.md lists their rules. */
export const auditChecks: readonly AuditCheck[] = [];
