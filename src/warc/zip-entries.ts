// The entries of a zip file, such as a WACZ. yauzl reads its directory, and the bytes are read where they lie.
import { createRequire } from 'node:module';
import { Readable } from 'node:stream';
import { inflated, partOf, type Source, windowOn } from './source.js';

const [STORED, DEFLATED] = [0, 8];

// What is used of yauzl, which comes without types.
type Entry = Readonly<{
  fileName: Buffer;
  compressionMethod: number;
  compressedSize: number;
  uncompressedSize: number;
  isEncrypted(): boolean;
}>;
type ZipFile = Readonly<{
  eachEntry(): AsyncIterable<Entry>;
  readLocalFileHeaderPromise(entry: Entry, options: { minimal: true }): Promise<{ fileDataStart: number }>;
}>;
type Yauzl = Readonly<{
  RandomAccessReader: new () => { _readStreamForRange(start: number, end: number): Readable };
  fromRandomAccessReaderPromise(reader: object, size: number, options: object): Promise<ZipFile>;
}>;

export const isZip = (start: Buffer): boolean => start.toString('latin1', 0, 2) === 'PK';

/** Names are only shown, and never become paths. Throws where the directory or a wanted entry cannot be read. */
export async function* zipEntries(zip: Source, isWanted: (name: string) => boolean): AsyncIterable<Source> {
  const yauzl: Yauzl = createRequire(import.meta.url)('yauzl');
  const reader = new yauzl.RandomAccessReader();
  reader._readStreamForRange = (start, end) =>
    Readable.from(windowOn(partOf(zip, zip.name, start, end - start)).stream(0));
  const file = await yauzl.fromRandomAccessReaderPromise(reader, zip.size, { lazyEntries: true, decodeStrings: false });
  for await (const entry of file.eachEntry()) {
    const name = entry.fileName.toString();
    if (!isWanted(name)) continue;
    const method = entry.compressionMethod;
    if (entry.isEncrypted()) throw new Error(`${name} is encrypted`);
    if (method !== STORED && method !== DEFLATED) throw new Error(`${name} is neither stored nor deflated`);
    const { fileDataStart } = await file.readLocalFileHeaderPromise(entry, { minimal: true });
    const packed = partOf(zip, `${zip.name}/${name}`, fileDataStart, entry.compressedSize);
    yield method === STORED ? packed : inflated(packed, entry.uncompressedSize);
  }
}
