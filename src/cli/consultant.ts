import type { OutsideCall } from '../domain/ports.ts';
import type { Engine } from '../domain/runs.ts';
import type { Consultant } from '../incidents/consult.ts';
import { openHttpService } from '../sources/http.ts';
import { serviceOf } from '../sources/models/config.ts';
import { observedService } from '../sources/observed-http.ts';
import type { Config } from './config/schema.ts';

type OnCall = (call: OutsideCall) => void;

async function openEngine(
  config: NonNullable<Config['model']>,
  onCall: OnCall,
): Promise<{ engine: Engine; close(): void }> {
  const { provider, name, contextTokens } = config;
  const budget = { ...config.budget, contextTokens };
  if (provider === 'holmes') {
    const { holmesEngine } = await import('../engines/holmes.ts');
    const http = observedService(openHttpService(serviceOf(config)), 'holmes', onCall);
    return { engine: holmesEngine({ http, name, budget }), close: http.close };
  }
  const { openModel } = await import('../sources/models/open.ts');
  const { builtInEngine } = await import('../engines/built-in.ts');
  const { limitsOf } = await import('./model-limits.ts');
  const { model, close } = openModel({ ...config, provider }, onCall);
  return { engine: builtInEngine({ model, name, budget, limits: limitsOf(config) }), close };
}

/** Undefined with no model, or with `use: never`. It contacts nothing until it is consulted. The caller closes it. */
export async function openConsultant(
  config: Config,
  { onCall = () => {} }: { onCall?: OnCall | undefined } = {},
): Promise<(Consultant & { close(): Promise<void> }) | undefined> {
  const { model, deadlines } = config;
  if (!model || model.use === 'never') return undefined;
  const { engine, close } = await openEngine(model, onCall);
  // HolmesGPT has tools of its own, and cannot call Lookout's.
  const wantsMcp = engine.kind === 'built-in' && config.mcp.length > 0;
  const mcp = wantsMcp ? (await import('../sources/mcp/open.ts')).openMcp(config.mcp, onCall) : undefined;
  return {
    engine,
    use: model.use,
    deadlineMs: deadlines.engine,
    outsideTools: mcp?.tools,
    async close() {
      close();
      await mcp?.close();
    },
  };
}
