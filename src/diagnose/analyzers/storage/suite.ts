import type { Suite } from '../../fault.ts';

export const storage: Suite = {};
