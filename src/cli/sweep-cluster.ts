import { LookoutError } from '../domain/errors.ts';
import type { Report } from '../domain/report.ts';
import type { Gate } from '../evidence/gate.ts';
import { sweep } from '../incidents/sweep.ts';
import { type History, historyFile, readHistory, writeHistory } from './sweep-history.ts';

/** What a sweep leaves for the next one. It is plain data, and holds on to nothing that was read. */
export interface Legacy extends History {
  file: string;
}

export interface Swept {
  report: Report;
  legacies: Legacy[];
}

const savesAtOnce = 16;

/** Many clusters are named "default" or "kubernetes", so a live one is also told by the uid of its kube-system. */
async function identityOf(gate: Gate): Promise<string> {
  if (!gate.cluster.live) return 'files';
  const system = await gate.read({ type: 'get', group: '', kind: 'Namespace', namespace: '', name: 'kube-system' });
  const outage = gate.outage();
  if (outage) throw new LookoutError('unreachable', { message: outage.message });
  return `live ${system.value?.metadata?.uid ?? ''}`;
}

export async function sweepThrough(gate: Gate, namespace: string | undefined): Promise<Swept> {
  const file = historyFile([await identityOf(gate), gate.cluster.name, namespace ?? ''], process.env);
  const history = await readHistory(file);
  const { report, open } = await sweep(gate, namespace, history.open);
  return { report, legacies: [{ ...history, file, open }] };
}

/** Makes these sweeps the previous ones. Yields what the user should know about the histories. */
export async function save(legacies: readonly Legacy[]): Promise<Set<string>> {
  const notes = legacies.map(({ note }) => note);
  const due = legacies.filter(({ newer }) => !newer);
  while (due.length > 0) {
    notes.push(...(await Promise.all(due.splice(0, savesAtOnce).map(({ file, open }) => writeHistory(file, open)))));
  }
  return new Set(notes.filter((note) => note !== undefined));
}
