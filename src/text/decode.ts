// Turns a file that a person saved into text, whichever editor, shell or spreadsheet wrote it.
import { createRequire } from 'node:module';
import { pipeline, type Transform } from 'node:stream';

// The encoding is told from the first read of at least this size, which for a file is 64 KiB. Waiting for more would
// hold up seeds from a slow pipe. What is ASCII so far is most likely UTF-8.
const OPTIONS = { consumeSize: 512, defaultEncoding: 'utf-8' };

/** Yields the text without its byte order mark. */
export function decodeText(source: AsyncIterable<Buffer>): AsyncIterable<string> {
  const Decoder: new (options: object) => Transform = createRequire(import.meta.url)('autodetect-decoder-stream');
  // An error reaches whoever reads the text.
  return pipeline(source, new Decoder(OPTIONS), () => {});
}
