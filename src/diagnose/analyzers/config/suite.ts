import type { Suite } from '../../fault.ts';
import { configContent } from './content.ts';
import { innocentChanges } from './innocent.ts';
import { keyRemoved } from './key-removed.ts';

export const config: Suite = { refiners: [configContent, keyRemoved, innocentChanges] };
