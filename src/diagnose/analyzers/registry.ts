import type { ObjectAnalyzer, PodAnalyzer, Refiner, WorkloadAnalyzer } from '../fault.ts';
import { configValue } from './containers/config-value.ts';
import { exits } from './containers/exits.ts';
import { notReady } from './containers/not-ready.ts';
import { failingCalls } from './network/calls.ts';
import { serviceEndpoints } from './network/service-endpoints.ts';
import { imagePull } from './pods/image-pull.ts';
import { initWaiting } from './pods/init-waiting.ts';
import { missingConfig } from './pods/missing-config.ts';
import { notCreated } from './pods/not-created.ts';
import { unschedulable } from './pods/unschedulable.ts';
import { creationRefused } from './workloads/creation-refused.ts';
import { jobFailed, jobVerdict } from './workloads/job-failed.ts';
import { unavailable } from './workloads/unavailable.ts';

export const podAnalyzers: PodAnalyzer[] = [
  unschedulable,
  imagePull,
  missingConfig,
  notCreated,
  initWaiting,
  exits,
  notReady,
];

/** In order; `unavailable` is the last resort. */
export const workloadAnalyzers: WorkloadAnalyzer[] = [creationRefused, jobFailed, unavailable];

export const objectAnalyzers: ObjectAnalyzer[] = [serviceEndpoints];

/** In order: each sees the work of those before it. */
export const refiners: Refiner[] = [configValue, failingCalls, jobVerdict];
