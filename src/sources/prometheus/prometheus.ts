import type { z } from 'zod';
import type { HttpService } from '../../domain/http.ts';
import type { ReadContext, SignalSource } from '../../domain/ports.ts';
import { mapRead, present, type Read, unknown } from '../../domain/reads.ts';
import type { Series, SignalQuery } from '../../domain/signals.ts';
import { clip, compareText, count } from '../../domain/text.ts';
import { complaintOf, JsonApi } from '../json-api.ts';
import { type Envelope, envelope, rulesData, seriesData, targetsData, valuesData } from './answers.ts';

const MAX_STEPS = 11_000;
const MAX_SERIES = 1000;
const MAX_POINTS = 200_000;

interface Endpoint<T> {
  path: string;
  answer: z.ZodType<Envelope<T>>;
  /** What it serves, if some backends lack it. */
  optional?: string;
}

const instant = { path: 'query', answer: envelope(seriesData) };
const ranged = { ...instant, path: 'query_range' };
const rules = { path: 'rules', answer: envelope(rulesData), optional: 'rules' };
const targets = { path: 'targets', answer: envelope(targetsData), optional: 'scrape targets' };
const values = envelope(valuesData);

/** Prometheus, and what serves its API: Thanos, Mimir, VictoriaMetrics. */
export function prometheusSignals(service: HttpService): SignalSource {
  const api = new JsonApi('Prometheus', service);
  return (query, now, context) => {
    switch (query.type) {
      case 'promql':
        return evaluate(api, query, now, context);
      case 'rules': {
        const { name } = query;
        // Older versions ignore the filter.
        return ask(api, rules, { exclude_alerts: 'true', ...(name && { 'rule_name[]': name }) }, context).then((read) =>
          mapRead(whole(read), (all) => all.filter((rule) => !name || rule.name === name)),
        );
      }
      case 'scrape-targets':
        return ask(api, targets, { state: 'active' }, context).then(whole);
      case 'label-values': {
        const { label, match, seconds } = query;
        const endpoint = { path: `label/${encodeURIComponent(label)}/values`, answer: values };
        const window = { start: String(now / 1000 - seconds), end: String(now / 1000) };
        return ask(api, endpoint, { ...window, ...(match && { 'match[]': match }) }, context).then(whole);
      }
      default:
        return undefined;
    }
  };
}

async function ask<T>(
  api: JsonApi,
  { path, answer, optional }: Endpoint<T>,
  parameters: Record<string, string>,
  context: ReadContext,
): Promise<Read<Envelope<T>>> {
  const reply = await api.get(`/api/v1/${path}`, parameters, context);
  if (reply.state !== 'present') return reply;
  const { status } = reply.value;
  if (optional && [400, 404, 405, 501].includes(status)) {
    return unknown('unavailable', `This Prometheus backend does not serve its ${optional} (${status}).`);
  }
  if ([400, 413, 414, 422, 431].includes(status)) {
    const rejection = complaintOf(reply.value);
    const read = unknown('unavailable', `Prometheus rejected a query (${status}): ${rejection}`);
    // The other statuses are about the request's size, which a rule's own evaluation does not meet.
    return status === 400 || status === 422 ? { ...read, rejection } : read;
  }
  return api.parse(reply.value, answer);
}

function onlyPart(warning: string): string {
  return `Prometheus gave a partial answer: ${clip(warning)}`;
}

/** For answers that are used to prove that something does not exist. */
function whole<T>(read: Read<Envelope<T>>): Read<T> {
  if (read.value?.partial) return unknown('failed', onlyPart(read.value.partial));
  return mapRead(read, ({ data }) => data);
}

async function evaluate(
  api: JsonApi,
  { expr, range, offset = 0 }: Extract<SignalQuery, { type: 'promql' }>,
  now: number,
  context: ReadContext,
): Promise<Read<Series[]>> {
  const end = now / 1000 - offset;
  const common = { query: expr, limit: String(MAX_SERIES + 1) };
  const read = await (range
    ? ask(api, ranged, { ...common, ...windowOf(range, end) }, context)
    : ask(api, instant, { ...common, time: end.toFixed(3) }, context));
  if (!read.value?.data.length) return whole(read);
  const { data, partial } = read.value;
  const kept = bounded(data);
  const cut = kept.length < data.length && `Only ${count(kept.length, 'series', 'series')} were read; there are more.`;
  const incomplete = cut || (partial && onlyPart(partial));
  return present(incomplete ? kept.map((series) => ({ ...series, incomplete })) : kept);
}

/** A whole number of steps, so that the last point is at the end. `nocache` stops VictoriaMetrics from moving them. */
function windowOf(range: { seconds: number; step: number }, end: number): Record<string, string> {
  const step = Math.max(1, Math.ceil(range.step), Math.ceil(range.seconds / MAX_STEPS));
  const start = end - Math.floor(range.seconds / step) * step;
  return { start: start.toFixed(3), end: end.toFixed(3), step: String(step), nocache: '1' };
}

/** In the order of their labels, which Prometheus does not keep for an instant query. */
function bounded(all: Series[]): Series[] {
  let points = 0;
  return all
    .slice(0, MAX_SERIES)
    .map((series) => ({ series, key: JSON.stringify(series.labels) }))
    .sort((a, b) => compareText(a.key, b.key))
    .map(({ series }) => series)
    .filter((series, index) => {
      points += series.points.length;
      return index === 0 || points <= MAX_POINTS;
    });
}
