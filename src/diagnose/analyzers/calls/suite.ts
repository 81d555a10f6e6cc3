import type { Suite } from '../../fault.ts';
import { failingCalls } from './calls.ts';

export const calls: Suite = { refiners: [failingCalls] };
