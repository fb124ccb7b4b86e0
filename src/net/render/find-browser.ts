import { delimiter } from 'node:path';
import { ShoalError } from '../../base/errors.js';
import { findProgram } from '../../base/find-program.js';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome'];

export function findBrowser(): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => folder !== '');
  return findProgram(NAMES, folders);
}

export function needBrowser(): string {
  const found = findBrowser();
  if (found !== undefined) return found;
  const cause = `--render needs Chromium, and PATH has none of ${NAMES.join(', ')}.`;
  const remedy = 'Install it, as with "sudo apt-get install chromium", or use --render never.';
  throw new ShoalError('NO_BROWSER', 'input', `${cause} ${remedy}`);
}
