import { nameOf, namespaceOf, type Pod } from '../../../domain/objects.ts';
import { clip } from '../../../domain/text.ts';
import { touchingContainer } from '../../changes/touches.ts';
import type { Fault } from '../../fault.ts';
import { citeStatus, containersOf, describeContainer } from '../../graph/containers.ts';
import type { Workload } from '../../graph/workloads.ts';
import { kubectl } from '../../kubectl.ts';
import { inPod } from './in-pod.ts';

/** The kubelet or the runtime refuses to create a container, for another reason than a missing ConfigMap or Secret. */
export function notCreated(pod: Pod, workload: Workload): Fault[] {
  return containersOf(pod).flatMap((container) => {
    const { reason = '', message = '' } = container.status.state?.waiting ?? {};
    const refused = reason === 'CreateContainerConfigError' || reason === 'CreateContainerError';
    if (!refused || /(configmap|secret)s? "[^"]+" not found|couldn't find key|failed to sync \w+ cache/i.test(message))
      return [];
    const said = clip(message.replace(/ \(pod: .*$/, ''), 240);
    const asRoot = /runAsNonRoot|non-root policy/.test(message);
    const noCommand = /no command specified|executable file not found|executable file `/.test(message);
    const [cause, fix, fields] = asRoot
      ? ([
          'security-context-refused',
          'Set a numeric runAsUser other than 0, or use an image that does not run as root.',
          /securityContext|\.image$/,
        ] as const)
      : noCommand
        ? ([
            'bad-command',
            'Give the container a command that exists in its image.',
            /\.(command|args|image)\b/,
          ] as const)
        : ([
            'container-not-created',
            "Correct what the kubelet's message names.",
            /securityContext|volumeMounts|\.env|\.image$/,
          ] as const);
    return [
      inPod(pod, workload, {
        cause,
        container: container.name,
        symptom: 'cannot start',
        problem: clip(said, 120) || reason,
        explanation: `The kubelet cannot create ${describeContainer(container)}: ${said || reason}.`,
        evidence: [citeStatus(container)],
        remedy: { summary: fix, commands: [kubectl(namespaceOf(pod), 'describe', 'pod', nameOf(pod))] },
        touches: touchingContainer(container.name, [fields, 2]),
      }),
    ];
  });
}
