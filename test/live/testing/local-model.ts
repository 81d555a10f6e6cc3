import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { freePort } from './lookout.ts';
import { offline, type Program, startProgram } from './program.ts';
import { condaTool, pythonTool } from './tools.ts';

/** This build has no AVX, which makes 16-bit attention very slow. Threads that share a busy core spin. */
const speed = '-t 1 -fa off -ctk f32 -ctv f32';

async function weightsOf(repository: string): Promise<string> {
  const bin = await pythonTool(['gguf', 'huggingface_hub']);
  const file = join(bin, '..', `${basename(repository)}.gguf`);
  if (existsSync(file)) return file;
  const env = { ...process.env, HF_HUB_DISABLE_TELEMETRY: '1', HF_HUB_DISABLE_UPDATE_CHECK: '1' };
  await promisify(execFile)(join(bin, 'python'), [join(import.meta.dirname, 'to-gguf.py'), repository, file], { env });
  return file;
}

/** llama.cpp with one slot, serving a SmolLM2 model of Hugging Face. It refuses a prompt that passes the window. */
export async function startLlama(repository: string, contextTokens: number): Promise<Program> {
  const [bin, weights] = await Promise.all([condaTool(['llama.cpp=*=cpu*']), weightsOf(repository)]);
  const port = await freePort();
  const flags = `--host 127.0.0.1 --port ${port} -c ${contextTokens} -np 1 --jinja --offline --no-warmup ${speed}`;
  const ready = `http://127.0.0.1:${port}/health`;
  const files = ['-m', weights, '--chat-template-file', join(import.meta.dirname, 'chat-with-tools.jinja')];
  return startProgram(join(bin, 'llama-server'), [...flags.split(' '), ...files], { MKL_NUM_THREADS: '1' }, ready);
}

/** LiteLLM's proxy, which offers the OpenAI-compatible server at `upstream` as the model `local`. */
export async function startLiteLlm(upstream: string, key: string): Promise<Program> {
  const bin = await pythonTool(['litellm[proxy]==1.108.22']);
  const port = await freePort();
  const flags = `--host 127.0.0.1 --port ${port} --model openai/local --alias local --api_base ${upstream}/v1`;
  const env = { ...offline, OPENAI_API_KEY: 'none', LITELLM_MASTER_KEY: key };
  return startProgram(join(bin, 'litellm'), flags.split(' '), env, `http://127.0.0.1:${port}/health/liveliness`);
}
