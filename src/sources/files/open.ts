import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { LookoutError } from '../../domain/errors.ts';
import type { ClusterSource } from '../../domain/ports.ts';
import type { Recording } from '../../domain/recording.ts';
import type { Request } from '../../domain/request.ts';
import { listOf } from '../../domain/text.ts';
import { type Contents, parseContents } from './documents.ts';
import { filesUnder } from './folder.ts';
import { Gatherer } from './gather.ts';
import { isNamedKustomization, kustomizationIn, patchesOf } from './kustomizations.ts';
import { blameTemplate, emptyFolder, noObjects, onlyKustomization, wrongFormat } from './mistakes.ts';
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
  const [unbuilt, foreign, patches] = [[] as string[], [] as string[], new Set<string>()];
  let whyEmpty: LookoutError | undefined;
  let size = 0;
  for (const { path, found } of await expand(paths)) {
    if (found && patches.has(resolve(path))) continue;
    const label = labelOf(path);
    const text = await readText(path, reading);
    size += text.length;
    if (size > reading.maxBytes) throw tooLargeTogether();
    const mistake = wrongFormat(text, label);
    if (mistake && found) {
      if (/\S/.test(text) && !/logs\.txt(\.gz)?$/i.test(path)) foreign.push(label);
      continue;
    }
    // Of several files, one may be empty because kubectl found nothing to put in it.
    if (mistake && /\S/.test(text)) throw mistake;
    const { contents, held } = await gather(gatherer, path, text);
    const kustomization = kustomizationIn(path, contents.documents);
    if (kustomization) {
      unbuilt.push(label);
      for (const patch of patchesOf(path, kustomization)) patches.add(patch);
      if (!held) {
        whyEmpty ??= onlyKustomization(label);
        continue;
      }
    }
    const claimed = contents.documents.filter(claimsToBeRecording);
    recordings.push(...claimed.map((value) => ({ label, recording: checkRecording(value, label) })));
    const recognised = held || claimed.length > 0;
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
  const cluster = snapshotSource(snapshot, { ...options, now: newestTime(snapshot.catalog) || Date.now() });
  return { cluster: { ...cluster, skipped: describeSkipped(unbuilt, foreign, gatherer.rivals) } };
}

async function gather(gatherer: Gatherer, path: string, text: string): Promise<{ contents: Contents; held: boolean }> {
  const label = labelOf(path);
  try {
    const contents = await parseContents(text, label);
    return { contents, held: gatherer.add(path, contents, label) };
  } catch (error) {
    throw blameTemplate(error, text, label);
  }
}

function describeSkipped(unbuilt: string[], foreign: string[], rivals: string[]): string[] {
  const reasons: [string[], string][] = [
    [
      unbuilt,
      `Kustomize was not run, so nothing that ${listOf(unbuilt, 3)} would add or change was seen. Pipe "kustomize build FOLDER" to "--from -".`,
    ],
    [foreign, `Neither JSON nor YAML, so not read: ${listOf(foreign, 3)}.`],
    [
      rivals,
      `The input declares ${listOf(rivals, 3)} in more than one way, and only the last was read. Give --from one environment at a time.`,
    ],
  ];
  return reasons.filter(([names]) => names.length > 0).map(([, reason]) => reason);
}

/** Kustomizations come first, since they tell which of the other files are patches. */
async function expand(paths: string[]): Promise<Input[]> {
  const inputs = await Promise.all([...new Set(paths)].map(inputsAt));
  return inputs.flat().sort((a, b) => Number(isNamedKustomization(b.path)) - Number(isNamedKustomization(a.path)));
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
