// The file of `--login`: where a site's login form is, what to type into it, and how to tell that it worked.
// The setting holds it as JSON, with the variables filled in, since a shard may have another environment.
// No refusal quotes a field's value.
import { orUndefined } from '../base/errors.js';
import { badSetting, located } from '../base/refusal.js';
import { didYouMean } from '../text/nearest.js';
import { readTextFile } from '../text/text-file.js';

export type Login = Readonly<{ url: string; fields: Readonly<Record<string, string>>; loggedIn: string }>;

const MAX_LOGIN_BYTES = 64_000;
const KEYS = ['url', 'fields', 'logged-in'];
const VARIABLE = /\$(\$?)\{([A-Za-z_]\w*)\}/g;

const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export async function readLoginFile(path: string, label: string, env = process.env): Promise<string> {
  const file = await yamlOf(await readTextFile(path, label, MAX_LOGIN_BYTES));
  if (!isMap(file)) throw badSetting('The file holds no login. Write url, fields and logged-in, one a line.');
  for (const key of Object.keys(file)) {
    // Where a space is missing after the colon, the key takes in the value.
    const [word = ''] = key.split(/[:=]/);
    const hint = didYouMean(word, KEYS) || ' It has url, fields and logged-in; indent the fields.';
    if (!KEYS.includes(key)) throw badSetting(`"${word}" is no key of a login file.${hint}`);
  }
  const fill = (value: unknown): unknown => (typeof value === 'string' ? filled(value, env) : value);
  const fields =
    isMap(file.fields) && Object.fromEntries(Object.entries(file.fields).map(([name, value]) => [name, fill(value)]));
  const login = checked({ url: fill(file.url), fields, loggedIn: file['logged-in'] });
  const { compileSelector } = await import('../content/dom/selector.js');
  try {
    compileSelector(login.loggedIn);
  } catch (error) {
    throw located('logged-in', error);
  }
  return JSON.stringify(login);
}

/** Checks the setting's own form. */
export const parseLoginFile = (json: string): string => JSON.stringify(loginOf(json));

export const loginOf = (json: string): Login => checked(orUndefined(() => JSON.parse(json)));

function checked(login: unknown): Login {
  const { url, fields, loggedIn } = isMap(login) ? login : ({} as Record<string, unknown>);
  const page = typeof url === 'string' ? URL.parse(url) : null;
  if (!page || !/^https?:$/.test(page.protocol) || page.username !== '' || page.password !== '') {
    throw badSetting('Give the whole address of the page with the form, like "url: https://example.com/login".');
  }
  if (!isMap(fields) || Object.keys(fields).length === 0) {
    throw badSetting('Give the fields to fill in: under "fields:", an indented "name: value" for each.');
  }
  for (const [name, value] of Object.entries(fields)) {
    if (typeof value !== 'string') throw badSetting(`The field "${name}" is not text. Put its value in single quotes.`);
  }
  if (typeof loggedIn !== 'string' || loggedIn.trim() === '') {
    throw badSetting(`Give CSS that only a member's page matches, in quotes, like "logged-in: '#account'".`);
  }
  return { url: page.href, fields: fields as Login['fields'], loggedIn };
}

function filled(text: string, env: NodeJS.ProcessEnv): string {
  return text.replace(VARIABLE, (whole, escaped: string, name: string) => {
    const value = escaped ? whole.slice(1) : env[name];
    if (!value) throw badSetting(`The file reads the variable ${name}, which is not set. Set it, and export it.`);
    return value;
  });
}

async function yamlOf(saved: string): Promise<unknown> {
  const { LineCounter, parseDocument } = await import('yaml');
  // Text pasted from a web page has no-break spaces, which YAML takes for letters.
  const text = saved.replace(/^[ \u00a0]*([\w-]+:\u00a0)?/gm, (start) => start.replaceAll('\u00a0', ' '));
  const lineCounter = new LineCounter();
  // The failsafe schema leaves a password 0123 as it is. The parser's own messages quote the file.
  const document = parseDocument(text, { schema: 'failsafe', lineCounter, prettyErrors: false, logLevel: 'error' });
  const fault = document.errors[0] ?? document.warnings[0];
  const value: unknown = fault ? undefined : orUndefined(() => document.toJS());
  if (value !== undefined) return value;
  const where = fault ? `Line ${lineCounter.linePos(fault.pos[0]).line}` : 'The file';
  throw badSetting(
    `${where} is not valid YAML. Indent with spaces, give each key once, and put values in single quotes.`,
  );
}
