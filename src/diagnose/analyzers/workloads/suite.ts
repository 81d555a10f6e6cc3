import type { Suite } from '../../fault.ts';
import { apiService } from './api-service.ts';
import { autoscaler } from './autoscaler.ts';
import { creationRefused } from './creation-refused.ts';
import { cronJobIdle } from './cronjob.ts';
import { daemonSetNoNodes } from './daemonset-no-nodes.ts';
import { disruptionBudget } from './disruption-budget.ts';
import { jobFailed, jobVerdict } from './job-failed.ts';
import { jobSidecarRunning } from './job-sidecar.ts';
import { mutated } from './mutation.ts';
import { rolloutPaused, strategyTookAll, stuckBehindPod } from './rollouts.ts';
import { scaledToZero } from './scaled-to-zero.ts';
import { orphanedWebhooks } from './webhooks.ts';

export const workloads: Suite = {
  workloads: [
    creationRefused,
    scaledToZero,
    daemonSetNoNodes,
    rolloutPaused,
    jobFailed,
    jobSidecarRunning,
    cronJobIdle,
  ],
  objects: [autoscaler, disruptionBudget, apiService, ...orphanedWebhooks],
  refiners: [jobVerdict, stuckBehindPod, mutated, strategyTookAll],
};
