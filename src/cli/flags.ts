import { Option } from 'commander';
import type { Format } from '../channels/render/render.ts';
import { LookoutError } from '../domain/errors.ts';
import { didYouMean } from '../domain/near.ts';
import { severities } from '../domain/report.ts';

const formats: readonly Format[] = ['text', 'markdown', 'json'];

/** kubectl takes `-n=shop`; commander leaves the sign on the value. */
function withoutEquals(value: string): string {
  return value.replace(/^=/, '');
}

export function oneOf(option: Option, choices: readonly string[]): Option {
  return option.choices(choices).argParser((typed) => {
    const value = withoutEquals(typed).toLowerCase();
    if (choices.includes(value)) return value;
    throw new LookoutError('input', {
      message: `${option.long} must be one of ${choices.join(', ')}, not "${withoutEquals(typed)}".`,
      hint: didYouMean(value, choices),
    });
  });
}

export function formatFlag(): Option {
  return oneOf(new Option('-o, --format <format>', 'how to print the report').default('text'), formats);
}

function httpAddress(typed: string): string {
  const url = typed.trim();
  if (/^https?:\/\//i.test(url) && URL.canParse(url)) return url;
  throw new LookoutError('input', {
    message: '--prometheus must be a URL that starts with http(s)://.',
    hint: 'Try --prometheus http://localhost:9090.',
  });
}

export function prometheusFlag(): Option {
  return new Option('--prometheus <url>', 'read metrics and alert rules from this Prometheus').argParser(httpAddress);
}

function contextName(typed: string): string {
  if (typed.trim() !== '') return typed;
  throw new LookoutError('input', { message: '--context needs a name.', hint: 'See "kubectl config get-contexts".' });
}

function oneContext(typed: string, earlier: string | undefined): string {
  if (earlier === undefined || earlier === typed) return typed;
  throw new LookoutError('input', {
    message: `This command reads one cluster, and --context names "${earlier}" and "${typed}".`,
    hint: 'Run it once for each.',
  });
}

/** Where a command that reads one cluster reads from. */
export function sourceFlags(): Option[] {
  return [
    new Option('--from <path>', 'read kubectl output, a dump or a recording, not a cluster (- is stdin; repeatable)')
      .argParser((path, earlier: string[] = []) => [...earlier, path])
      .conflicts(['context', 'kubeconfig']),
    new Option('--context <name>', 'the kubeconfig context, or a configured cluster').argParser(oneContext),
    new Option('--kubeconfig <file>', 'the kubeconfig (default: KUBECONFIG, then ~/.kube/config)'),
    prometheusFlag(),
    new Option('--config <file>', 'the configuration (default: ./lookout.yaml, if present)'),
  ];
}

/** In place of `sourceFlags`, for a command that reads any number of clusters. */
export function fleetFlags(): Option[] {
  const several = [
    new Option('--context <name>', 'a kubeconfig context, or a configured cluster (repeatable)').argParser(
      (name, earlier: string | string[] | undefined) =>
        earlier === undefined ? name : [earlier, name].flat().map(contextName),
    ),
    new Option('--all-contexts', 'every configured cluster, or else every context').conflicts(['context', 'from']),
  ];
  return sourceFlags().flatMap((option) => (option.name() === 'context' ? several : [option]));
}

export function investigateFlags(): Option[] {
  return [
    new Option('-n, --namespace <name>', "the namespace (default: the context's)").argParser(withoutEquals),
    new Option('-A, --all-namespaces', 'every namespace'),
    new Option('--alert <file>', 'investigate the alerts in an Alertmanager webhook body (- is stdin)'),
    ...fleetFlags(),
    formatFlag(),
    new Option('--record <file>', 'save what was read, redacted, to replay with --from'),
    oneOf(new Option('--fail-on <severity>', 'exit 1 on a finding at least this severe'), severities),
  ];
}
