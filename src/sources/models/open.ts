import type { HttpReply, HttpService } from '../../domain/http.ts';
import type { Model, ModelReply, ModelRequest } from '../../domain/model.ts';
import type { OutsideCall } from '../../domain/ports.ts';
import { openHttpService } from '../http.ts';
import { observedService } from '../observed-http.ts';
import { type ModelConfig, serviceOf } from './config.ts';
import { type Feature, featuresFor, refusedFeature } from './features.ts';
import { answerOf, sdkCall } from './messages.ts';
import { dialects } from './providers.ts';
import { type Complaint, complaintIn, knownRefusal, otherRefusal, silence } from './refusals.ts';

const largestReplyMiB = 2;

/** The SDK is never told the address or the key, and with these set it looks for neither in the environment. */
const placeholders = { baseURL: 'https://model.invalid', apiKey: 'unused' };

/** Takes the path, the body and the protocol's headers from what the SDK would send. */
function forward(http: HttpService, url: string, init: RequestInit, signal: AbortSignal): Promise<HttpReply> {
  const headers = [...new Headers(init.headers)].filter(([name]) => name.startsWith('anthropic-'));
  const json: unknown = JSON.parse(String(init.body));
  return http.request({
    method: 'POST',
    path: new URL(url).pathname,
    headers: Object.fromEntries(headers),
    json,
    signal,
  });
}

function problemWith(reply: HttpReply): ModelReply | Complaint | undefined {
  if (!reply.answered) return silence(reply);
  if (reply.cut) return { outcome: 'failed', reason: `The model's reply is larger than ${largestReplyMiB} MiB.` };
  return complaintIn(reply);
}

/** The headers' short values, such as a tenant, are ordinary words. */
function secretsOf({ token, basicAuth, headers = {} }: ModelConfig): string[] {
  const values = [token, basicAuth?.password, ...Object.values(headers)].map((secret) => secret?.() ?? '');
  return values.filter((value) => value.length >= 6);
}

/**
 * The SDK only translates: its providers are called directly, so nothing retries, validates or runs a tool.
 * A request that is refused for an optional feature is sent again without it, and what then works is remembered.
 */
export function openModel(
  config: ModelConfig,
  onCall: (call: OutsideCall) => void = () => {},
): { model: Model; close(): void } {
  const http = observedService(openHttpService(serviceOf(config), largestReplyMiB * 2 ** 20), 'model', onCall);
  const dialect = dialects[config.provider];
  const unsupported = new Set<Feature>();

  async function send(
    request: ModelRequest,
    features: Set<Feature>,
    signal: AbortSignal,
  ): Promise<ModelReply | Complaint> {
    let problem: ModelReply | Complaint | undefined = {
      outcome: 'failed',
      reason: `The request cannot be put in the form that ${config.provider} takes.`,
    };
    const fetch: typeof globalThis.fetch = async (url, init = {}) => {
      const reply = await forward(http, String(url), init, signal);
      problem = problemWith(reply);
      if (problem || !reply.answered) throw new Error('No answer to read.');
      return new Response(reply.body);
    };
    try {
      const call = { ...sdkCall(request, features), ...dialect.options(features, request.maxOutputTokens) };
      return answerOf(await dialect.open(config.name, { ...placeholders, fetch }).doGenerate(call));
    } catch {
      // The SDK's own errors quote the whole prompt and reply.
      const reason = `The reply is not one of the ${config.provider} API. Check model.provider and model.url.`;
      return problem ?? { outcome: 'failed', reason };
    }
  }

  const model: Model = async (request, signal) => {
    const wanted = featuresFor(config, request);
    const features = new Set(wanted.filter((feature) => !unsupported.has(feature)));
    for (;;) {
      const result = await send(request, features, signal);
      if ('outcome' in result) {
        const dropped = result.outcome === 'answered' ? wanted.filter((feature) => !features.has(feature)) : [];
        for (const feature of dropped) unsupported.add(feature);
        return result;
      }
      const known = knownRefusal(result);
      if (known) return known;
      const refused = refusedFeature(result, features);
      if (!refused) return otherRefusal(result, secretsOf(config));
      features.delete(refused);
    }
  };

  return { model, close: http.close };
}
