import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

// This file runs as src/version.ts and as dist/src/version.js, one folder deeper.
const parent = resolve(fileURLToPath(new URL('..', import.meta.url)));

/** The folder that holds package.json and proto/. */
export const PACKAGE_ROOT: string = existsSync(join(parent, 'package.json')) ? parent : resolve(parent, '..');

const manifest: { version: string } = JSON.parse(readFileSync(join(PACKAGE_ROOT, 'package.json'), 'utf8'));

export const VERSION: string = manifest.version;
