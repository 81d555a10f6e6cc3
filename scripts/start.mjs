// `npm start` runs the demo; `npm start -- ARGS` runs `lookout ARGS` in the folder it was typed in.
if (process.argv.length === 2) process.argv.push('demo');
if (process.env.INIT_CWD) process.chdir(process.env.INIT_CWD);
await import(new URL('../dist/cli.js', import.meta.url).href);
