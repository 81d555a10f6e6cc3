import type { Suite } from '../../fault.ts';
import { claimHealth, volumeHealth } from './claim-health.ts';
import { mounts } from './mounts.ts';
import { blockedByClaims } from './pod-claims.ts';

export const storage: Suite = {
  pods: [blockedByClaims, mounts],
  objects: [
    { group: '', kind: 'PersistentVolumeClaim', analyze: claimHealth },
    { group: '', kind: 'PersistentVolume', analyze: volumeHealth },
  ],
};
