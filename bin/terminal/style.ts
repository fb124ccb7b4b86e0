const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 } as const;
export type Colour = keyof typeof CODES;

/** What formatting needs to know of where its text goes. A pipe's width is infinite. */
export type Style = Readonly<{
  isTerminal: boolean;
  width: number;
  paint(colour: Colour | undefined, text: string): string;
}>;

export function painted(colour: Colour, text: string): string {
  return `\x1b[${CODES[colour]}m${text}\x1b[0m`;
}
