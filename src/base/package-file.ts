// Finds the files that ship with shoal. The same code runs as source, from dist/ and from the command's bundle, each
// at another depth, so no other module may find a file by its own address.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = rootAbove(fileURLToPath(import.meta.url));

/** The absolute path of a file or folder, given from the folder that holds package.json: `dist/bin/shoal.js`. */
export const packageFile = (path: string): string => join(ROOT, path);

function rootAbove(path: string): string {
  const folder = dirname(path);
  if (folder === path) throw new Error(`No folder above ${import.meta.url} has a package.json. Install shoal again.`);
  return existsSync(join(folder, 'package.json')) ? folder : rootAbove(folder);
}
