import type { Alert } from '../../../domain/alerts.ts';
import { type KubeObject, nameOf, namespaceOf } from '../../../domain/objects.ts';
import { compact } from '../../collections.ts';
import type { Fault, Suite } from '../../fault.ts';
import type { Service } from '../../graph/services.ts';
import type { World } from '../../world.ts';
import { certificateAlert } from './certificates.ts';
import { controlPlaneFault, explainByControlPlane } from './control-plane.ts';
import { explainSlowness, slownessAlert } from './cpu.ts';
import { descriptorsRunningOut, explainOpenFiles } from './descriptors.ts';
import {
  checksNamedByAlert,
  checksOfService,
  checksOfWorkload,
  checksOutside,
  explainByCheck,
} from './health-checks.ts';
import { explainOomKill, explainTrend, memoryClimbing } from './memory.ts';
import { explainByNode, nodeMetrics } from './nodes.ts';
import { targetAlert, unscrapedPods } from './targets.ts';
import { explainNoSpace, mountedVolumes, volumeFill } from './volumes.ts';

/** Every cluster has the Service default/kubernetes, so it stands for what belongs to no object. */
function serviceSignals(service: KubeObject, world: World): Fault[] {
  const isApiServer = namespaceOf(service) === 'default' && nameOf(service) === 'kubernetes';
  const ofCluster = isApiServer ? compact([controlPlaneFault(world), ...checksOutside(world)]) : [];
  return [...checksOfService(service as Service, world), ...ofCluster];
}

function controlPlaneAlert({ labels }: Alert, world: World): Fault[] {
  return /^(Kube)?(API(Server|Error|Latency|Terminated)|etcd|ClientErrors)/i.test(labels.alertname ?? '')
    ? compact([controlPlaneFault(world)])
    : [];
}

export const metrics: Suite = {
  workloads: [memoryClimbing, mountedVolumes, descriptorsRunningOut, unscrapedPods, checksOfWorkload],
  objects: [
    { group: '', kind: 'PersistentVolumeClaim', analyze: volumeFill },
    { group: '', kind: 'Node', analyze: nodeMetrics },
    { group: '', kind: 'Service', analyze: serviceSignals },
  ],
  alerts: [targetAlert, slownessAlert, certificateAlert, controlPlaneAlert, checksNamedByAlert],
  refiners: [
    explainOomKill,
    explainTrend,
    explainSlowness,
    explainNoSpace,
    explainOpenFiles,
    explainByNode,
    explainByControlPlane,
    explainByCheck,
  ],
};
