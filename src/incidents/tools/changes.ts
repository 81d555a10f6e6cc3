import { describeField } from '../../diagnose/changes/touches.ts';
import { kubectl } from '../../diagnose/kubectl.ts';
import { present, unknown } from '../../domain/reads.ts';
import type { Sighting } from '../../domain/tools.ts';
import { changesOf } from '../changes.ts';
import { defineTool, kindName, namespaceFor, namespaceName, objectName, type ToolMaker } from './tool.ts';

const MAX_SHOWN = 10;

export const changesTool: ToolMaker = (context) =>
  defineTool({
    name: 'changes',
    description: 'Rollouts and edits of an object or a whole namespace, newest first: fields, author, commit.',
    shape: { namespace: namespaceName, kind: kindName.optional(), name: objectName.optional() },
    async run({ kind, name, ...input }) {
      const namespace = namespaceFor(input.namespace, context);
      const { changes, more, evidence, gaps } = await changesOf(context.gate, { kind, name, namespace });
      const reasons = gaps.map(({ reason }) => reason);
      const seen = changes.slice(0, MAX_SHOWN).map(({ at, summary, commit, fields, evidence: [id] }): Sighting => {
        const { source = 'kubernetes', query = '' } = evidence.find((each) => each.id === id) ?? {};
        return {
          source,
          query,
          at,
          excerpt: [summary, ...(commit ? [`commit ${commit}`] : []), ...fields.map(describeField)].join('\n'),
        };
      });
      const last = seen.at(-1);
      if (last) {
        const older = more + changes.length - seen.length;
        last.excerpt += [...(older ? [`${older} older changes left out`] : []), ...reasons]
          .map((note) => `\n[${note}]`)
          .join('');
        return present(seen);
      }
      if (reasons.length) return unknown('unavailable', `No change was found, but: ${reasons.join(' ')}`);
      const query = kubectl(
        namespace,
        'get',
        name ? `${kind ?? 'deploy'}/${name}` : 'all,cm',
        '-o',
        'yaml',
        '--show-managed-fields',
      );
      return present([{ source: 'kubernetes', query, excerpt: 'No rollout or edit is on record.' }]);
    },
  });
