// Sets the damaged bytes of WARC files aside, and leaves files that any tool reads, with each record where it was.
import { randomUUID } from 'node:crypto';
import type { DiskFiles } from '../../src/warc/disk-files.js';
import { fillerFor } from '../../src/warc/filler.js';
import { isHole, recordsAndHoles } from '../../src/warc/salvage.js';
import { cutOff, isWarcName, setAside } from '../../src/warc/series.js';

/** Gives the number of bytes set aside. */
export async function patchWarcFiles(files: DiskFiles): Promise<number> {
  let bytes = 0;
  for (const file of (await files.list()).filter(isWarcName)) {
    const size = (await files.size(file)) ?? 0;
    if (size === 0) await files.remove(file);
    for await (const hole of recordsAndHoles(files, { file, start: 0, end: size })) {
      if (!isHole(hole)) continue;
      const length = hole.end - hole.start;
      await setAside(files, hole);
      if (hole.end === size) await cutOff(files, hole);
      else await files.overwrite(file, hole.start, fillerFor(length, Date.now(), randomUUID));
      bytes += length;
    }
  }
  return bytes;
}
