// The folder in which the links of a single file are looked up.
import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { ShoalError } from '../../../src/base/errors.js';

export const HTML_FILE = /\.(?:x?html|htm)$/i;

// A project's own index.html is a source, and no part of what it builds.
const PROJECT_SIGNS = ['.git', 'package.json'];

/** `given`, or else the file's folder, or the highest of those above it that each have an index.html. */
export function rootOf(file: string, given?: string): string {
  if (given !== undefined) {
    const path = relative(given, file);
    if (path !== '' && path.split(sep)[0] !== '..' && !isAbsolute(path)) return given;
    throw new ShoalError('BAD_TARGET', 'input', `${file} is not in ${given}. As the root, name the site's top folder.`);
  }
  let root = dirname(file);
  for (;;) {
    const above = join(root, '..');
    const has = (name: string): boolean => existsSync(join(above, name));
    if (resolve(above) === resolve(root) || !has('index.html') || PROJECT_SIGNS.some(has)) return root;
    root = above;
  }
}
