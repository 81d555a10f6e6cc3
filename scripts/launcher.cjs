#!/usr/bin/env node
// Becomes dist/cli.js. Compiling the bundle is a fifth of a short run, so the build saves V8's compiled code beside it.
// Another version of Node refuses that cache by itself, and compiles as usual.
const { existsSync, readFileSync } = require('node:fs');
const { join } = require('node:path');
const { Script } = require('node:vm');

const heavyCommands = ['@HEAVY_COMMANDS@'];
const filename = join(__dirname, process.argv.some((word) => heavyCommands.includes(word)) ? '@SERVER@' : '@BUNDLE@');
const cachedData = existsSync(`${filename}.cache`) ? readFileSync(`${filename}.cache`) : undefined;
const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
module.exports = script;
script.runInThisContext()(require, require('node:url').pathToFileURL(filename).href);
