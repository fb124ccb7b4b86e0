import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test, { type ExecutionContext } from 'ava';
import { readLoginFile } from '../../../src/settings/login-file.js';
import { checkGiven, resolveSettings } from '../../../src/settings/resolve.js';
import { scratchDir } from '../../support/scratch.js';

const variable = (name: string): string => `\${${name}}`;
const SECRET = `secret${variable('HOME')}`;
const FILE = `url: https://a.test/in\nfields:\n  pin: 0123\n  pass: ${variable('PASS')}\n  sign: $${variable('X')}\nlogged-in: '#me'\n`;

function read(t: ExecutionContext, content: string | Buffer): Promise<string> {
  const path = join(scratchDir(t), 'login.yaml');
  writeFileSync(path, content);
  return readLoginFile(path, 'The file', { PASS: SECRET });
}

for (const [title, content] of Object.entries({
  clean: FILE,
  'with a BOM and CRLF': `\ufeff${FILE.replaceAll('\n', '\r\n')}`,
  'in UTF-16': Buffer.from(`\ufeff${FILE}`, 'utf16le'),
  'with no-break spaces': FILE.replaceAll(' ', '\u00a0'),
})) {
  test(`a login file that is ${title} has its variables filled in once`, async (t) => {
    const given = checkGiven(JSON.stringify({ login: await read(t, content) }));
    const fields = { pin: '0123', pass: SECRET, sign: variable('X') };
    t.deepEqual(resolveSettings(given).login, { url: 'https://a.test/in', fields, loggedIn: '#me' });
  });
}

for (const [from, to, message] of [
  ['PASS', 'OTHER', /variable OTHER, which is not set/],
  ["'#me'", '#me', /in quotes/],
  ["'#me'", 'a[', /logged-in.*no CSS selector/],
  ['logged-in', 'loggedin', /Did you mean.*logged-in/],
  ['https://', '', /whole address/],
  ['0123', '[secret]', /"pin" is not text/],
  ['0123', '*secret', /not valid YAML/],
  ['  pin: 0123', '\tpin: secret', /Line \d is not valid YAML/],
] as const) {
  test(`a login file with ${JSON.stringify(to)} for ${from} is refused, and no value is quoted`, async (t) => {
    const error = await t.throwsAsync(read(t, FILE.replace(from, to)), { message });
    t.notRegex(error.message, /secret/);
  });
}
