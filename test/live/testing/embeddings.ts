import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePort } from './lookout.ts';
import { type Program, startProgram } from './program.ts';
import { pythonTool } from './tools.ts';

/** A real embedding model, all-MiniLM-L6-v2, at `/v1/embeddings`. */
export async function startEmbeddings(): Promise<Program> {
  const bin = await pythonTool(['onnxruntime==1.22.1', 'tokenizers==0.21.4', 'huggingface-hub==0.34.4']);
  const python = join(bin, 'python');
  const script = join(import.meta.dirname, 'embeddings-server.py');
  const folder = join(bin, '..', 'all-MiniLM-L6-v2');
  if (!existsSync(join(folder, 'onnx/model.onnx'))) {
    const env = { ...process.env, HF_HUB_DISABLE_TELEMETRY: '1' };
    await promisify(execFile)(python, [script, 'download', folder], { env });
  }
  const port = await freePort();
  return startProgram(python, [script, 'serve', folder, String(port)], {}, `http://127.0.0.1:${port}/`);
}
