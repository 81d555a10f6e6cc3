import { describeField } from '../../diagnose/changes/touches.ts';
import { compact } from '../../diagnose/collections.ts';
import { shellWord } from '../../diagnose/kubectl.ts';
import { describeRef } from '../../domain/objects.ts';
import { present, unknown } from '../../domain/reads.ts';
import type { Finding } from '../../domain/report.ts';
import { investigateThrough } from '../investigate.ts';
import { defineTool, kindName, namespaceFor, namespaceName, objectName, type ToolMaker } from './tool.ts';

const MAX_FINDINGS = 5;
const MAX_EVIDENCE = 5;

function linesOf({ object, cause, confidence, title, explanation, change }: Finding): string[] {
  const changed = change ? [change.summary, ...change.fields.map(describeField)] : [];
  return [`${describeRef(object)}: ${title} (${cause}, ${confidence} confidence)`, explanation, ...changed];
}

export const diagnoseTool: ToolMaker = (context) =>
  defineTool({
    name: 'diagnose',
    description: 'Runs every built-in check on an object (or kind "namespace") and what it depends on. Try this first.',
    shape: { kind: kindName, name: objectName, namespace: namespaceName },
    async run({ kind, name, ...input }) {
      const namespace = namespaceFor(input.namespace, context) || undefined;
      const report = await investigateThrough(context.gate, {
        targets: [{ type: 'object', kind, name, namespace }],
        alerts: [],
      });
      const gaps = report.gaps.map(({ reason }) => reason);
      // The summary names the subject as the model typed it, which only a healthy verdict shows to exist.
      if (report.findings.length === 0 && report.status !== 'healthy')
        return unknown('unavailable', [report.summary, ...gaps].join(' '));
      const findings = report.findings.slice(0, MAX_FINDINGS);
      const more = report.findings.length - findings.length;
      const lines = findings.length ? findings.flatMap(linesOf) : [report.summary];
      const notes = compact([more > 0 && `${more} more findings`, ...gaps.slice(0, 3)]).map((note) => `[${note}]`);
      const query = ['lookout', 'investigate', `${kind}/${name}`, ...(namespace ? ['-n', namespace] : [])]
        .map(shellWord)
        .join(' ');
      const cited = [...new Set(findings.flatMap(({ evidence }) => evidence))].slice(0, MAX_EVIDENCE);
      const evidence = report.evidence.filter(({ id }) => cited.includes(id)).map(({ id, ...sighting }) => sighting);
      return present([{ source: 'lookout', query, excerpt: [...lines, ...notes].join('\n') }, ...evidence]);
    },
  });
