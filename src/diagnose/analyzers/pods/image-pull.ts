import { nameOf, namespaceOf, type Pod } from '../../../domain/objects.ts';
import { clip } from '../../../domain/text.ts';
import { touchingContainer } from '../../changes/touches.ts';
import { citeEvents } from '../../cite.ts';
import { aboutContainer, eventsOf } from '../../events.ts';
import type { Fault } from '../../fault.ts';
import { citeStatus, containersOf, describeContainer, type PodContainer } from '../../graph/containers.ts';
import type { Workload } from '../../graph/workloads.ts';
import { kubectl } from '../../kubectl.ts';
import type { World } from '../../world.ts';
import { inPod } from './in-pod.ts';

interface Refusal {
  cause: string;
  says: RegExp;
  problem(image: string): string;
  fix: string;
}

/** In order: a registry that answered "not found" was reached, whatever else the message mentions. */
const refusals: Refusal[] = [
  {
    cause: 'image-name-invalid',
    says: /InvalidImageName|invalid reference format|couldn't parse image/i,
    problem: (image) => `"${image}" is not a valid image name`,
    fix: 'Correct the image name; look for upper case, spaces or a variable that was not filled in.',
  },
  {
    cause: 'image-not-found',
    says: /ErrImageNeverPull|pull policy of Never/i,
    problem: (image) => `image ${image} is not on the node, and imagePullPolicy is Never`,
    fix: 'Load the image onto the nodes, or let the kubelet pull it.',
  },
  {
    cause: 'wrong-architecture',
    says: /no match for platform|no matching manifest|no image found in (manifest list|image index)/i,
    problem: (image) => `image ${image} is not built for the node's architecture`,
    fix: "Build the image for the node's platform, or select nodes that match it.",
  },
  {
    cause: 'image-registry-rate-limited',
    says: /toomanyrequests|too many requests|rate limit|pull QPS exceeded/i,
    problem: (image) => `pulls of ${image} are rate-limited`,
    fix: 'Pull with an account that has a higher limit, or through a mirror.',
  },
  {
    cause: 'image-pull-denied',
    says: /unauthorized|forbidden|authentication required|denied|authorization failed|no basic auth credentials|insufficient_scope/i,
    problem: (image) => `the registry refuses access to ${image}`,
    fix: 'Give the pod an imagePullSecret that may read this repository, and check that the repository exists.',
  },
  {
    cause: 'image-not-found',
    says: /not found|manifest unknown|name unknown|does not exist|code = NotFound/i,
    problem: (image) => `image ${image} does not exist`,
    fix: 'Use a tag that exists, or push this one.',
  },
  {
    cause: 'image-registry-unreachable',
    says: /no such host|timeout|timed out|connection re(fused|set)|unreachable|no route|deadline exceeded|x509|tls:|server misbehaving|dial tcp|HTTP response to HTTPS|bad gateway|unavailable|\bEOF\b/i,
    problem: (image) => `image ${image} cannot be pulled, as its registry cannot be reached`,
    fix: "Check the image name and its registry host, then the node's DNS, network and trust in the registry's certificate.",
  },
];

export function imagePull(pod: Pod, workload: Workload, world: World): Fault[] {
  return containersOf(pod)
    .filter(({ status }) => /Image|RegistryUnavailable|SignatureValidation/.test(status.state?.waiting?.reason ?? ''))
    .map((container) => explain(container, workload, world));
}

function explain(container: PodContainer, workload: Workload, world: World): Fault {
  const { pod, name, spec, status } = container;
  const image = spec.image ?? '';
  const events = aboutContainer(eventsOf(world, pod, 'Failed', 'InspectFailed', 'ErrImageNeverPull'), name);
  // "Back-off pulling image" and "Error: ErrImagePull" say only that a pull failed.
  const event = events.find(({ message = '' }) => !message.startsWith('Error: '));
  const message = event?.message ?? status.state?.waiting?.message ?? '';
  // Quoted names and URLs are the user's words, and may hold any of the patterns.
  const said = `${status.state?.waiting?.reason} ${message.replaceAll(image, '').replace(/"[^"]*"/g, '')}`;
  const refusal = refusals.find(({ says }) => says.test(said));
  const [noSecret] = eventsOf(world, pod, 'FailedToRetrieveImagePullSecret');
  const missing = /\((.+)\)/.exec(noSecret?.message ?? '')?.[1];
  const denied = refusal?.cause === 'image-pull-denied';
  const credentials = missing
    ? ` Its pull secret ${missing} does not exist.`
    : denied && !pod.spec?.imagePullSecrets?.length
      ? ' The pod has no imagePullSecrets.'
      : '';
  const caveat =
    denied && !missing ? ' Some registries give the same answer for a repository that does not exist.' : '';
  const answer = refusal ? `: ${lastClauses(message)}.` : '. The reason is no longer recorded.';
  return inPod(pod, workload, {
    cause: refusal?.cause ?? (missing ? 'image-pull-denied' : 'image-pull-failed'),
    confidence: refusal ? 'high' : 'medium',
    container: name,
    symptom: 'cannot start',
    problem: `${refusal?.problem(image) ?? `image ${image} cannot be pulled`}${denied && missing ? `, and pull secret ${missing} is missing` : ''}`,
    explanation: `The kubelet cannot pull ${image} for ${describeContainer(container)}${answer}${credentials}${caveat}`,
    evidence: [...citeEvents(event, noSecret), citeStatus(container, { image })],
    remedy: {
      summary:
        denied && missing
          ? `Create Secret ${missing} in namespace ${namespaceOf(pod)}, or correct its name.`
          : (refusal?.fix ?? 'Check the image name, the credentials and the way to the registry.'),
      commands: [kubectl(namespaceOf(pod), 'describe', 'pod', nameOf(pod))],
    },
    touches: touchingContainer(
      name,
      [/\.image(PullPolicy)?$/, 2],
      [/imagePullSecrets|serviceAccountName/, denied ? 2 : 0],
    ),
  });
}

/** Runtimes wrap an error five deep; the end says what happened. */
function lastClauses(message: string): string {
  return clip(message.split(': ').slice(-3).join(': ').replace(/\.$/, ''), 240);
}
