import { nameOf, type Objects, qualifiedName, refOf } from '../../../domain/objects.ts';
import { clip } from '../../../domain/text.ts';
import type { Citation } from '../../../evidence/book.ts';
import { touching } from '../../changes/touches.ts';
import { citeObject } from '../../cite.ts';
import { compact } from '../../collections.ts';
import type { Fault, Lead, ObjectAnalyzer } from '../../fault.ts';
import type { Workload } from '../../graph/workloads.ts';
import { kubectlOn } from '../../kubectl.ts';
import { timeOf } from '../../time.ts';
import type { World } from '../../world.ts';
import { type Backend, backendAt, flawOf } from './backend.ts';

const kinds = ['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration'] as const;
type Configuration = Objects[(typeof kinds)[number]];
type Webhook = NonNullable<Configuration['webhooks']>[number];

function backendOf({ clientConfig }: Webhook): Backend | undefined {
  const service = clientConfig?.service;
  return service && backendAt(service.namespace, service.name, service.port ?? 443);
}

function leadTo(backend: Backend | undefined): Lead[] {
  return backend ? [{ to: backend.service, link: `calls Service ${qualifiedName(backend.service)}` }] : [];
}

/** Leads from a refused workload to the webhook that could not be called, and on to its backend. */
export function withWebhook(fault: Fault, said: string, _workload: Workload, world: World): Fault {
  const name = /webhook "([^"]+)"/.exec(said)?.[1];
  const [root] = kinds
    .flatMap((kind): Configuration[] => world.optional(() => world.list(kind).value) ?? [])
    .flatMap((configuration) =>
      (configuration.webhooks ?? [])
        .filter((webhook) => webhook.name === name)
        .map((webhook) => failing(configuration, webhook, world, said, fault.evidence)),
    );
  const [, service, namespace] = /https:\/\/([\w-]+)\.([\w-]+)\.svc/.exec(said) ?? [];
  const leads = root
    ? [{ link: `needs admission webhook ${name}`, fault: root }]
    : leadTo(service ? backendAt(namespace, service) : undefined);
  return { ...fault, touches: undefined, leads };
}

function failing(
  configuration: Configuration,
  webhook: Webhook,
  world: World,
  said = '',
  evidence: Citation[] = [],
): Fault {
  const backend = backendOf(webhook);
  const flaw = backend && flawOf(world, backend);
  const tls = /x509: .*|tls: .*|server gave HTTP response to HTTPS client|unable to load root certificates/.exec(said);
  const error = said.replace(/^.*?(Post "[^"]*"|failed to call webhook): (Post "[^"]*": )?/, '');
  const where = backend ? `Service ${qualifiedName(backend.service)}` : (webhook.clientConfig?.url ?? 'its backend');
  const problem = flaw?.problem ?? (tls ? `TLS to ${where} fails (${clip(tls[0], 120)})` : `${where} does not answer`);
  const object = refOf(configuration);
  const fix = tls
    ? 'Renew its serving certificate and match the caBundle to it'
    : `Restore ${where} or correct the reference`;
  return {
    cause: tls && !flaw ? 'webhook-tls-failed' : 'webhook-unavailable',
    object,
    severity: 'warning',
    confidence: flaw || tls ? 'high' : 'medium',
    title: `Admission webhook ${nameOf(configuration)} blocks requests: ${problem}`,
    explanation: `Webhook ${webhook.name} has failurePolicy Fail, so the API server refuses what it matches while the call fails${error ? `: ${clip(error, 300)}` : ''}.${flaw?.instead ?? ''}`,
    symptom: 'cannot be called',
    evidence: compact([
      ...evidence,
      citeObject(configuration, {
        webhook: webhook.name,
        failurePolicy: webhook.failurePolicy,
        service: webhook.clientConfig?.service,
      }),
      ...(flaw?.evidence ?? []),
    ]),
    remedy: {
      summary: `${fix}. If it is no longer used, delete the configuration; failurePolicy: Ignore lets requests through unchecked.`,
      commands: [kubectlOn(object, 'describe')],
    },
    // A webhook that blocks its own pods makes a loop, which is blamed on its earliest member.
    since: flaw || tls ? undefined : timeOf(configuration.metadata?.creationTimestamp),
    touches: touching([/clientConfig|failurePolicy/, 2]),
    leads: flaw || tls ? [] : leadTo(backend),
  };
}

/** A webhook whose Service is gone blocks requests before any workload shows it. */
export const orphanedWebhooks = kinds.map(
  (kind): ObjectAnalyzer<Configuration> => ({
    group: 'admissionregistration.k8s.io',
    kind,
    analyze: (configuration, world) =>
      (configuration.webhooks ?? [])
        .filter((webhook) => {
          const backend = backendOf(webhook);
          return webhook.failurePolicy !== 'Ignore' && webhook.rules?.length && backend && flawOf(world, backend);
        })
        .map((webhook) => failing(configuration, webhook, world)),
  }),
);
