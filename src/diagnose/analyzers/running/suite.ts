import type { Suite } from '../../fault.ts';

export const running: Suite = {};
