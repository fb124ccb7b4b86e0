// The session of `--login`. An answer that does not show the login may be a public page's, or a sign that the login has
// lapsed. To tell which, shoal asks for a witness: a page that has shown the login before.
//
// Invariant: only a witness that no longer shows the login leads to a new one, so public pages cause none.

import type { Login } from '../../src/settings/login-file.js';
import type { Settings } from '../../src/settings/settings.js';
import { decodeWhole } from '../../src/web/http/content-coding.js';
import { leadingClaim } from '../model/record.js';
import { isSamePage } from '../policy/logout.js';
import { backOffMs } from '../policy/pace.js';
import { isAsset } from '../policy/rules.js';
import { isForSitemap } from '../policy/sitemap-claims.js';
import type { Job } from '../visit/attempt.js';
import type { Ruling } from '../visit/doorkeeper.js';
import type { SignIn } from './sign-in.js';
import { LoginFault, withoutQuery } from './walk.js';
import { type Answer, type Inquiry, isTemporary, type Watch } from './watch.js';

// More wrong passwords in a row can lock the account.
const MAX_FAILURES = 3;
// A URL after which the login is gone this often is given up. At this many such URLs in a row, the crawl stops.
const MAX_LAPSES = 3;

type Parts = Readonly<{
  login: Login;
  settings(): Settings;
  signIn(): Promise<SignIn>;
  dropCookies(): Promise<void>;
  sleep(ms: number): Promise<void>;
}>;

export class Session implements Watch {
  /** How often it has logged in. */
  logins = 0;
  #isIn = false;
  #witness?: string;
  /** By URL. An entry lasts until its URL has been answered or given up. */
  readonly #lapses = new Map<string, number>();
  #givenUp = 0;

  constructor(private readonly parts: Parts) {}

  preparation({ record }: Pick<Job, 'record'>) {
    return this.#isIn ? undefined : () => this.#logIn(leadingClaim(record).seed);
  }

  async doubt({ job, found, response }: Answer): Promise<Inquiry | undefined> {
    const { login, settings } = this.parts;
    const { url } = job.address;
    const { status = 0, redirectTo } = found;
    const { logins } = this;
    // A rendering may have renewed the login meanwhile, and then the witness says nothing of this answer.
    const inquiry = (isPlain: boolean) => async () => (logins === this.logins ? this.#inquire(url, isPlain) : 'again');
    if (redirectTo?.startsWith('http') && isSamePage(login.url, redirectTo)) return inquiry(true);
    if (status === 401 || status === 403 || isTemporary(found)) return inquiry(status === 401);
    // Some sites hide a member's page behind a 404.
    const isHidden = status === 404 && !job.record.claims.every((claim) => isAsset(claim) || isForSitemap(claim));
    if (found.family !== 'html' || !(isHidden || (status >= 200 && status < 300))) {
      return isHidden ? inquiry(false) : this.#believe(url);
    }
    const { Page } = await import('./page.js');
    const body = decodeWhole(response.head.headers, Buffer.concat(response.body), settings().maxSizeBytes);
    const page = new Page(body, found.charset);
    if (page.matches(login.loggedIn)) {
      this.#givenUp = 0;
      if (status === 200) this.#witness ??= url;
      return this.#believe(url);
    }
    return inquiry(page.asksForPassword);
  }

  /** For a DOM that does not show the login. Says whether it had lapsed, and has been renewed. */
  async renew(seed: string): Promise<boolean> {
    if (await this.#holds(false)) return false;
    await this.#logIn(seed);
    return true;
  }

  #believe(url: string): undefined {
    this.#lapses.delete(url);
  }

  async #inquire(url: string, isPlain: boolean): Promise<Ruling> {
    if (!this.#isIn) return 'again';
    if (await this.#holds(isPlain)) return this.#believe(url) ?? 'keep';
    const lapses = (this.#lapses.get(url) ?? 0) + 1;
    this.#lapses.set(url, lapses);
    if (lapses < MAX_LAPSES) return 'again';
    this.#lapses.delete(url);
    if (++this.#givenUp < MAX_LAPSES) return { outcome: 'HTTP_ERROR', reason: ['ends-login', lapses] };
    throw new LoginFault(
      `The login works, but is gone again after each page, last after ${withoutQuery(url)}. If those pages log out, keep them out with --exclude.`,
    );
  }

  /** Without a witness, only a plain sign counts as a lapse. */
  async #holds(isPlain: boolean): Promise<boolean> {
    const witness = this.#witness;
    if (!this.#isIn) return false;
    this.#isIn =
      witness === undefined
        ? !isPlain
        : await this.#trying(
            (signIn) => signIn.shows(witness),
            () => false,
          );
    return this.#isIn;
  }

  async #logIn(seed: string): Promise<void> {
    const others = [this.#witness ?? seed, seed];
    this.#witness = await this.#trying(
      async (signIn) => {
        // What is left of an old session may hide the form, or belong to another user.
        await this.parts.dropCookies();
        return signIn.logIn(others);
      },
      ({ message }, failures) => {
        throw new LoginFault(`The login failed${failures > 1 ? ` ${failures} times` : ''}. ${message}`);
      },
    );
    this.#isIn = true;
    this.logins++;
  }

  async #trying<T>(work: (signIn: SignIn) => Promise<T>, giveUp: (fault: LoginFault, failures: number) => T) {
    for (let failures = 1; ; failures++) {
      try {
        return await work(await this.parts.signIn());
      } catch (error) {
        if (!(error instanceof LoginFault)) throw error;
        if (error.isFinal || failures === MAX_FAILURES) return giveUp(error, failures);
        await this.parts.sleep(backOffMs(failures));
      }
    }
  }
}
