import { type Attributes, ROOT_CONTEXT, type Span, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { resourceFromAttributes } from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor, type SpanExporter } from '@opentelemetry/sdk-trace-base';
import manifest from '../../package.json' with { type: 'json' };
import { outcomeOf } from '../domain/calls.ts';
import type { OutsideCall } from '../domain/ports.ts';
import type { Report } from '../domain/report.ts';
import type { Request } from '../domain/request.ts';
import type { ServiceConfig } from '../domain/services.ts';
import type { Channel } from '../domain/work.ts';
import type { GateOptions } from '../evidence/gate.ts';
import { configuredHeaders, readAuthorities } from '../sources/http.ts';

const SHUTDOWN_MS = 2000;

type Investigate<Result> = (request: Request, options: GateOptions) => Promise<Result>;

export interface Traces {
  /** A span for each investigation, with a child for each request that it caused. */
  investigations<Result extends { report: Report }>(investigate: Investigate<Result>): Investigate<Result>;
  deliveries(name: string, channel: Channel): Channel;
  /** Spans that the collector did not take. */
  lost(): number;
  close(): Promise<void>;
}

function createExporter(service: ServiceConfig, onLost: (spans: number) => void): SpanExporter {
  const url = new URL(service.url);
  url.pathname = url.pathname.replace(/(\/v1\/traces)?\/?$/, '/v1/traces');
  const exporter = new OTLPTraceExporter({
    url: url.href,
    headers: async () => configuredHeaders(service),
    timeoutMillis: service.timeout,
    httpAgentOptions: { keepAlive: true, ...(service.caFile && { ca: readAuthorities(service.caFile) }) },
  });
  return {
    export: (spans, done) =>
      exporter.export(spans, (result) => {
        if (result.code !== 0) onLost(spans.length);
        done(result);
      }),
    shutdown: () => exporter.shutdown(),
  };
}

/** An error's message is left out: it has not been redacted. */
async function within<T>(
  span: Span,
  work: () => Promise<T>,
  judge: (result: T) => [Attributes, ok: boolean],
): Promise<T> {
  let ok = false;
  try {
    const result = await work();
    const [attributes, good] = judge(result);
    span.setAttributes(attributes);
    ok = good;
    return result;
  } finally {
    if (!ok) span.setStatus({ code: SpanStatusCode.ERROR });
    span.end();
  }
}

export function openTraces(service: ServiceConfig): Traces {
  let lost = 0;
  const exporter = createExporter(service, (spans) => {
    lost += spans;
  });
  const provider = new BasicTracerProvider({
    resource: resourceFromAttributes({ 'service.name': 'lookout', 'service.version': manifest.version }),
    spanProcessors: [new BatchSpanProcessor(exporter, { scheduledDelayMillis: 1000 })],
  });
  const tracer = provider.getTracer('lookout');

  function addCall(parent: Span, call: OutsideCall): void {
    const { source, method, path, status, ms } = call;
    const attributes = {
      'http.request.method': method,
      'url.path': path.split('?')[0],
      ...(status > 0 && { 'http.response.status_code': status }),
    };
    const options = { kind: SpanKind.CLIENT, startTime: new Date(Date.now() - ms), attributes };
    const span = tracer.startSpan(`${method} ${source}`, options, trace.setSpan(ROOT_CONTEXT, parent));
    if (outcomeOf(call) !== 'ok') span.setStatus({ code: SpanStatusCode.ERROR });
    span.end(new Date());
  }

  return {
    investigations: (investigate) => (request, options) => {
      const span = tracer.startSpan('investigation', { attributes: { 'lookout.cluster': options.cluster.name } });
      function onCall(call: OutsideCall): void {
        addCall(span, call);
        options.onCall?.(call);
      }
      return within(
        span,
        () => investigate(request, { ...options, onCall }),
        ({ report: { id, subject, status } }) => [
          { 'lookout.report.id': id, 'lookout.subject': subject, 'lookout.status': status },
          status !== 'degraded',
        ],
      );
    },
    deliveries: (name, channel) => (message, signal) => {
      const { incident, report, event } = message.notification;
      const attributes = {
        'lookout.channel': name,
        'lookout.event': event,
        'lookout.attempt': message.attempt,
        'lookout.incident.id': incident.id,
        'lookout.report.id': report?.id,
      };
      return within(
        tracer.startSpan('delivery', { kind: SpanKind.CLIENT, attributes }),
        () => channel(message, signal),
        ({ outcome }) => [{ 'lookout.outcome': outcome }, outcome === 'sent'],
      );
    },
    lost: () => lost,
    close: () =>
      new Promise((resolve) => {
        setTimeout(resolve, SHUTDOWN_MS).unref();
        provider.shutdown().then(resolve, () => resolve());
      }),
  };
}
