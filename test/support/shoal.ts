// Runs the built command line, as a user does. `npm test` builds it first.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { text as textOf } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { packageFile } from '../../src/base/package-file.js';

export const SHOAL = packageFile('dist/bin/shoal.js');

// Loopback hosts get no rest by default, which hides faults. With TEST_DELAY, every crawl that would have none has this.
const DELAY = process.env.TEST_DELAY || undefined;

export type Ran = { code: number | null; stdout: string; stderr: string };
type Running = { child: ChildProcess; done: Promise<Ran> };

export function startShoal(args: readonly string[], env: NodeJS.ProcessEnv = {}): Running {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('SHOAL_'));
  const paced = args.map((arg, at) => (DELAY && arg === '0' && args[at - 1] === '--delay' ? DELAY : arg));
  const child = spawn(process.execPath, [SHOAL, ...paced], {
    env: { ...Object.fromEntries(inherited), SHOAL_DELAY: DELAY, ...env },
  });
  const text = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (chunk) => {
      text[name] += chunk;
    });
  }
  return { child, done: once(child, 'close').then(([code]) => ({ code, ...text })) };
}

export const shoal = (...args: string[]): Promise<Ran> => startShoal(args).done;

// Nearly every test ends by asking these. Starting a process for each would be much of the suite's time.
const PLAIN_READS = ['pages', 'show', 'links', 'status', 'hosts', 'config'];

/** The same in this process, for a test that runs very many commands. */
export async function shoalHere(...args: string[]): Promise<Ran> {
  const built = (path: string) => import(packageFile(`dist/bin/${path}.js`));
  const [{ main }, { Output }] = await Promise.all([built('main'), built('terminal/output')]);
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  const texts = Promise.all([textOf(stdout), textOf(stderr)]);
  const code = await main(args, { out: new Output(stdout, {}), err: new Output(stderr, {}), env: {} });
  stdout.end();
  stderr.end();
  const [out, err] = await texts;
  return { code, stdout: out, stderr: err };
}

/** The JSON Lines of a command that must succeed. */
export async function shoalJson(...args: string[]) {
  const run = PLAIN_READS.includes(args[0]!) ? shoalHere : shoal;
  const { code, stdout, stderr } = await run(...args, '--json');
  if (code !== 0) throw new Error(`shoal ${args.join(' ')} exited with ${code}: ${stderr}`);
  return stdout.split('\n').flatMap((line) => (line === '' ? [] : [JSON.parse(line)]));
}

/** Each URL's outcome. `origin` is left off the URLs that have it. */
export async function outcomes(dir: string, origin = ''): Promise<Record<string, string>> {
  const pages = await shoalJson('pages', '--dir', dir);
  const short = (url: string) => (url.startsWith(`${origin}/`) ? url.slice(origin.length) : url);
  return Object.fromEntries(pages.map(({ url, outcome }) => [short(url), outcome]));
}

/** Waits for a state of affairs, however slow the machine. The test runner's timeout is the only deadline. */
export async function until(holds: () => unknown): Promise<void> {
  while (!(await holds())) await sleep(20);
}
