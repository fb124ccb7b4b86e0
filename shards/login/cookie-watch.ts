// A login that came as cookies. shoal cannot renew it, and knows no member's page by sight. But it can tell a redirect
// to a page with a password field, and keeps that from becoming the URL's answer, so that fresh cookies ask again.
import { BoundedCache } from '../../src/base/bounded-cache.js';
import type { Resource } from '../../src/ports/renderer.js';
import { leadingClaim } from '../model/record.js';
import { harmfulVerbIn, isNamedLogin } from '../policy/logout.js';
import type { Job } from '../visit/attempt.js';
import type { Ruling } from '../visit/doorkeeper.js';
import { LoginFault, withoutQuery } from './walk.js';
import { type Answer, type Inquiry, isTemporary, type Watch } from './watch.js';

// This many, with no other page between them, are taken for a lost login.
const MAX_WALLED = 10;
const REMEMBERED_TARGETS = 1000;

/** Follows redirects, and obeys robots.txt. */
type Get = (url: string) => Promise<Resource>;

export class CookieWatch implements Watch {
  /** Where temporary redirects have led, without the query. */
  readonly #targets = new BoundedCache<string, 'met' | 'login' | 'other'>(REMEMBERED_TARGETS);
  #lastGood?: string;
  #walled = 0;

  constructor(private readonly get: Get) {}

  preparation(): undefined {}

  async doubt({ job, found }: Answer): Promise<Inquiry | undefined> {
    const { url } = job.address;
    const target = found.redirectTo;
    if (found.outcome === 'FETCHED' && found.family === 'html' && !isNamedLogin(url)) {
      [this.#lastGood, this.#walled] = [url, 0];
    }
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

  async #inquire({ record }: Job, target: string): Promise<Ruling> {
    const page = withoutQuery(target);
    if (this.#targets.get(page) !== 'login') {
      const found = await this.#unlessFailed(target);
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
    const found = this.#walled === 1 ? await this.#unlessFailed(this.#lastGood) : undefined;
    return found !== undefined && withoutQuery(found.url) === page && withoutQuery(this.#lastGood) !== page;
  }

  #unlessFailed(url: string): Promise<Resource | undefined> {
    return this.get(url).catch((error: unknown) => {
      if (error instanceof LoginFault) return undefined;
      throw error;
    });
  }
}
