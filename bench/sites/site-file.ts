import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';

const TEXT = /\.(html|css|js)$/;

/** Writes a file as bench/serve wants it: under its site's address, and text also gzipped. */
export function writeSiteFile(out: string, address: string, path: string, body: Buffer): void {
  const file = join(out, address, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, body);
  if (TEXT.test(path)) writeFileSync(`${file}.gz`, gzipSync(body));
}
