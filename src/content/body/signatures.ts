// The first bytes of binary formats. A signature overrules the header, so each is long enough that no text starts
// with it: `BM` alone would make a bitmap of a list of cars.
// biome-ignore-all lint/suspicious/noControlCharactersInRegex: the patterns describe binary data.

/** `container` marks a wrapper for many formats, of which the header knows more: a zip file may be an EPUB. */
export type Signature = Readonly<{ pattern: RegExp; type: string; container?: boolean }>;

/** No signature looks further than this. */
export const SIGNATURE_BYTES = 16;

const SIGNATURES: readonly Signature[] = [
  { pattern: /^(?:\xef\xbb\xbf)?[\t\n\r ]{0,8}%PDF-/, type: 'application/pdf' },
  { pattern: /^%!PS-Adobe-/, type: 'application/postscript', container: true },

  { pattern: /^\x89PNG\r\n\x1a\n/, type: 'image/png' },
  { pattern: /^\xff\xd8\xff/, type: 'image/jpeg' },
  { pattern: /^GIF8[79]a(?![ -~]{7})/, type: 'image/gif' },
  { pattern: /^RIFF.{4}WEBPVP/s, type: 'image/webp' },
  { pattern: /^\0\0..ftypavi[fs]/s, type: 'image/avif' },
  { pattern: /^\0\0..ftyphei[cx]/s, type: 'image/heic' },
  { pattern: /^BM.{4}\0{4}/s, type: 'image/bmp' },
  { pattern: /^(?:II\*\0|MM\0\*)/, type: 'image/tiff' },
  { pattern: /^\0\0[\x01\x02]\0/, type: 'image/x-icon' },

  { pattern: /^(?:ID3[\x02-\x04]|\xff[\xfb\xfa\xf3\xf2])/, type: 'audio/mpeg' },
  { pattern: /^\xff[\xf1\xf9]/, type: 'audio/aac' },
  { pattern: /^RIFF.{4}WAVE/s, type: 'audio/wave' },
  { pattern: /^FORM.{4}AIFF/s, type: 'audio/aiff' },
  { pattern: /^fLaC[\0\x80]/, type: 'audio/flac' },
  { pattern: /^MThd\0\0\0\x06/, type: 'audio/midi' },
  { pattern: /^\0\0..ftypM4[AB] /s, type: 'audio/mp4' },
  { pattern: /^OggS\0/, type: 'application/ogg', container: true },

  { pattern: /^\0\0..ftyp/s, type: 'video/mp4', container: true },
  { pattern: /^\x1a\x45\xdf\xa3/, type: 'video/webm', container: true },
  { pattern: /^RIFF.{4}AVI /s, type: 'video/avi' },
  { pattern: /^\0\0\x01[\xba\xb3]/, type: 'video/mpeg' },
  { pattern: /^FLV\x01/, type: 'video/x-flv' },

  { pattern: /^wOFF(?:\0\x01|OTTO|true)/, type: 'font/woff' },
  { pattern: /^wOF2(?:\0\x01|OTTO|true|ttcf)/, type: 'font/woff2' },
  { pattern: /^OTTO\0/, type: 'font/otf' },
  { pattern: /^ttcf\0/, type: 'font/collection' },
  { pattern: /^\0\x01\0\0\0/, type: 'font/ttf', container: true },

  { pattern: /^PK(?:\x03\x04|\x05\x06)/, type: 'application/zip', container: true },
  { pattern: /^\x1f\x8b\x08/, type: 'application/gzip', container: true },
  { pattern: /^Rar!\x1a\x07/, type: 'application/vnd.rar' },
  { pattern: /^7z\xbc\xaf\x27\x1c/, type: 'application/x-7z-compressed' },
  { pattern: /^BZh[1-9]1AY&SY/, type: 'application/x-bzip2' },
  { pattern: /^\xfd7zXZ\0/, type: 'application/x-xz' },
  { pattern: /^\x28\xb5\x2f\xfd/, type: 'application/zstd' },

  { pattern: /^\0asm/, type: 'application/wasm' },
  { pattern: /^(?:\x7fELF|MZ\x90\0|\xd0\xcf\x11\xe0)/, type: 'application/octet-stream', container: true },
];

const LESS_THAN = 0x3c;

export function signatureOf(bytes: Buffer): Signature | undefined {
  if (bytes[0] === LESS_THAN) return undefined; // Markup, which is most of what a crawl sees.
  const start = bytes.toString('latin1', 0, SIGNATURE_BYTES);
  return SIGNATURES.find(({ pattern }) => pattern.test(start));
}
