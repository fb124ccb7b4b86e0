import { execFileSync } from 'node:child_process';
import { createReadStream, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { ExecutionContext } from 'ava';
import { WARCParser } from 'warcio';
import { shoal, shoalJson } from '../support/shoal.js';

/** shoal, gzip and warcio all accept the WARC files, which hold each answered URL exactly once. */
export async function assertSoundArchive(t: ExecutionContext, dir: string): Promise<void> {
  const verified = await shoal('verify', '--dir', dir);
  t.is(verified.code, 0, verified.stdout + verified.stderr);
  const stored: string[] = [];
  for (const name of readdirSync(dir, { recursive: true, encoding: 'utf8' })) {
    if (!name.endsWith('.warc.gz')) continue;
    execFileSync('gzip', ['-t', join(dir, name)]);
    for await (const record of new WARCParser(createReadStream(join(dir, name)))) {
      await record.readFully();
      const url = record.warcTargetURI ?? '';
      if (['response', 'revisit'].includes(record.warcType ?? '') && !/\/(robots\.txt|sitemap\.xml)$/.test(url))
        stored.push(url);
    }
  }
  const answered = (await shoalJson('pages', '--dir', dir)).filter(
    ({ status, outcome }) => status !== null && outcome !== 'FILTERED',
  );
  t.deepEqual(stored.sort(), answered.map(({ url }) => url).sort());
}
