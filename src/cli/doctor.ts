import type { Format } from '../channels/render/render.ts';
import { LookoutError } from '../domain/errors.ts';
import { checkRbac } from '../domain/rbac-gate.ts';
import { readManifest } from '../sources/files/manifest.ts';
import { loadConfig } from './config/load.ts';
import { type DoctorFlags, type Examination, examine } from './doctor-checks.ts';
import { renderExamination } from './doctor-render.ts';
import { exitCodes } from './exit.ts';
import { print, withProgress } from './output.ts';

interface Flags extends DoctorFlags {
  manifest?: string;
  config?: string;
  format: Format;
}

async function examination(flags: Flags): Promise<Examination> {
  if (flags.manifest === undefined) return examine(await loadConfig(flags.config, process.env), flags);
  if (flags.manifest === '') {
    throw new LookoutError('input', { message: '--manifest needs a file name.', hint: 'Use - for standard input.' });
  }
  return { checks: checkRbac(await readManifest(flags.manifest), flags.namespace) };
}

/** Yields the exit code. */
export async function runDoctor(flags: Flags): Promise<number> {
  const result = await withProgress('Checking…', examination(flags));
  await print(renderExamination(result, flags.format));
  if (result.error) throw result.error;
  return result.checks.some(({ status }) => status === 'failed') ? exitCodes.thresholdMet : exitCodes.ran;
}
