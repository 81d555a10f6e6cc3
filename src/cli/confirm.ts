import { createInterface } from 'node:readline/promises';

/** Anything but a yes is a no. */
export async function confirmOnTerminal(question: string): Promise<boolean> {
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => lines.once('close', () => resolve('')));
  const typed = await Promise.race([lines.question(question).catch(() => ''), closed]);
  lines.close();
  return /^y(es)?$/i.test(typed.trim());
}
