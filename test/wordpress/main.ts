// `make test-wordpress`: Debian's WordPress, for members only, is crawled whole while its sessions are destroyed.
// The database and the site run from a temporary folder, and listen on a socket file and on loopback.
import assert from 'node:assert/strict';
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { shoalJson, startShoal, until } from '../support/shoal.js';

const WORDPRESS = '/usr/share/wordpress';
const PASSWORD = 'tide & 7 herons';
if (!existsSync(WORDPRESS)) {
  console.error('This needs: apt-get install wordpress wordpress-theme-twentytwentythree mariadb-server php-cli');
  process.exit(2);
}

const root = mkdtempSync(join(tmpdir(), 'shoal-wordpress-'));
const [site, socket, dir] = ['site', 'db.sock', 'crawl'].map((name) => join(root, name)) as [string, string, string];
const here = (name: string): string => join(import.meta.dirname, name);
const servers: ChildProcess[] = [];
let log = '';

function serve(command: string, ...args: string[]): void {
  const server = spawn(command, args, { stdio: ['ignore', 'ignore', 'pipe'] });
  server.stderr.on('data', (text) => {
    log += text;
  });
  servers.push(server);
}

async function logged(text: string): Promise<void> {
  await until(() => log.includes(text) || servers.some(({ exitCode }) => exitCode !== null));
  assert(log.includes(text), log);
}

async function freePort(): Promise<number> {
  const probe = createServer();
  await once(probe.listen(0, '127.0.0.1'), 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

async function startWordPress(): Promise<string> {
  const database = ['--no-defaults', `--datadir=${root}/db`, `--user=${userInfo().username}`];
  execFileSync('mariadb-install-db', [...database, '--auth-root-authentication-method=normal']);
  serve('mariadbd', ...database, `--socket=${socket}`, '--skip-networking', '--innodb-flush-log-at-trx-commit=0');
  await logged('ready for connections');

  const address = `127.0.0.1:${await freePort()}`;
  execFileSync('cp', ['-r', WORDPRESS, site]);
  execFileSync('find', [site, '-type', 'l', '-delete']);
  // Debian links in what other packages have. Copying over the links' targets makes the folder whole.
  try {
    execFileSync('cp', ['-rLn', `${WORDPRESS}/.`, site], { stdio: 'ignore' });
  } catch {
    // Some links lead to packages that are only recommended.
  }
  cpSync(here('members.php'), join(site, 'wp-content/mu-plugins/members.php'));
  const constants = { DB_NAME: 'test', DB_USER: 'root', DB_PASSWORD: '', DB_HOST: `localhost:${socket}` };
  const urls = { WP_HOME: `http://${address}`, WP_SITEURL: `http://${address}`, DISABLE_WP_CRON: '1' };
  const defined = Object.entries({ ...constants, ...urls }).map(([name, value]) => `define('${name}', '${value}');`);
  const config = `<?php ${defined.join(' ')} $table_prefix = 'wp_'; require ABSPATH . 'wp-settings.php';`;
  writeFileSync(join(site, 'wp-config.php'), config);
  execFileSync('php', [here('install.php'), site, PASSWORD], { stdio: ['ignore', 'inherit', 'ignore'] });
  serve('php', '-d', 'opcache.enable_cli=1', '-S', address, '-t', site);
  await logged('Development Server');
  return `http://${address}`;
}

try {
  const origin = await startWordPress();
  const file = join(root, 'login.yaml');
  const fields = `fields:\n  log: ada\n  pwd: \${CLUB_PASSWORD}`;
  writeFileSync(file, `url: ${origin}/wp-login.php\n${fields}\nlogged-in: '#wp-admin-bar-logout'\n`);
  const flags = ['--login', file, '--follow-nofollow', '--dir', dir];
  const { code, stdout, stderr } = await startShoal(['crawl', origin, ...flags], { CLUB_PASSWORD: PASSWORD }).done;
  console.log(stdout + stderr);
  assert.equal(code, 0);

  const pages = await shoalJson('pages', '--dir', dir);
  const titles: string[] = pages.flatMap(({ title }) => title ?? []);
  const posts = new Set(titles.flatMap((title) => /^Minutes (\d+) /.exec(title)?.[1] ?? []));
  const count = (event: string): number => log.split(`EVENT ${event}`).length - 1;
  const warcs = readdirSync(dir, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.warc.gz'));
  const archived = warcs.map((name) => gunzipSync(readFileSync(join(dir, name))).toString()).join('');
  const found = {
    posts: posts.size,
    loginPages: titles.filter((title) => title.startsWith('Log In')).length,
    sentToLogin: pages.filter(({ reason }) => reason?.includes('wp-login.php')).length,
    logins: count('login'),
    logouts: count('logout'),
    hasSecrets: /herons|=ada%7C/.test(archived),
  };
  console.log(found);
  assert.deepEqual(found, { posts: 40, loginPages: 0, sentToLogin: 0, logins: 3, logouts: 0, hasSecrets: false });
  assert(archived.includes('For members: 40.'));
} finally {
  await Promise.all(servers.map((server) => server.kill() && once(server, 'exit')));
  rmSync(root, { recursive: true, force: true });
}
