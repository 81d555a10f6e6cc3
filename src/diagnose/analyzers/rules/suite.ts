import type { Suite } from '../../fault.ts';

export const rules: Suite = {};
