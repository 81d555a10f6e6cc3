import type { Suite } from '../../fault.ts';

export const errors: Suite = {};
