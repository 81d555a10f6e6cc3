import type { Suite } from '../../fault.ts';
import { loadPromql } from '../../promql/parse.ts';
import { ownRule } from './own-rule.ts';

await loadPromql();

export const rules: Suite = { alerts: [ownRule] };
