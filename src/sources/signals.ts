import type { HttpService } from '../domain/http.ts';
import type { SignalSource } from '../domain/ports.ts';
import type { ServiceConfig } from '../domain/services.ts';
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
}

export interface Signals {
  signals: SignalSource;
  close(): void;
}

/** The services around one cluster, as one source. Nothing is sent until something is asked. */
export function openServices({ prometheus, loki, grafana, healthChecks = [] }: Services): Signals {
  const opened: HttpService[] = [];
  function open(config: ServiceConfig, largestBody = LARGEST_ANSWER): HttpService {
    const service = openHttpService(config, largestBody);
    opened.push(service);
    return service;
  }
  const checks = healthChecks.map((check) => ({ ...check, service: open(check, LARGEST_HEALTH_PAGE) }));
  const sources = [
    prometheus && prometheusSignals(open(prometheus)),
    loki && lokiSignals(open(loki)),
    grafana && grafanaSignals(open(grafana)),
    checks.length ? healthSignals(checks) : undefined,
  ];
  return {
    signals: (query, now, context) => sources.map((source) => source?.(query, now, context)).find(Boolean),
    close() {
      for (const service of opened) service.close();
    },
  };
}
