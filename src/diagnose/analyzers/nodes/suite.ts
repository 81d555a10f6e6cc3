import type { Suite } from '../../fault.ts';
import { evictions } from './evictions.ts';
import { nodeHealth } from './node-health.ts';
import { sandbox } from './sandbox.ts';
import { blameNode, stranded, stuckTerminating } from './stranded.ts';
import { stuckDeletion } from './stuck-deletion.ts';
import { stuckNamespace } from './stuck-namespace.ts';
import { unplaced } from './unplaced.ts';
import { unschedulable } from './unschedulable.ts';

export const nodes: Suite = {
  pods: [unschedulable, unplaced, sandbox],
  workloads: [stranded, evictions, stuckTerminating],
  objects: [
    { group: '', kind: 'Node', analyze: nodeHealth },
    { group: '', kind: 'Namespace', analyze: stuckNamespace },
    { group: '', kind: 'Service', analyze: stuckDeletion },
  ],
  custom: [stuckDeletion],
  refiners: [blameNode],
};
