// A built site, served on loopback as a static host would serve it, so that it is crawled like any other.
import { once } from 'node:events';
import { createReadStream, statSync } from 'node:fs';
import { opendir } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname, join, relative, resolve, sep } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { pipeline } from 'node:stream';
import type { SeedBatch } from '../../../proto/generated/shoal/v1/catalog.js';
import { orUndefined, ShoalError } from '../../../src/base/errors.js';
import type { Reason } from '../../../src/reasons/reason.js';
import { MAX_BATCH_SEEDS } from '../../../src/seeds/batches.js';
import { HTML_FILE } from './site-root.js';

/** The files that hold links. Of any other it is enough that it is there, so it is sent empty. */
const TYPES: Readonly<Record<string, string>> = {
  '.html': 'text/html',
  '.htm': 'text/html',
  '.xhtml': 'application/xhtml+xml',
  '.css': 'text/css',
  '.xml': 'application/xml',
};

export class FolderSite {
  readonly #server = createServer((request, response) => this.#answer(request, response));
  readonly #root: string;
  readonly #base?: URL;
  /** The path that the folder is published at, with both slashes. */
  readonly #mount: string;
  #origin = '';

  constructor(
    private readonly folder: string,
    baseUrl?: string,
    /** The one file to check. */
    private readonly only?: string,
  ) {
    this.#root = resolve(folder);
    this.#base = baseUrl === undefined ? undefined : new URL(baseUrl);
    const path = this.#base?.pathname ?? '';
    // With one file, its own address will do as the base.
    const own = only === undefined ? undefined : new URL(`http://host/${this.#pathOf(only)}`).pathname;
    this.#mount = (own && HTML_FILE.test(own) && path.endsWith(own) ? path.slice(0, -own.length) : path).replace(
      /\/?$/,
      '/',
    );
  }

  async listen(): Promise<void> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.#origin = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  /** Every page and stylesheet, linked or not, or the one file. */
  async *seeds(): AsyncIterable<SeedBatch> {
    let urls: string[] = [];
    let count = 0;
    for await (const path of this.only === undefined ? filesIn(this.#root) : [this.only]) {
      if (!/\.(?:x?html|htm|css)$/i.test(path)) continue;
      count++;
      if (
        urls.push(this.#origin + this.#mount + this.#pathOf(path).replace(/(^|\/)index\.html$/, '$1')) < MAX_BATCH_SEEDS
      ) {
        continue;
      }
      yield { urls, allowPrivate: true };
      urls = [];
    }
    if (count === 0) {
      throw new ShoalError(
        'NO_SEEDS',
        'input',
        `${this.folder} has no HTML file. Build the site, and name its output.`,
      );
    }
    if (urls.length > 0) yield { urls, allowPrivate: true };
  }

  /** A link to the published site is answered from the folder, and one that climbs out of the folder by that site. */
  reroute(url: string): string {
    const origin = this.#base?.origin;
    if (origin === undefined) return url;
    const path = [origin, this.#origin].flatMap((start) => pathUnder(start, url) ?? [])[0];
    if (path === undefined) return url;
    return (`${path.split('?', 1)[0]}/`.startsWith(this.#mount) ? this.#origin : origin) + path;
  }

  /** For a link to another part of the published host: most often a path that lacks the base's. */
  doubtAbout(url: string): Reason | undefined {
    const origin = this.#base?.origin;
    if (origin === undefined || pathUnder(origin, url) === undefined) return undefined;
    const meant = this.#mount + new URL(url).pathname.slice(1);
    return ['outside-folder', origin + this.#mount, (this.#find(meant) ?? this.#find(`${meant}/`)) ? meant : ''];
  }

  isLocal(url: string): boolean {
    return pathUnder(this.#origin, url) !== undefined;
  }

  /** Text with our URLs as they are published; without a base URL, as paths. */
  published(text: string): string {
    return text.replaceAll(`${this.#origin}/`, `${this.#base?.origin ?? ''}/`);
  }

  /** The file behind a URL, as a path that starts with the folder as it was named. */
  fileOf(url: string): string | undefined {
    const file = this.isLocal(url) ? this.#find(new URL(url).pathname) : undefined;
    return file === undefined ? undefined : join(this.folder, relative(this.#root, file));
  }

  #pathOf(file: string): string {
    return relative(this.#root, file).split(sep).map(escapeName).join('/');
  }

  #find(pathname: string): string | undefined {
    if (!pathname.startsWith(this.#mount)) return undefined;
    const path = join(this.#root, percentDecode(pathname.slice(this.#mount.length)));
    if (relative(this.#root, path).split(sep)[0] === '..') return undefined;
    const indexes = [join(path, 'index.html'), join(path, 'index.htm')];
    return (pathname.endsWith('/') ? indexes : [path, `${path}.html`, `${path}.htm`]).find(isFile);
  }

  #answer(request: IncomingMessage, response: ServerResponse): void {
    const { pathname, search } = URL.parse(this.#origin + request.url) ?? { pathname: '', search: '' };
    const file = this.#find(pathname);
    const type = TYPES[extname(file ?? '').toLowerCase()];
    if (file === undefined) {
      if (pathname.endsWith('/') || !this.#find(`${pathname}/`)) response.writeHead(404).end();
      else response.writeHead(301, { location: `${this.#origin}${pathname}/${search}` }).end();
    } else if (type === undefined) {
      response.writeHead(200, { 'content-type': 'application/octet-stream' }).end();
    } else {
      pipeline(createReadStream(file), response.writeHead(200, { 'content-type': type }), () => {});
    }
  }
}

const pathUnder = (origin: string, url: string): string | undefined =>
  url.startsWith(`${origin}/`) ? url.slice(origin.length) : undefined;

/** Only what a URL's parser would misread; it escapes the rest as it does in a link. */
const escapeName = (name: string): string => name.replace(/[%#?\\\s]/g, encodeURIComponent);

const isFile = (path: string): boolean => orUndefined(() => statSync(path).isFile()) ?? false;

/** A link to a folder is not walked, since it may lead round in a circle. Its pages are reached by their links. */
async function* filesIn(folder: string): AsyncIterable<string> {
  for await (const entry of await opendir(folder)) {
    if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
    const path = join(folder, entry.name);
    if (entry.isDirectory()) yield* filesIn(path);
    else if (isFile(path)) yield path;
  }
}
