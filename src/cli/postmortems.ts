import { postmortemMarkdown } from '../channels/render/postmortem.ts';
import type { Check } from '../domain/checks.ts';
import type { OutsideCall } from '../domain/ports.ts';
import type { Store } from '../domain/work.ts';
import { type Destination, keepWriting, type ScribeOptions } from '../incidents/postmortems/scribe.ts';
import type { Outputs } from '../server/telemetry-outputs.ts';
import { checkFolder, writeMarkdown } from '../sources/files/postmortems.ts';
import { openHttpService } from '../sources/http.ts';
import { checkNotion, notionWriter } from '../sources/notion/writer.ts';
import { observedService } from '../sources/observed-http.ts';
import type { Config } from './config/schema.ts';

function folder(dir: string): Destination {
  return { name: 'dir', timeoutMs: 10_000, write: (each) => writeMarkdown(dir, each.name, postmortemMarkdown(each)) };
}

/** Each destination has its own loop, so one that is down holds up no other. */
export function keepPostmortems(
  { postmortems: { dir, notion } = {}, alerts }: Config,
  parts: { store: Store; log: Outputs['log']; onCall: (call: OutsideCall) => void },
): { stop(): Promise<void> } {
  const { store, log, onCall } = parts;
  const service = notion && observedService(openHttpService(notion), 'notion', onCall);
  const destinations: Destination[] = [
    ...(dir ? [folder(dir)] : []),
    ...(service ? [{ name: 'notion', timeoutMs: 120_000, write: notionWriter(service, notion.database) }] : []),
  ];
  const tell: ScribeOptions['tell'] = (attempt) =>
    attempt.reason ? log.warn(attempt, 'A postmortem was not written') : log.info(attempt, 'Postmortem written');
  const loops = destinations.map((each) => keepWriting(each, { store, reopenWithin: alerts.reopenWithin, tell }));
  return {
    async stop() {
      await Promise.all(loops.map(({ stop }) => stop()));
      service?.close();
    },
  };
}

export function checkPostmortems({ postmortems: { dir, notion } = {} }: Config): Promise<Check>[] {
  const service = notion && openHttpService(notion);
  return [
    ...(dir ? [checkFolder(dir)] : []),
    ...(service ? [checkNotion(service, notion.database).finally(service.close)] : []),
  ];
}
