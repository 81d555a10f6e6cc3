import { inContext } from '../../diagnose/kubectl.ts';
import { unlessAborted } from '../../domain/abort.ts';
import { messageOf } from '../../domain/errors.ts';
import { mapRead, unknown } from '../../domain/reads.ts';
import type { Request } from '../../domain/request.ts';
import type { Tool } from '../../domain/tools.ts';
import { capText } from '../../evidence/book.ts';
import type { Gate } from '../../evidence/gate.ts';
import { withoutColours } from '../../evidence/logs/search.ts';
import { changesTool } from './changes.ts';
import { diagnoseTool } from './diagnose.ts';
import { docsTool } from './docs.ts';
import { eventsTool } from './events.ts';
import { getTool } from './get.ts';
import { gitTool } from './git.ts';
import { healthTool } from './health.ts';
import { logqlTool } from './logql.ts';
import { logsTool } from './logs.ts';
import { promqlTool } from './promql.ts';
import type { Seen, ToolMaker } from './tool.ts';

const MAX_SIGHTINGS = 20;
const MAX_REASON_BYTES = 2048;

/** A new tool is one file and one name here. */
const makers: ToolMaker[] = [
  diagnoseTool,
  getTool,
  eventsTool,
  logsTool,
  changesTool,
  promqlTool,
  logqlTool,
  gitTool,
  healthTool,
  docsTool,
];

function namespaceOf({ targets, alerts }: Request): string {
  const named = targets.length
    ? targets.map((target) => ('namespace' in target ? target.namespace : undefined))
    : alerts.map(({ labels }) => labels.namespace);
  return new Set(named).size === 1 ? (named[0] ?? '') : '';
}

async function inTime(run: (signal: AbortSignal) => Promise<Seen>, signal: AbortSignal): Promise<Seen> {
  const seen = await unlessAborted(signal, () => run(signal)).catch((error: unknown) =>
    unknown('failed', messageOf(error)),
  );
  return seen ?? unknown('over-budget', 'The time ran out before the tool answered.');
}

/** Redaction comes before any cut: half a secret would get past it. */
function cleaned(seen: Seen, { redactor, cluster }: Gate): Seen {
  if (seen.state === 'unknown') return unknown(seen.obstacle, capText(redactor.text(seen.reason), MAX_REASON_BYTES));
  return mapRead(seen, (sightings) => {
    const once = sightings.map((each) => ({ ...each, excerpt: redactor.text(withoutColours(each.excerpt)) }));
    const more = once.length - MAX_SIGHTINGS;
    return once.slice(0, MAX_SIGHTINGS).map((each, index) => {
      const note = more > 0 && index === MAX_SIGHTINGS - 1 ? `\n[${more} more results left out]` : '';
      const query = redactor.text(each.query);
      return {
        ...each,
        query: inContext(query, cluster.context),
        excerpt: capText(redactor.text(each.excerpt) + note),
      };
    });
  });
}

function guarded(tool: Tool, gate: Gate): Tool {
  return {
    spec: { ...tool.spec, description: gate.redactor.text(tool.spec.description) },
    admit(input) {
      const admission = tool.admit(input);
      if (!admission.admitted) return { admitted: false, reason: gate.redactor.text(admission.reason) };
      return { ...admission, run: async (signal) => cleaned(await inTime(admission.run, signal), gate) };
    },
  };
}

/** The tools whose sources are configured, then the outside ones. All that they return is redacted and capped. */
export function toolsFor(gate: Gate, { request, outside }: { request: Request; outside: readonly Tool[] }): Tool[] {
  const context = { gate, namespace: namespaceOf(request) };
  const own = makers.flatMap((make) => make(context) ?? []);
  const others = outside.filter(({ spec }) => !own.some((tool) => tool.spec.name === spec.name));
  return [...own, ...others].map((tool) => guarded(tool, gate));
}
