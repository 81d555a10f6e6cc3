import type { Suite } from '../../fault.ts';
import { unschedulable } from './unschedulable.ts';

export const nodes: Suite = { pods: [unschedulable] };
