import { z } from 'zod';
import type { Check } from '../domain/checks.ts';
import type { HttpRequest } from '../domain/http.ts';
import { parseObject } from '../domain/json.ts';
import { didYouMean } from '../domain/near.ts';
import type { ServiceConfig } from '../domain/services.ts';
import { openHttpService } from '../sources/http.ts';
import { serviceOf } from '../sources/models/config.ts';
import type { Config } from './config/schema.ts';
import { checkService, type Probe } from './doctor-services.ts';

type ModelSection = NonNullable<Config['model']>;
type Doubt = Pick<Check, 'status' | 'detail' | 'fix'>;

/** Each asks about models, and so spends no token. */
function probeFor({ provider, name }: ModelSection): Probe {
  const get = (path: string): HttpRequest => ({ method: 'GET', path });
  if (provider === 'holmes') {
    return { request: get('/api/model'), body: /"model_name"/, address: 'End url just before /api.' };
  }
  if (provider === 'openai-compatible' || provider === 'azure') {
    const address = 'End url just before /chat/completions, which is usually with /v1.';
    return { request: get('/models'), body: /"data"\s*:/, address };
  }
  const headers: Record<string, string> = provider === 'anthropic' ? { 'anthropic-version': '2023-06-01' } : {};
  return {
    request: { ...get(`/models/${encodeURIComponent(name.replace(/^models\//, ''))}`), headers },
    body: /"(id|name)"\s*:/,
    address: "Check name and token, and that url ends with the API's version.",
  };
}

const listing = z.object({
  data: z.array(z.object({ id: z.string(), owned_by: z.unknown().optional(), max_model_len: z.number().nullish() })),
});
const llamaProps = z.object({ default_generation_settings: z.object({ n_ctx: z.number() }) });
const ollamaLoaded = z.object({
  models: z.array(z.object({ name: z.string(), context_length: z.number().optional() })),
});

async function read<T>(
  config: ServiceConfig,
  path: string,
  schema: z.ZodType<T>,
): Promise<{ status?: number; found?: T }> {
  const service = openHttpService(config);
  const reply = await service.request({ method: 'GET', path }).finally(service.close);
  return reply.answered ? { status: reply.status, found: schema.safeParse(parseObject(reply.body)).data } : {};
}

function windowDoubt(
  { contextTokens }: ModelSection,
  window: number | null | undefined,
  raise: string,
): Doubt | undefined {
  if (!window || window >= contextTokens) return undefined;
  return {
    status: 'warning',
    detail: `Its window is ${window} tokens, but contextTokens is ${contextTokens}.`,
    fix: `Set model.contextTokens to ${window}, or raise ${raise}.`,
  };
}

/** Only self-hosted servers tell their window, each in a place of its own. */
async function doubtAbout(model: ModelSection, service: ServiceConfig): Promise<Doubt | undefined> {
  const url = new URL(service.url);
  url.pathname = url.pathname.replace(/\/v1\/?$/, '');
  const root = { ...service, url: url.href };
  const [models, llama, ollama] = await Promise.all([
    read(service, '/models', listing),
    read(root, '/props', llamaProps),
    read(root, '/api/ps', ollamaLoaded),
  ]);
  // llama.cpp answers to any name, and lists its model to anyone.
  if (llama.found) return windowDoubt(model, llama.found.default_generation_settings.n_ctx, "the server's --ctx-size");
  if (llama.status === 401 && models.found?.data[0]?.owned_by === 'llamacpp') {
    return {
      status: 'failed',
      detail: 'It rejects the credentials.',
      fix: "Set model.token to the server's --api-key.",
    };
  }
  const isIt = (name: string): boolean => name === model.name || name === `${model.name}:latest`;
  const names = models.found?.data.map(({ id }) => id) ?? [];
  const listed = models.found?.data.find(({ id }) => isIt(id));
  if (!listed) {
    const fix = didYouMean(model.name, names) ?? 'Set model.name to one that the server lists.';
    return { status: 'warning', detail: `It does not list the model "${model.name}".`, fix };
  }
  if (!ollama.found) return windowDoubt(model, listed.max_model_len, "the server's --max-model-len");
  const window = ollama.found.models.find(({ name }) => isIt(name))?.context_length;
  if (window) return windowDoubt(model, window, 'OLLAMA_CONTEXT_LENGTH, since Ollama drops what does not fit');
  return {
    status: 'warning',
    detail: 'Ollama tells the window only of a loaded model, and silently drops what does not fit.',
    fix: `Set OLLAMA_CONTEXT_LENGTH to at least ${model.contextTokens}, load the model and check again.`,
  };
}

export async function checkModel(model: ModelSection, timeout: number): Promise<Check> {
  const service = serviceOf({ ...model, timeout });
  const check = await checkService('model', service, probeFor(model));
  if (check.status !== 'ok' || model.provider !== 'openai-compatible') return check;
  const doubt = await doubtAbout(model, service);
  return doubt ? { ...check, ...doubt, detail: `${check.detail} ${doubt.detail}` } : check;
}
