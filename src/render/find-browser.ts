import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';
import { ShoalError } from '../errors.js';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome'];

export function findBrowser(path = process.env.PATH ?? ''): string | undefined {
  const folders = path.split(delimiter).filter((folder) => folder !== '');
  return NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(isProgram);
}

export function needBrowser(): string {
  const found = findBrowser();
  if (found !== undefined) return found;
  const remedy = 'Install it, as with "sudo apt-get install chromium", or use --render never.';
  throw new ShoalError(
    'NO_BROWSER',
    'input',
    `--render needs Chromium, and PATH has none of ${NAMES.join(', ')}. ${remedy}`,
  );
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
