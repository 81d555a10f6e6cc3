import type { Suite } from '../../fault.ts';
import { configValue } from './config-value.ts';
import { exits } from './exits.ts';
import { notReady } from './not-ready.ts';

export const containers: Suite = { pods: [exits, notReady], refiners: [configValue] };
