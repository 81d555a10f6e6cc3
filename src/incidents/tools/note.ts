import { z } from 'zod';
import { longestNote } from '../../domain/memory.ts';
import { present, unknown } from '../../domain/reads.ts';
import type { Tool } from '../../domain/tools.ts';
import type { Gate } from '../../evidence/gate.ts';
import type { MemoryDesk } from '../../knowledge/memory/curate.ts';
import { defineTool, namespaceName, objectName } from './tool.ts';

/** Its answer never repeats the note, which a claim could then cite as evidence. */
export function noteTool(desk: Pick<MemoryDesk, 'propose'>, gate: Gate, run: string): Tool {
  return defineTool({
    name: 'note',
    description: 'Propose a lasting fact to remember, when asked to.',
    shape: {
      text: z.string().trim().min(1).max(longestNote),
      kind: objectName.optional(),
      name: objectName.optional(),
      namespace: namespaceName,
    },
    refuse: ({ kind, name, namespace }) =>
      Boolean(kind) !== Boolean(name) || (name && namespace === '*')
        ? 'For a note about an object, give its kind, name and namespace.'
        : undefined,
    async run({ text, kind, name, namespace }) {
      const object = kind && name ? { kind, name, namespace, cluster: gate.cluster.name } : undefined;
      const entry = await desk.propose(gate.redactor.value({ text, object }), run);
      if ('declined' in entry) return unknown('failed', `The note was not kept. ${entry.reason}`);
      const excerpt = entry.standing === 'proposed' ? 'The note waits for a person to confirm it.' : 'Already noted.';
      return present([{ source: 'memory', query: `lookout memory show ${entry.id}`, excerpt }]);
    },
  });
}
