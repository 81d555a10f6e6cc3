import type { Check } from '../domain/checks.ts';
import { messageOf } from '../domain/errors.ts';
import type { HttpService } from '../domain/http.ts';
import type { OutsideCall } from '../domain/ports.ts';
import type { ServiceConfig } from '../domain/services.ts';
import { count } from '../domain/text.ts';
import type { Store } from '../domain/work.ts';
import { createMeaning, type Meaning } from '../knowledge/memory/meaning.ts';
import { openEmbedder } from '../sources/embeddings/embeddings.ts';
import { openHttpService } from '../sources/http.ts';
import { observedService } from '../sources/observed-http.ts';
import { Qdrant } from '../sources/qdrant/qdrant.ts';
import type { Config } from './config/schema.ts';

/** Undefined without `memory.embeddings`. It makes no request yet, so a service that is down stops nothing. */
export async function openMeaning(
  config: Pick<Config, 'memory' | 'redact'>,
  store: Pick<Store, 'vectors'>,
  onCall: (call: OutsideCall) => void = () => undefined,
): Promise<(Meaning & { close(): void }) | undefined> {
  const { embeddings, qdrant } = config.memory ?? {};
  if (!embeddings) return undefined;
  const services: HttpService[] = [];
  function open(name: string, service: ServiceConfig): HttpService {
    const opened = observedService(openHttpService(service), name, onCall);
    services.push(opened);
    return opened;
  }
  const { ledger } = store.vectors;
  const embedder = openEmbedder(open('embeddings', embeddings), embeddings.name);
  const shelf = qdrant ? new Qdrant(open('qdrant', qdrant), qdrant.collection, ledger.hasUsed) : store.vectors.shelf;
  return {
    ...createMeaning({ embedder, shelf, ledger, redact: config.redact.patterns }),
    close() {
      for (const service of services) service.close();
    },
  };
}

async function check(
  name: string,
  config: ServiceConfig,
  ask: (service: HttpService, signal: AbortSignal) => Promise<string>,
): Promise<Check> {
  const { origin } = new URL(config.url);
  try {
    const service = openHttpService(config);
    const said = await ask(service, new AbortController().signal).finally(service.close);
    return { name, status: 'ok', detail: `${origin} ${said}.` };
  } catch (error) {
    const [, what, fix] = /^(.*?\.) (.+)$/.exec(messageOf(error)) ?? [];
    const otherwise = 'Check url, and that firewalls and NetworkPolicies allow the traffic.';
    return { name, status: 'failed', detail: `${origin}: ${what ?? messageOf(error)}`, fix: fix ?? otherwise };
  }
}

/** Embeds one word, and reads the collection's description. */
export function checkMeaning({ memory }: Pick<Config, 'memory'>): Promise<Check>[] {
  const { embeddings, qdrant } = memory ?? {};
  return [
    embeddings &&
      check('memory.embeddings', embeddings, async (service, signal) => {
        return `gives vectors of ${await openEmbedder(service, embeddings.name).size(signal)} dimensions`;
      }),
    qdrant &&
      check('memory.qdrant', qdrant, async (service, signal) => {
        const found = await new Qdrant(service, qdrant.collection, async () => false).inspect(signal);
        if (!found) return `answers. lookout serve will make ${qdrant.collection}; the right to do so is untested`;
        return `holds ${count(found.points ?? 0, 'vector')} in ${qdrant.collection}`;
      }),
  ].filter((started) => started !== undefined);
}
