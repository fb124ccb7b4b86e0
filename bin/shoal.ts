#!/usr/bin/env node
// The command. Its hundreds of modules take longer to load than a small crawl takes to run, so it runs from one
// bundle and V8's compiled code for it, which scripts/bundle.ts makes.
import { createRequire } from 'node:module';
import { compiledName } from './compiled-name.js';

type Program = typeof import('./program.js');

const BUNDLE = new URL('../bundle/shoal.js', import.meta.url);

// --help and --version need only a few modules, which load sooner than the bundle does.
const { runProgram } = /^[a-z]/.test(process.argv[2] ?? '') ? bundled() : await import('./program.js');
await runProgram();

function bundled(): Program {
  // An `import` of a built-in module would also load all that it keeps lazy.
  const require = createRequire(BUNDLE);
  const { existsSync, readFileSync }: typeof import('node:fs') = require('node:fs');
  const { Script }: typeof import('node:vm') = require('node:vm');
  const compiled = new URL(compiledName(), BUNDLE);
  const cachedData = existsSync(compiled) ? readFileSync(compiled) : undefined;
  const script = new Script(readFileSync(BUNDLE, 'utf8'), { filename: 'dist/bundle/shoal.js', cachedData });
  return script.runInThisContext()(require, (url: string) => import(url), BUNDLE.href);
}
