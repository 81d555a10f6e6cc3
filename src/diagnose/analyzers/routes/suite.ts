import type { Suite } from '../../fault.ts';

export const routes: Suite = {};
