import type { ServiceConfig } from '../../domain/services.ts';

export const providers = ['openai-compatible', 'openai', 'azure', 'anthropic', 'google'] as const;
export type Provider = (typeof providers)[number];

export interface ModelConfig extends Omit<ServiceConfig, 'timeout'> {
  provider: Provider;
  name: string;
  /** False asks the server to turn thinking off. */
  thinking?: boolean | undefined;
  /** Without it, only the caller's signal ends a request. */
  timeout?: number | undefined;
}

const hour = 3_600_000;

/** Where three of the providers expect an API key. The others take it as a bearer token. */
const keyHeaders: Record<string, string> = { azure: 'api-key', anthropic: 'x-api-key', google: 'x-goog-api-key' };

/** The API is under /openai/v1, and Azure's portal shows the address without it. */
function azureBase(address: string): string {
  const url = new URL(address);
  url.pathname = url.pathname.replace(/(\/openai(\/v1)?)?\/?$/, '/openai/v1');
  return url.href;
}

/** How to reach the model's API, with the token where its provider expects it. */
export function serviceOf(config: Omit<ModelConfig, 'provider'> & { provider: string }): ServiceConfig {
  const { provider, token, basicAuth, headers, caFile, timeout = hour } = config;
  const url = provider === 'azure' ? azureBase(config.url) : config.url;
  const keyHeader = keyHeaders[provider];
  if (!token || !keyHeader) return { url, token, basicAuth, headers, caFile, timeout };
  return { url, headers: { ...headers, [keyHeader]: token }, caFile, timeout };
}
