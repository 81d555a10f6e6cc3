import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { freePort } from './lookout.ts';
import { offline, type Program, startProgram } from './program.ts';
import { condaTool, pythonTool } from './tools.ts';

export const holmesPackage = 'holmesgpt==0.45.0';

interface Values {
  modelList: { local: object };
  additionalEnvVars: { name: string; value?: string }[];
  toolsets: object;
}

/**
 * HolmesGPT with the settings of charts/holmes/values.yaml, handed over as its chart does.
 * Its model is at `modelUrl`, and its kubectl reaches only `clusterUrl`.
 */
export async function startHolmes(options: {
  modelUrl: string;
  clusterUrl: string;
  toolsets?: object;
}): Promise<Program> {
  const [bin, tools] = await Promise.all([pythonTool([holmesPackage]), condaTool(['kubernetes-client', 'jq'])]);
  const values: Values = parse(readFileSync(join(import.meta.dirname, '../../../charts/holmes/values.yaml'), 'utf8'));
  const home = mkdtempSync(join(tmpdir(), 'lookout-holmes-'));
  function saved(name: string, content: object): string {
    writeFileSync(join(home, name), stringify(content));
    return join(home, name);
  }
  const env = {
    ...offline,
    ...Object.fromEntries(values.additionalEnvVars.map(({ name, value }) => [name, value])),
    HOME: home,
    PATH: `${tools}:${process.env.PATH}`,
    ENABLE_TELEMETRY: 'false',
    MODEL_LIST_FILE_LOCATION: saved('models.yaml', {
      local: { ...values.modelList.local, api_base: options.modelUrl },
    }),
    CUSTOM_TOOLSET_LOCATION: saved('toolsets.yaml', { toolsets: options.toolsets ?? values.toolsets }),
    KUBECONFIG: saved('kubeconfig', {
      clusters: [{ name: 'local', cluster: { server: options.clusterUrl } }],
      contexts: [{ name: 'local', context: { cluster: 'local' } }],
      'current-context': 'local',
    }),
  };
  const port = await freePort();
  const args = [join(import.meta.dirname, 'holmes-route.py'), String(port)];
  const { url, stop } = await startProgram(join(bin, 'python'), args, env, `http://127.0.0.1:${port}/toolsets`);
  return { url, stop: () => stop().then(() => rmSync(home, { recursive: true, force: true })) };
}
