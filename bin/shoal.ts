#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8';
import { main, report } from './main.js';
import { Output } from './print/output.js';

// Left alone, V8 lets the heap grow to four times what is alive before it collects.
setFlagsFromString('--heap-growing-percent=50');
// Optimising undici's parser takes a quarter of a second, which only a long crawl earns back.
setFlagsFromString('--wasm-tiering-budget=1000000000');

const out = new Output(process.stdout, process.env);
const err = new Output(process.stderr, process.env);

// Node's own exit code for this is 1, which scripts would read as "faults were found".
process.on('uncaughtException', (error) => process.exit(report(error, err)));

const code = await main(process.argv.slice(2), { out, err, env: process.env });
await err.flush().catch(() => undefined);
// An unread standard input or a call that never returned must not keep the process alive.
process.exit(code);
