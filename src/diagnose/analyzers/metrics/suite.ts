import type { Suite } from '../../fault.ts';

export const metrics: Suite = {};
