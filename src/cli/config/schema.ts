import type { z } from 'zod';
import { clustersSection } from './sections/clusters.ts';
import { notifySection } from './sections/notify.ts';
import { redactSection } from './sections/redact.ts';
import { serverSection } from './sections/server.ts';
import { storageSection } from './sections/storage.ts';
import { mapping } from './values.ts';

/** Relative paths are resolved against `dir`. A new section is one file in sections/, a line here and its default. */
export function configSchema(dir: string) {
  return mapping({
    server: serverSection(dir).prefault({}).describe('The HTTP server of `lookout serve`.'),
    storage: storageSection(dir).prefault({}).describe('Where `lookout serve` keeps incidents.'),
    clusters: clustersSection(dir).default([]).describe("Default: the current context, or the pod's identity."),
    notify: notifySection(dir).default([]).describe('Where `lookout serve` sends reports.'),
    redact: redactSection.prefault({}).describe('What else must never leave the cluster.'),
  });
}

export type Config = z.output<ReturnType<typeof configSchema>>;
