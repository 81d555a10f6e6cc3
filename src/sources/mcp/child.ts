import { DEFAULT_INHERITED_ENV_VARS, StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { largestMessage, type Program } from './config.ts';

/** Windows starts few programs without the rest of the library's list. */
const withheld = DEFAULT_INHERITED_ENV_VARS.filter((name) => /^(LOGNAME|SHELL|TERM|USER)$/.test(name));

/** A program that sees PATH, HOME and its configured variables, and is killed when Lookout exits. */
export class ChildTransport extends StdioClientTransport {
  constructor({ command: [command = '', ...args], env = {}, cwd }: Program) {
    const variables = Object.fromEntries([
      ...withheld.map((name) => [name, undefined]),
      ...Object.entries(env).map(([name, value]) => [name, value()]),
    ]);
    // Its log may hold its secrets, and would break Lookout's own lines.
    super({ command, args, cwd, env: variables, stderr: 'ignore', maxBufferSize: largestMessage });
  }

  override async start(): Promise<void> {
    await super.start();
    const { pid, onclose } = this;
    function kill(): void {
      try {
        if (pid) process.kill(pid, 'SIGKILL');
      } catch {
        // It has just ended by itself.
      }
    }
    process.once('exit', kill);
    this.onclose = () => {
      process.off('exit', kill);
      onclose?.();
    };
  }
}
