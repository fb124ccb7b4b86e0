// A login that came as cookies. shoal cannot renew it, and knows no member's page by sight. But it can tell a refusal, a
// password field and a redirect to one, and can see whether a page that was open has been shut too.
import { BoundedCache } from '../../src/base/bounded-cache.js';
import type { Resource } from '../../src/ports/renderer.js';
import { decodeWhole } from '../../src/web/http/content-coding.js';
import { leadingClaim } from '../model/record.js';
import { harmfulVerbIn, isNamedLogin } from '../policy/logout.js';
import type { Job } from '../visit/attempt.js';
import type { Ruling } from '../visit/doorkeeper.js';
import { LoginFault, withoutQuery } from './walk.js';
import { type Answer, type Inquiry, isTemporary, type Watch } from './watch.js';

// This many, with no other page between them, are taken for a lost login.
const MAX_WALLED = 10;
const REMEMBERED_TARGETS = 1000;

// Spares most pages the parser. A field that a script writes counts too.
const PASSWORD_FIELD = /type\s{0,9}=\s{0,9}["']?password/i;
const MAX_SEARCHED_BYTES = 20e6;

/** Both follow redirects. `get` obeys robots.txt. `getAgain` is for a stored page, and archives nothing over it. */
type Pages = Readonly<Record<'get' | 'getAgain', (url: string) => Promise<Resource>>>;

const isRefusal = (status?: number): boolean => status === 401 || status === 403;
const hasPasswordField = (body: Buffer): boolean => PASSWORD_FIELD.test(body.toString('latin1'));

export class CookieWatch implements Watch {
  /** Where temporary redirects have led, without the query. */
  readonly #targets = new BoundedCache<string, 'met' | 'login' | 'other'>(REMEMBERED_TARGETS);
  #lastGood?: string;
  #walled = 0;

  constructor(private readonly pages: Pages) {}

  preparation(): undefined {}

  async doubt({ job, found, response }: Answer): Promise<Inquiry | undefined> {
    const { url } = job.address;
    const target = found.redirectTo;
    const isPage = found.outcome === 'FETCHED' && found.family === 'html' && !isNamedLogin(url);
    const body = isPage && decodeWhole(response.head.headers, Buffer.concat(response.body), MAX_SEARCHED_BYTES);
    if (isRefusal(found.status) || (body && hasPasswordField(body))) return this.#inquiryIntoRefusal();
    if (isPage) [this.#lastGood, this.#walled] = [url, 0];
    if (!target?.startsWith('http') || !isTemporary(found) || harmfulVerbIn(target) || isNamedLogin(url))
      return undefined;
    const page = withoutQuery(target);
    const known = this.#targets.get(page);
    if (known === 'other' || page === withoutQuery(url)) return undefined;
    const leadsBack = [...new URL(target).searchParams.values()].some((value) => URL.parse(value, url)?.href === url);
    if (known || leadsBack || isNamedLogin(target)) return () => this.#inquire(job, target);
    this.#targets.set(page, 'met');
    return undefined;
  }

  #inquiryIntoRefusal(): Inquiry | undefined {
    const open = this.#lastGood;
    if (open === undefined) return undefined;
    return async () => {
      const found = await unlessFailed(this.pages.getAgain(open));
      if (!found || !(isRefusal(found.status) || hasPasswordField(found.body))) return 'keep';
      const answer = isRefusal(found.status) ? `answers ${found.status}` : 'asks for a password';
      throw new LoginFault(
        `${withoutQuery(open)} was open and now ${answer}, so the cookies no longer let you in. Give fresh --cookies, or --login.`,
      );
    };
  }

  async #inquire({ record }: Job, target: string): Promise<Ruling> {
    const page = withoutQuery(target);
    if (this.#targets.get(page) !== 'login') {
      const found = await unlessFailed(this.pages.get(target));
      const { Page } = await import('./page.js');
      // robots.txt often forbids the login page, and then its name must do.
      const isLogin = found ? Page.of(found).asksForPassword : isNamedLogin(target);
      this.#targets.set(page, isLogin ? 'login' : 'other');
      if (!isLogin) return 'keep';
    }
    const isLost = ++this.#walled >= MAX_WALLED || (await this.#hasShutOut(page, leadingClaim(record).depth === 0));
    if (!isLost) return { outcome: 'HTTP_ERROR', reason: ['login-wall', page] };
    throw new LoginFault(
      `Pages redirect to the login page ${page}, so the cookies do not let you in, or no longer. Give fresh --cookies, or --login. If those pages are not for you, keep them out with --exclude.`,
    );
  }

  /** Whether a page that was open to us now leads to the login page too. Where none was, a seed's word is enough. */
  async #hasShutOut(page: string, isSeed: boolean): Promise<boolean> {
    if (this.#lastGood === undefined) return isSeed;
    const found = this.#walled === 1 ? await unlessFailed(this.pages.getAgain(this.#lastGood)) : undefined;
    return found !== undefined && withoutQuery(found.url) === page && withoutQuery(this.#lastGood) !== page;
  }
}

const unlessFailed = (walking: Promise<Resource>): Promise<Resource | undefined> =>
  walking.catch((error: unknown) => {
    if (error instanceof LoginFault) return undefined;
    throw error;
  });
