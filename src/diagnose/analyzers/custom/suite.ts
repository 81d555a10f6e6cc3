import type { Suite } from '../../fault.ts';

export const custom: Suite = {};
