import { kubectl, labPath } from '../../test/live/testing/lab.ts';

/** What a person runs to diagnose a restarting Deployment, with no time for typing or reading. */
export async function diagnoseByHand(namespace: string, deployment: string, pod: string): Promise<void> {
  const commands = [
    ['get', 'pods'],
    ['describe', 'pod', pod],
    ['get', 'events'],
    ['logs', pod],
    ['logs', pod, '--previous'],
    ['rollout', 'history', `deploy/${deployment}`],
  ];
  for (const command of commands)
    await kubectl(namespace, '--kubeconfig', labPath('LAB_READONLY_KUBECONFIG'), ...command);
}
