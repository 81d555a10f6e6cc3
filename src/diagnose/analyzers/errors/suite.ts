import type { Suite } from '../../fault.ts';
import { knownErrors } from './known-errors.ts';
import { rbacDenied } from './rbac-denied.ts';

export const errors: Suite = { refiners: [rbacDenied, knownErrors] };
