import { citeCommand } from '../../diagnose/cite.ts';
import { lastSeen, timesSeen } from '../../diagnose/events.ts';
import { stamp } from '../../diagnose/time.ts';
import { describeRef, type KubeEvent } from '../../domain/objects.ts';
import { mapRead } from '../../domain/reads.ts';
import { defineTool, namespaceFor, namespaceName, objectName, type ToolMaker } from './tool.ts';

const MAX_EVENTS = 50;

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
    description: 'Kubernetes events of a namespace or of the object with that name, warnings first.',
    shape: { namespace: namespaceName, name: objectName.optional() },
    async run({ name, ...input }) {
      const namespace = namespaceFor(input.namespace, context);
      const filter = name ? { fields: { 'involvedObject.name': name } } : {};
      const read = await context.gate.read({ type: 'list', group: '', kind: 'Event', namespace, ...filter });
      const args = [
        'get',
        'events',
        ...(namespace ? [] : ['-A']),
        ...(name ? ['--field-selector', `involvedObject.name=${name}`] : []),
      ];
      return mapRead(read, (events) => [citeCommand(namespace, args, excerptOf(events as KubeEvent[]))]);
    },
  });
