import type { RepositoryConfig } from '../domain/git.ts';
import type { HttpService } from '../domain/http.ts';
import type { SignalSource } from '../domain/ports.ts';
import type { ServiceConfig } from '../domain/services.ts';
import { gitSignals } from './git/signals.ts';
import { grafanaSignals } from './grafana/grafana.ts';
import { healthSignals } from './health/health.ts';
import { openHttpService } from './http.ts';
import { lokiSignals } from './loki/loki.ts';
import { prometheusSignals } from './prometheus/prometheus.ts';

const LARGEST_ANSWER = 32 * 2 ** 20;
const LARGEST_HEALTH_PAGE = 2 ** 20;

export interface Services {
  prometheus?: ServiceConfig;
  loki?: ServiceConfig;
  grafana?: ServiceConfig;
  healthChecks?: (ServiceConfig & { name: string })[];
  repositories?: RepositoryConfig[];
}

export interface Signals {
  signals: SignalSource;
  services: string[];
  repositories: string[];
  close(): void;
}

/** The services around one cluster, as one source. Nothing is sent until something is asked. */
export function openServices({ prometheus, loki, grafana, healthChecks = [], repositories = [] }: Services): Signals {
  const opened: HttpService[] = [];
  function open(config: ServiceConfig, largestBody = LARGEST_ANSWER): HttpService {
    const service = openHttpService(config, largestBody);
    opened.push(service);
    return service;
  }
  const checks = healthChecks.map((check) => ({ ...check, service: open(check, LARGEST_HEALTH_PAGE) }));
  const git = repositories.length ? gitSignals(repositories) : undefined;
  const sources = Object.entries({
    prometheus: prometheus && prometheusSignals(open(prometheus)),
    loki: loki && lokiSignals(open(loki)),
    grafana: grafana && grafanaSignals(open(grafana)),
    'health-checks': checks.length ? healthSignals(checks) : undefined,
    git: git?.signals,
  });
  return {
    signals: (query, now, context) => sources.map(([, source]) => source?.(query, now, context)).find(Boolean),
    services: sources.flatMap(([name, source]) => (source ? [name] : [])),
    repositories: repositories.map(({ name }) => name),
    close() {
      git?.close();
      for (const service of opened) service.close();
    },
  };
}
