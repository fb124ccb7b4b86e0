// The public test data lies beside the repository, not in it.
import { existsSync, readFileSync } from 'node:fs';
import test, { type ExecutionContext } from 'ava';
import { packageFile } from '../../src/base/package-file.js';

const shared = packageFile('../shared/');

export const conformancePath = (path: string) => `${shared}conformance/${path}`;
export const conformanceJson = (path: string) => JSON.parse(readFileSync(conformancePath(path), 'utf8'));

/** Declares a test that is skipped, with a message, where the data is absent. */
export function conformanceTest(title: string, run: (t: ExecutionContext) => void | Promise<void>) {
  if (existsSync(conformancePath(''))) test(title, run);
  else test.skip(`${title} (needs ../shared/conformance)`, run);
}
