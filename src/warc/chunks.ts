// Reads a stored body as HTTP's chunks (RFC 9112 §7.1), and says how well that went.

const SIZE_LINE = /^([\da-f]{1,16})[ \t]*(?:;[^\r\n]*)?\r?\n/i;
const MAX_SIZE_LINE_BYTES = 256;
const TRAILERS = /^(?:[\w-]+:[^\n]*\n)*[\r\n]*$/;
const MAX_TRAILER_BYTES = 16 * 1024;

/** `isWhole` where the chunks end with the last one, and `isBroken` where they give way to something else. */
type Chunks = Readonly<{ payload: Buffer; wholeChunks: number; isWhole: boolean; isBroken: boolean }>;

export function readChunks(body: Buffer): Chunks {
  let payload = Buffer.alloc(0);
  let filled = 0;
  let wholeChunks = 0;
  const ended = (isBroken: boolean, isWhole = false) => ({
    payload: payload.subarray(0, filled),
    wholeChunks,
    isWhole,
    isBroken,
  });
  for (let at = 0; at < body.length; wholeChunks++) {
    const text = body.toString('latin1', at, at + MAX_SIZE_LINE_BYTES);
    const [line, digits = ''] = SIZE_LINE.exec(text) ?? [];
    if (line === undefined) return ended(at === 0 || !/^[\da-f]{1,16}\r?$/i.test(text));
    const start = at + line.length;
    const end = start + Number.parseInt(digits, 16);
    if (end === start) {
      const rest = body.toString('latin1', start, start + MAX_TRAILER_BYTES);
      const isWhole = TRAILERS.test(rest) && (at > 0 || rest !== '');
      return ended(!isWhole, isWhole);
    }
    if (at === 0) payload = Buffer.allocUnsafe(body.length);
    filled += body.copy(payload, filled, start, Math.min(end, body.length));
    at = body[end] === 0x0d ? end + 1 : end;
    if (at >= body.length) break;
    if (body[at++] !== 0x0a) return ended(true);
  }
  return ended(false);
}
