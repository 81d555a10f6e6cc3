import { fileURLToPath } from 'node:url';
import type { Format } from '../channels/render/render.ts';
import { investigate } from '../incidents/investigate.ts';
import { openFiles } from '../sources/files/open.ts';
import { readAlerts } from './alert-file.ts';
import { exitCodes } from './exit.ts';
import { commandName } from './invocation.ts';
import { printReport } from './output.ts';

/** The build puts these files beside the bundle. */
export function shipped(name: string): string {
  return fileURLToPath(new URL(name, import.meta.url));
}

/** Reads no configuration and no kubeconfig, so it works the same everywhere. Yields the exit code. */
export async function runDemo({ format }: { format: Format }): Promise<number> {
  const { cluster } = await openFiles([shipped('demo-recording.json.gz')]);
  const alerts = await readAlerts(shipped('demo-alert.json'), cluster.now());
  process.stderr.write(
    'A real Alertmanager alert, investigated now over a recording of the broken cluster.\n' +
      `For your own cluster: ${commandName} investigate -A\n\n`,
  );
  const { report } = await investigate({ targets: [], alerts }, { cluster });
  await printReport(report, format);
  return exitCodes.ran;
}
