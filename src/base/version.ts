import { readFileSync } from 'node:fs';
import { packageFile } from './package-file.js';

const manifest: { version: string } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8'));

export const VERSION: string = manifest.version;
