// What a starting shard does about WARC files that do not end where its store says.
//
// Invariant: no byte that may have been committed is discarded.
import { VERSION } from '../../src/base/version.js';
import type { Files } from '../../src/ports/files.js';
import { cutOff, fileName, markPastAll, setAside, shortfallOf, tailOf } from '../../src/warc/series.js';
import { WarcWriter } from '../../src/warc/writer.js';
import type { Meta } from '../model/meta.js';

type Ports = Readonly<{ files: Files; newUuid(): string; warn?(message: string): void }>;

/** With `hasAllCommits`, what lies past the mark is a crash's last group. Otherwise it stays where it is. */
export async function openWarc(ports: Ports, { disk, warc }: Meta, hasAllCommits: boolean): Promise<WarcWriter> {
  const { files, newUuid } = ports;
  const tail = await tailOf(files, disk, warc);
  const kept = hasAllCommits ? [] : tail.filter(({ end }) => end > 0);
  for (const span of tail.filter((other) => !kept.includes(other))) {
    await setAside(files, span);
    await cutOff(files, span);
  }
  const shortfall = await shortfallOf(files, disk, warc);
  if (warc && shortfall > 0) {
    const lack = `${fileName(disk, warc.serial)} lacks its last ${shortfall} bytes, so the crawl goes on in a new file.`;
    ports.warn?.(`${lack} Put the whole file back, or run \`shoal verify --repair\` to have its pages fetched again.`);
  }
  const mark = kept.length > 0 || shortfall > 0 ? await markPastAll(files, disk, warc) : warc;
  return new WarcWriter(files, { prefix: disk, info: { software: `shoal/${VERSION}` }, newUuid }, mark);
}
