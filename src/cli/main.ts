import { fail } from './exit.ts';
import { run } from './program.ts';

// A failed write reaches its own callback; without a listener it would also be thrown.
process.stdout.on('error', () => {});
process.stderr.on('error', () => {});
process.on('uncaughtException', fail);

run(process.argv.slice(2)).catch(fail);
