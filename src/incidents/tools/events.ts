import { citeCommand } from '../../diagnose/cite.ts';
import { lastSeen, timesSeen } from '../../diagnose/events.ts';
import { shellWord } from '../../diagnose/kubectl.ts';
import { stamp } from '../../diagnose/time.ts';
import { describeRef, type KubeEvent } from '../../domain/objects.ts';
import { mapRead } from '../../domain/reads.ts';
import { defineTool, namespaceFor, namespaceName, objectName, type ToolMaker } from './tool.ts';

const MAX_EVENTS = 50;
/** What Kubernetes appends to a workload's name to name its ReplicaSets, Jobs and pods. */
const GENERATED = /^(?:-(?:[b-df-hj-np-tv-z\d]{5,10}|\d+)){1,2}$/;

/** A workload's own events say little: what goes wrong is told of its pods. */
function concerns({ involvedObject }: KubeEvent, wanted: string): boolean {
  const { kind = '', name = '' } = involvedObject ?? {};
  if (name === wanted) return true;
  return (
    ['Pod', 'ReplicaSet', 'Job'].includes(kind) && name.startsWith(wanted) && GENERATED.test(name.slice(wanted.length))
  );
}

function lineOf(event: KubeEvent): string {
  const { kind = '', name = '', namespace = '' } = event.involvedObject ?? {};
  const times = timesSeen(event) > 1 ? ` (x${timesSeen(event)})` : '';
  const about = describeRef({ group: '', kind, name, namespace });
  return `${stamp(lastSeen(event))} ${event.type} ${about} ${event.reason}${times}: ${event.message?.trim() ?? ''}`;
}

function excerptOf(events: KubeEvent[]): string {
  const rank = ({ type }: KubeEvent): number => Number(type === 'Warning');
  const lines = events
    .toSorted((a, b) => rank(b) - rank(a) || lastSeen(b) - lastSeen(a))
    .slice(0, MAX_EVENTS)
    .map(lineOf);
  if (events.length > MAX_EVENTS) lines.push(`[${events.length - MAX_EVENTS} more: give a name]`);
  return lines.join('\n') || 'No events. They expire, usually after an hour.';
}

export const eventsTool: ToolMaker = (context) =>
  defineTool({
    name: 'events',
    description: 'Kubernetes events of a namespace or of the named object and its pods, warnings first.',
    shape: { namespace: namespaceName, name: objectName.optional() },
    async run({ name, ...input }) {
      const namespace = namespaceFor(input.namespace, context);
      const read = await context.gate.read({ type: 'list', group: '', kind: 'Event', namespace });
      return mapRead(read, (all) => {
        const events = (all as KubeEvent[]).filter((event) => !name || concerns(event, name));
        const cited = citeCommand(namespace, ['get', 'events', ...(namespace ? [] : ['-A'])], excerptOf(events));
        return [name ? { ...cited, query: `${cited.query} | grep -F -- ${shellWord(name)}` } : cited];
      });
    },
  });
