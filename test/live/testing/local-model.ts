import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { stringify } from 'yaml';
import { freePort } from './lookout.ts';
import { offline, type Program, startProgram } from './program.ts';
import { condaTool, pythonTool } from './tools.ts';

const run = promisify(execFile);
const install = {
  ollama: () => condaTool(['ollama=0.24.0=cpu*']),
  llama: () => condaTool(['llama.cpp=*=cpu*']),
  liteLlm: () => pythonTool(['litellm[proxy]==1.108.22']),
};

/** Each server installs itself when it starts. Side by side, the downloads take less time. */
export async function installServers(): Promise<void> {
  await Promise.all(Object.values(install).map((each) => each()));
}

/** The GGUF file of a SmolLM2 model of Hugging Face. */
export async function weightsOf(repository: string): Promise<string> {
  const bin = await pythonTool(['gguf', 'huggingface_hub']);
  const file = join(bin, '..', `${basename(repository)}.gguf`);
  if (existsSync(file)) return file;
  const env = { ...process.env, HF_HUB_DISABLE_TELEMETRY: '1', HF_HUB_DISABLE_UPDATE_CHECK: '1' };
  await run(join(bin, 'python'), [join(import.meta.dirname, 'to-gguf.py'), repository, file], { env });
  return file;
}

/**
 * Ollama, serving the weights as the model `local`. Its build picks code for the CPU, which that of llama.cpp does not.
 * It gets one thread, since threads that share a busy core spin, and plain attention, which is faster on a CPU.
 */
export async function startOllama(weights: string, contextTokens: number): Promise<Program> {
  const ollama = join(await install.ollama(), 'ollama');
  const home = mkdtempSync(join(tmpdir(), 'lookout-ollama-'));
  const host = `127.0.0.1:${await freePort()}`;
  const env = { HOME: home, OLLAMA_HOST: host, OLLAMA_NO_CLOUD: '1', OLLAMA_FLASH_ATTENTION: '0' };
  const template = readFileSync(join(import.meta.dirname, 'chat-with-tools.gotmpl'), 'utf8');
  const parameters = ['num_thread 1', `num_ctx ${contextTokens}`, 'seed 1'].map((each) => `PARAMETER ${each}`);
  writeFileSync(join(home, 'Modelfile'), [`FROM ${weights}`, `TEMPLATE """${template}"""`, ...parameters].join('\n'));
  const server = await startProgram(ollama, ['serve'], env, `http://${host}/api/version`);
  const stop = (): Promise<void> => server.stop().then(() => rmSync(home, { recursive: true, force: true }));
  await run(ollama, ['create', 'local'], { cwd: home, env }).catch(async (error) => {
    await stop();
    throw error;
  });
  return { url: server.url, stop };
}

/** llama.cpp with one slot. It refuses a prompt that passes the window. */
export async function startLlama(weights: string, contextTokens: number): Promise<Program> {
  const bin = await install.llama();
  const port = await freePort();
  const flags = `--host 127.0.0.1 --port ${port} -c ${contextTokens} -np 1 -t 1 --jinja --offline --no-warmup`;
  const ready = `http://127.0.0.1:${port}/health`;
  return startProgram(join(bin, 'llama-server'), [...flags.split(' '), '-m', weights], {}, ready);
}

/** LiteLLM's proxy, which offers the model `local` of each OpenAI-compatible server under that server's name. */
export async function startLiteLlm(upstreams: Record<string, string>, key: string): Promise<Program> {
  const bin = await install.liteLlm();
  const home = mkdtempSync(join(tmpdir(), 'lookout-litellm-'));
  const models = Object.entries(upstreams).map(([name, url]) => ({
    model_name: name,
    litellm_params: { model: 'openai/local', api_base: `${url}/v1`, api_key: 'none' },
  }));
  writeFileSync(join(home, 'config.yaml'), stringify({ model_list: models }));
  const port = await freePort();
  const args = ['--host', '127.0.0.1', '--port', String(port), '--config', join(home, 'config.yaml')];
  const ready = `http://127.0.0.1:${port}/health/liveliness`;
  return startProgram(join(bin, 'litellm'), args, { ...offline, LITELLM_MASTER_KEY: key }, ready).finally(() =>
    rmSync(home, { recursive: true }),
  );
}
