/** Raise it with any change to the title or text that a stored body gives. What was derived from them is then redone. */
export const EXTRACTOR_VERSION = 2;
