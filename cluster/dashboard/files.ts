// The dashboard's files, for the HTTP server. A request picks one from a table made by listing two folders, so no
// part of a request ever becomes a path on disk.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { extname } from 'node:path';

export type DashboardFile = { type: string; body: Buffer };

const TYPES: Readonly<Record<string, string>> = {
  '.html': 'text/html; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.svg': 'image/svg+xml',
};

// Compiled, this module lies one folder deeper, under dist/.
const PACKAGE_ROOT = new URL(import.meta.url.endsWith('.ts') ? '../../' : '../../../', import.meta.url);
const FOLDERS = ['cluster/dashboard/static/', 'dist/cluster/dashboard/browser/'];

let files: Map<string, DashboardFile> | undefined;

/** The file served at `/` or `/assets/NAME`. */
export function dashboardFile(path: string): DashboardFile | undefined {
  files ??= readFiles();
  return files.get(path);
}

function readFiles(): Map<string, DashboardFile> {
  const found = new Map<string, DashboardFile>();
  for (const folder of FOLDERS.map((name) => new URL(name, PACKAGE_ROOT)).filter(existsSync)) {
    for (const name of readdirSync(folder)) {
      const type = TYPES[extname(name)];
      if (type === undefined) continue;
      found.set(name === 'index.html' ? '/' : `/assets/${name}`, { type, body: readFileSync(new URL(name, folder)) });
    }
  }
  return found;
}
