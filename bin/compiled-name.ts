import { createRequire } from 'node:module';

/**
 * The name of the file in dist/bundle that holds compiled code for the running Node. V8 checks only its own version,
 * which many releases and builds of Node share, and crashes on the code of another. The size tells builds apart.
 */
export function compiledName(): string {
  const { statSync }: typeof import('node:fs') = createRequire(import.meta.url)('node:fs');
  const bytes = statSync(process.execPath, { throwIfNoEntry: false })?.size;
  return `shoal-${process.version}-${process.platform}-${process.arch}-${bytes}.v8`;
}
