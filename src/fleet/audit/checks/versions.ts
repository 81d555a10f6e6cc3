import type { AuditCheck } from '../check.ts';

export const versions: AuditCheck = { name: 'versions', rules: [], run: () => [] };
