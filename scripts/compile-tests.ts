// Compiles the tests, and the folders that only they import, into dist/ beside the built program.
import { rmSync } from 'node:fs';
import { build } from 'esbuild';

const FOLDERS = ['test', 'bench', 'examples'];

for (const folder of FOLDERS) rmSync(`dist/${folder}`, { recursive: true, force: true });
await build({
  entryPoints: FOLDERS.map((folder) => `${folder}/**/*.ts`),
  outbase: '.',
  outdir: 'dist',
  format: 'esm',
  sourcemap: true,
  sourcesContent: false,
});
