/** `tooLong` says that `text` is only the start of the line. */
export type Line = Readonly<{ number: number; text: string; tooLong: boolean }>;

// Python's csv module on Windows ends its rows with CR CR LF, which is one line end.
const LINE_END = /\r{0,2}\n|[\r\u0085\u2028\u2029]/;

/** Yields the lines that each piece of text completes, in one array: an await a line would cost more than the line. */
export async function* splitLines(pieces: AsyncIterable<string>, maxChars: number): AsyncIterable<Line[]> {
  let number = 0;
  let unfinished = '';
  let heldReturns = ''; // The LF that belongs to them may come with the next piece.
  const lineOf = (text: string): Line => ({
    number: ++number,
    text: text.slice(0, maxChars),
    tooLong: text.length > maxChars,
  });
  for await (const piece of pieces) {
    const text = unfinished + heldReturns + piece;
    heldReturns = /\r*$/.exec(text.slice(-2))?.[0] ?? '';
    const texts = text.slice(0, text.length - heldReturns.length).split(LINE_END);
    unfinished = (texts.pop() as string).slice(0, maxChars + 1);
    yield texts.map(lineOf);
  }
  // DOS tools end a file with Ctrl-Z.
  const last = unfinished.endsWith('\x1a') ? unfinished.slice(0, -1) : unfinished;
  if (last !== '') yield [lineOf(last)];
}
