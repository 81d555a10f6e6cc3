import type { Suite } from '../../fault.ts';
import { blockedByDesign } from './blocked-by-design.ts';
import { failingCalls } from './failing-calls.ts';
import { relayedErrors } from './relayed.ts';

export const calls: Suite = { workloads: [blockedByDesign], refiners: [failingCalls, relayedErrors] };
