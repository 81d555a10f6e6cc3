import type { Suite } from '../../fault.ts';
import { ownRule } from './own-rule.ts';

export const rules: Suite = { alerts: [ownRule] };
