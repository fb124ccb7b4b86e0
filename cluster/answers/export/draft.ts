// In an export of many files, each is written as the folder's draft and then renamed, so it is whole at every moment.
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { identify } from '../../directory/identity.js';
import { temporaryName } from '../../directory/layout.js';

const DRAFT_PID = /^\.page\.(\d+)\.shoal-tmp$/;

export const draftIn = (root: string): string => join(root, temporaryName('.page'));

/** Makes the folder, and removes the drafts that killed exports left in it. */
export function openFolder(root: string): void {
  mkdirSync(root, { recursive: true });
  for (const name of readdirSync(root)) {
    const pid = DRAFT_PID.exec(name)?.[1];
    const isLeftOver = pid && (Number(pid) === process.pid || identify(Number(pid)).started === undefined);
    if (isLeftOver) rmSync(join(root, name), { force: true });
  }
}
