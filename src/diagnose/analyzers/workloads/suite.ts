import type { Suite } from '../../fault.ts';
import { creationRefused } from './creation-refused.ts';
import { jobFailed, jobVerdict } from './job-failed.ts';

export const workloads: Suite = { workloads: [creationRefused, jobFailed], refiners: [jobVerdict] };
