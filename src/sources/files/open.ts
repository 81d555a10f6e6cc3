import { stat } from 'node:fs/promises';
import { LookoutError } from '../../domain/errors.ts';
import type { ClusterSource } from '../../domain/ports.ts';
import type { Recording } from '../../domain/recording.ts';
import type { Request } from '../../domain/request.ts';
import { parseContents } from './documents.ts';
import { filesUnder } from './folder.ts';
import { Gatherer } from './gather.ts';
import { emptyFolder, noObjects, wrongFormat } from './mistakes.ts';
import { newestTime } from './newest-time.ts';
import { snapshotSource } from './objects.ts';
import { replay } from './recording.ts';
import { checkRecording, claimsToBeRecording } from './recording-format.ts';
import { readText, unreadable } from './text.ts';

/** Just under the longest string that Node.js can hold. */
const maxMiB = 500;
const saveLess = 'Save one namespace at a time.';
const reading = { what: '--from file', maxBytes: maxMiB * 2 ** 20, whenTooLarge: saveLess };

interface Input {
  path: string;
  /** Found in a folder and not named, so it may be anything. */
  found?: boolean;
}

/** Opens what `--from` names: files, folders or `-`. `request` is what a recording was asked. */
export async function openFiles(
  paths: string[],
  options: { name?: string } = {},
): Promise<{ cluster: ClusterSource; request?: Request }> {
  const gatherer = new Gatherer();
  const recordings: { label: string; recording: Recording }[] = [];
  let whyEmpty: LookoutError | undefined;
  let size = 0;
  for (const { path, found } of await expand(paths)) {
    const label = labelOf(path);
    const text = await readText(path, reading);
    size += text.length;
    if (size > reading.maxBytes) throw tooLargeTogether();
    const mistake = wrongFormat(text, label);
    if (mistake && found) continue;
    // Of several files, one may be empty because kubectl found nothing to put in it.
    if (mistake && /\S/.test(text)) throw mistake;
    const contents = await parseContents(text, label);
    const claimed = contents.documents.filter(claimsToBeRecording);
    recordings.push(...claimed.map((value) => ({ label, recording: checkRecording(value, label) })));
    const recognised = gatherer.add(path, contents) || claimed.length > 0;
    if (found) continue;
    if (!recognised && contents.documents.length > 0) throw noObjects(text, contents.documents, label);
    if (gatherer.isEmpty) whyEmpty ??= mistake ?? noObjects(text, contents.documents, label);
  }

  const [first] = recordings;
  if (first && (recordings.length > 1 || !gatherer.isEmpty)) throw recordingNotAlone(first.label);
  if (first) {
    const { recording } = first;
    return {
      cluster: replay({ ...recording, cluster: options.name ?? recording.cluster }),
      request: recording.request,
    };
  }
  if (gatherer.isEmpty) throw whyEmpty ?? emptyFolder(labelOf(paths[0] ?? '.'));
  const snapshot = gatherer.finish();
  return { cluster: snapshotSource(snapshot, { ...options, now: newestTime(snapshot.catalog) || Date.now() }) };
}

async function expand(paths: string[]): Promise<Input[]> {
  const inputs = await Promise.all([...new Set(paths)].map(inputsAt));
  return inputs.flat();
}

async function inputsAt(path: string): Promise<Input[]> {
  try {
    if (path === '-' || !(await stat(path)).isDirectory()) return [{ path }];
    return (await filesUnder(path)).map((file) => ({ path: file, found: true }));
  } catch (error) {
    if (error instanceof LookoutError) throw error;
    throw unreadable((error as NodeJS.ErrnoException).path ?? path, error, reading);
  }
}

function labelOf(path: string): string {
  return path === '-' ? 'Standard input' : JSON.stringify(path);
}

function tooLargeTogether(): LookoutError {
  return new LookoutError('input', {
    message: `The --from files together are larger than the limit of ${maxMiB} MiB.`,
    hint: saveLess,
  });
}

function recordingNotAlone(label: string): LookoutError {
  return new LookoutError('input', {
    message: `${label} is a recording, which cannot be combined with other input.`,
    hint: 'Give --from that file alone.',
  });
}
