// A setting that is a CSS selector for the browser. A bad one would otherwise fail every page, one by one.
import { createRequire } from 'node:module';
import { messageOf, usageError } from '../base/errors.js';

const require = createRequire(import.meta.url);

// css-select takes these, and browsers do not.
const NOT_IN_BROWSERS =
  /(?<!\\):(?:i?contains|matches|parent|header|button|input|text|checkbox|radio|submit|selected)(?![\w-])|!=|<|^\s*[>+~]|[>+~]\s*$/;
const QUOTED = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\\./g;

export function parseSelector(text: string): string {
  const problem = problemOf(text);
  if (problem === undefined) return text;
  throw usageError(`"${text}" is not a CSS selector (${problem}). Write one such as "button.more" or "#results li".`);
}

function problemOf(text: string): string | undefined {
  if (text.trim() === '') return 'it is empty';
  const foreign = NOT_IN_BROWSERS.exec(text.replace(QUOTED, 'x'))?.[0];
  if (foreign !== undefined) return `a browser does not take "${foreign.trim()}" there`;
  try {
    (require('css-select') as typeof import('css-select')).compile(text);
    return undefined;
  } catch (error) {
    return messageOf(error).trim();
  }
}
