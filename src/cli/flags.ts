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

export function sourceFlags(): Option[] {
  return [
    new Option('--from <path>', 'read kubectl output, a dump or a recording, not a cluster (- is stdin; repeatable)')
      .argParser((path, earlier: string[] = []) => [...earlier, path])
      .conflicts(['context', 'kubeconfig']),
    new Option('--context <name>', 'the kubeconfig context, or a configured cluster'),
    new Option('--kubeconfig <file>', 'the kubeconfig (default: KUBECONFIG, then ~/.kube/config)'),
    prometheusFlag(),
    new Option('--config <file>', 'the configuration (default: ./lookout.yaml, if present)'),
  ];
}

export function investigateFlags(): Option[] {
  return [
    new Option('-n, --namespace <name>', "the namespace (default: the context's)").argParser(withoutEquals),
    new Option('-A, --all-namespaces', 'every namespace'),
    new Option('--alert <file>', 'investigate the alerts in an Alertmanager webhook body (- is stdin)'),
    ...sourceFlags(),
    formatFlag(),
    new Option('--record <file>', 'save what was read, redacted, to replay with --from'),
    oneOf(new Option('--fail-on <severity>', 'exit 1 on a finding at least this severe'), severities),
  ];
}
