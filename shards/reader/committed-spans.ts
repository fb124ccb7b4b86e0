import type { Files } from '../../src/ports/files.js';
import { isWarcName, type Span, tailOf } from '../../src/warc/series.js';
import type { Meta } from '../model/meta.js';

/** Each WARC file, up to the store's mark. `meta` is read first: what a running shard writes later lies past that. */
export async function committedSpans(files: Files, meta: Meta | undefined): Promise<Span[]> {
  const names = (await files.list()).filter(isWarcName);
  const sizes = await Promise.all(names.map((name) => files.size(name)));
  const tail = meta ? await tailOf(files, meta.disk, meta.warc) : [];
  return names.map((file, at) => ({
    file,
    start: 0,
    end: tail.find((span) => span.file === file)?.start ?? sizes[at] ?? 0,
  }));
}
