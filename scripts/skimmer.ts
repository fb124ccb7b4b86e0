// Compiles src/content/skimmer to WebAssembly. That takes seconds, so it is done only when the source has changed.
import { readdirSync, statSync } from 'node:fs';
import { packageFile } from '../src/base/package-file.js';

const folder = packageFile('src/content/skimmer');
const output = packageFile('dist/wasm/skimmer.wasm');
const inputs = [packageFile('scripts/skimmer.ts'), ...readdirSync(folder).map((name) => `${folder}/${name}`)];

const changedAt = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (inputs.some((path) => changedAt(path) >= changedAt(output))) {
  const { main } = await import('assemblyscript/asc');
  // It allocates nothing and never aborts, so it needs no runtime and no imports.
  const flags = ['-O3', '--enable', 'simd', '--noAssert', '--runtime', 'stub', '--use', 'abort='];
  // This warns of vectors that JavaScript could not take, though they pass only between the folder's own files.
  flags.push('--disableWarning', '112');
  const { error } = await main([`${folder}/skim.ts`, '-o', output, ...flags], { stderr: process.stderr });
  if (error) process.exit(1);
}
