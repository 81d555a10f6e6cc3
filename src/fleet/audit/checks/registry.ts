import type { AuditCheck } from '../check.ts';
import { hygiene } from './hygiene.ts';
import { isolation } from './isolation.ts';
import { podSecurity } from './pod-security.ts';
import { rbac } from './rbac.ts';
import { versions } from './versions.ts';

/** Every check that needs only the cluster. docs/audit-rules.md lists their rules. */
export const auditChecks: readonly AuditCheck[] = [podSecurity, rbac, hygiene, isolation, versions];
