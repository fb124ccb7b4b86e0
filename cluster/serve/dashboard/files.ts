// The dashboard's files, for the HTTP server. A request picks one from a table made by listing two folders, so no
// part of a request ever becomes a path on disk.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { packageFile } from '../../../src/base/package-file.js';

type DashboardFile = { type: string; body: Buffer };

const TYPES: Readonly<Record<string, string>> = {
  '.html': 'text/html; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.svg': 'image/svg+xml',
};

const FOLDERS = ['cluster/serve/dashboard/static/', 'dist/cluster/serve/dashboard/browser/'];

let files: Map<string, DashboardFile> | undefined;

/** The file served at `/` or `/assets/NAME`. */
export function dashboardFile(path: string): DashboardFile | undefined {
  files ??= readFiles();
  return files.get(path);
}

function readFiles(): Map<string, DashboardFile> {
  const found = new Map<string, DashboardFile>();
  for (const folder of FOLDERS.map(packageFile).filter(existsSync)) {
    for (const name of readdirSync(folder)) {
      const type = TYPES[extname(name)];
      if (type === undefined) continue;
      found.set(name === 'index.html' ? '/' : `/assets/${name}`, { type, body: readFileSync(join(folder, name)) });
    }
  }
  return found;
}
