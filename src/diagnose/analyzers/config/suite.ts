import type { Suite } from '../../fault.ts';

export const config: Suite = {};
