// shoal as a user's program meets it: the built command and HTTP. These tests import nothing of the source, so that
// they can stay as they are while it is rearranged.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { packageFile } from '../../src/base/package-file.js';

export const ROOT = packageFile('./');
export const FIXTURES = packageFile('test/promises/fixtures/');
export const RELEASES = readdirSync(FIXTURES).filter((name) => name.startsWith('format-'));

export type Owner = { teardown(step: () => unknown): void };
/** `ask` is a command's words, or `GET` and a route. `code` is the exit code or the HTTP status. */
export type Answer = { ask: string[]; code: number | null; value: any };

export const kept = (release: string, name: string) => JSON.parse(readFileSync(join(FIXTURES, release, name), 'utf8'));

export function scratch(owner: Owner): string {
  const folder = mkdtempSync(join(tmpdir(), 'shoal-promises-'));
  owner.teardown(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

export function unpack(owner: Owner, release: string, name: string): string {
  const folder = scratch(owner);
  execFileSync('tar', ['-xzf', join(FIXTURES, release, `${name}.tar.gz`), '--no-same-owner', '-C', folder]);
  return join(folder, name);
}

/** The command of the built tree at `root`. */
export class Shoal {
  constructor(private readonly root = ROOT) {}

  async run(...args: string[]) {
    const child = this.#start(args);
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    return { code: code as number | null, stdout, stderr };
  }

  /** The JSON Lines of a command that must succeed. */
  async json(...args: string[]): Promise<any[]> {
    const { code, stdout, stderr } = await this.run(...args, '--json');
    if (code !== 0) throw new Error(`shoal ${args.join(' ')} exited with ${code}: ${stderr}`);
    return linesOf(stdout);
  }

  /** One after another, as a user would. The routes are asked of one `shoal serve`. */
  async answers(owner: Owner, dir: string, asks: string[][]): Promise<Answer[]> {
    const answers: Answer[] = [];
    let server: Awaited<ReturnType<Shoal['serve']>> | undefined;
    for (const ask of asks) {
      if (ask[0] === 'GET') {
        server ??= await this.serve(owner, dir);
        answers.push({ ask, ...(await server.call('GET', ask[1]!)) });
        continue;
      }
      const { code, stdout } = await this.run(...ask, '--dir', dir);
      answers.push({ ask, code, value: ask.includes('--json') ? linesOf(stdout) : stdout });
    }
    await server?.stop();
    return answers;
  }

  async serve(owner: Owner, dir: string) {
    const child = this.#start(['serve', '--dir', dir, '--listen', '127.0.0.1:0', '--json']);
    const [closed, complaint] = [once(child, 'close'), text(child.stderr)];
    const stop = () => child.kill() && closed;
    owner.teardown(stop);
    for await (const line of createInterface(child.stdout)) return { call: apiAt(JSON.parse(line).url, dir), stop };
    throw new Error(`shoal serve ended: ${await complaint}`);
  }

  #start(args: string[]) {
    const env = Object.entries(process.env).filter(([name]) => !/^SHOAL_|_PROXY$/i.test(name));
    const { bin } = JSON.parse(readFileSync(join(this.root, 'package.json'), 'utf8'));
    return spawn(process.execPath, [join(this.root, bin.shoal), ...args], { env: Object.fromEntries(env) });
  }
}

export function apiAt(url: string, dir: string) {
  const headers = { authorization: `Bearer ${readFileSync(join(dir, 'token'), 'utf8').trim()}` };
  return async (method: string, route: string, body?: object) => {
    const response = await fetch(new URL(route, url), { method, headers, body: JSON.stringify(body) });
    return { code: response.status, value: (await response.json()) as any };
  };
}

const linesOf = (output: string) => output.split('\n').flatMap((line) => (line === '' ? [] : [JSON.parse(line)]));
