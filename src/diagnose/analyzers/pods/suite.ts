import type { Suite } from '../../fault.ts';
import { imagePull } from './image-pull.ts';
import { initWaiting } from './init-waiting.ts';
import { missingConfig } from './missing-config.ts';
import { notCreated } from './not-created.ts';

export const pods: Suite = { pods: [imagePull, missingConfig, notCreated, initWaiting] };
