import { type Pod, qualifiedName } from '../../../domain/objects.ts';
import type { Fault, Site } from '../../fault.ts';
import { severityOf, type Workload } from '../../graph/workloads.ts';
import { timeOf } from '../../time.ts';

/** What an analyzer has to say about a pod. `problem` finishes the title, after the workload's name and its symptom. */
export type PodFault = Omit<Fault, 'object' | 'severity' | 'confidence' | 'title' | 'site'> &
  Partial<Pick<Fault, 'severity' | 'confidence'>> & { problem: string } & Pick<Site, 'container' | 'clues'>;

/** A fault seen in a pod is its workload's. Unless it says otherwise, it is proven, and as old as the pod. */
export function inPod(pod: Pod, workload: Workload, { problem, container, clues, ...fault }: PodFault): Fault {
  return {
    object: workload.ref,
    part: container,
    severity: severityOf(workload),
    confidence: 'high',
    title: `${qualifiedName(workload.ref)} ${fault.symptom}: ${problem}`,
    since: timeOf(pod.metadata?.creationTimestamp),
    ...fault,
    site: { workload, pod, container, clues },
  };
}
