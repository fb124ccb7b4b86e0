// Logging in once, and telling whether the login holds. Under --render the browser does both.
import type { Load, Renderer, Rendering, Resource } from '../../src/ports/renderer.js';
import type { Login } from '../../src/settings/login-file.js';
import type { Address } from '../../src/web/url/address.js';
import { Page } from './page.js';
import { CutOff, LoginFault, mayGetPassword, type WalkParts, walk, withoutQuery } from './walk.js';

export type Browser = Readonly<{ renderer: Renderer; userAgent: string; mayLoad(address: Address): boolean }>;

export class SignIn {
  constructor(
    private readonly parts: WalkParts,
    private readonly login: Login,
    private readonly home: Address,
    private readonly browser?: Browser,
  ) {}

  /** Gives a witness: the page that it landed on or one of `others`, if any shows the login when it is asked for. */
  async logIn(others: readonly string[]): Promise<string | undefined> {
    const { url, loggedIn } = this.login;
    const form = await walk(this.parts, this.home, { url });
    // Some sites send their form with a 401 or a 403.
    if (form.status > 403) throw new LoginFault(`${withoutQuery(url)} answered ${form.status}. Check the login's url.`);
    const landing = await (this.browser ? this.#submitInBrowser(form, this.browser) : this.#submit(form));
    const hasLanded = landing.page.matches(loggedIn);
    // After a refusal, it has landed on the form's own address, and a request for that may count as one more failure.
    const candidates = new Set(hasLanded ? [...others, landing.url] : others);
    for (const candidate of candidates) if (await this.shows(candidate)) return candidate;
    if (hasLanded) return undefined;
    const advice = landing.page.asksForPassword
      ? 'The site asks for the password again: check the fields.'
      : 'Check the fields and logged-in. If the form needs scripts, give --render auto.';
    throw new LoginFault(`${landing.story} No page then matched "${loggedIn}". ${advice}`);
  }

  /** Whether the page is a member's at present. */
  async shows(url: string): Promise<boolean> {
    const { loggedIn } = this.login;
    const found = await walk(this.parts, this.home, { url });
    if (found.status >= 500 || found.status === 429)
      throw new LoginFault(`${withoutQuery(url)} answered ${found.status}.`);
    if (Page.of(found).matches(loggedIn)) return true;
    const { browser } = this;
    if (!browser || found.status !== 200) return false;
    const shown = await this.#browse(browser, (load) => browser.renderer.render(found, browser.userAgent, load));
    return shown.matches(loggedIn);
  }

  async #submit(form: Resource) {
    const { fields, loggedIn } = this.login;
    const page = Page.of(form);
    const where = withoutQuery(form.url);
    const submission = page.submission(form.url, fields);
    const isMembers = page.matches(loggedIn);
    // The user's own cookies or headers have let us in.
    if (isMembers && !submission) return { url: form.url, page, story: '' };
    if (isMembers) {
      const message = `"${loggedIn}" matches the login page too. Give a logged-in that only a member's page matches.`;
      throw new LoginFault(message, true);
    }
    if (!submission?.isPost || submission.action === undefined) {
      const names = Object.keys(fields).join(', ');
      const message = `${where} has no form that posts any of the fields ${names}. Check their names. If the form needs scripts, give --render auto.`;
      throw new LoginFault(message, true);
    }
    // Frameworks check the last two against forged requests.
    const headers = ['Content-Type', 'application/x-www-form-urlencoded'];
    headers.push('Origin', new URL(form.url).origin, 'Referer', form.url);
    const landing = await walk(this.parts, this.home, { url: submission.action, headers, body: submission.body });
    const lacks = submission.unknown.map((name) => ` The form has no field "${name}".`).join('');
    const story = `The form was sent, and ${withoutQuery(landing.url)} answered ${landing.status}.${lacks}`;
    return { url: landing.url, page: Page.of(landing), story };
  }

  async #submitInBrowser(form: Resource, browser: Browser) {
    const { fields, loggedIn, url } = this.login;
    const at = this.parts.rules().urls.parse(form.url);
    if (!at || !mayGetPassword(this.home, at)) {
      throw new LoginFault(
        `The login page redirects to another site. If you trust ${at?.origin}, make it the url.`,
        true,
      );
    }
    // The browser cannot be sent to a fragment of a page that it is handed.
    const page = { ...form, url: form.url + new URL(url).hash };
    const shown = await this.#browse(browser, (load) =>
      browser.renderer.submit(page, browser.userAgent, load, { fields, loggedIn }),
    );
    return { url: `${at.origin}/`, page: shown, story: 'The form was sent in the browser.' };
  }

  async #browse({ mayLoad }: Browser, work: (load: Load) => Promise<Rendering>): Promise<Page> {
    const typed = Object.values(this.login.fields).filter((value) => value.length > 3);
    const secrets = typed.flatMap((value) => [value, encodeURIComponent(value), formEncoded(value)]);
    let [wasCutOff, hasEnded] = [false, false];
    const rendering = await work(async (wish) => {
      const address = this.parts.rules().urls.parse(wish.url);
      if (hasEnded || !address || !mayLoad(address)) return undefined;
      if (!mayGetPassword(this.home, address) && secrets.some((secret) => wish.url.includes(secret))) return undefined;
      return walk(this.parts, this.home, wish).catch((error: unknown) => {
        wasCutOff ||= error instanceof CutOff;
        return undefined;
      });
    });
    hasEnded = true;
    if (wasCutOff) throw new CutOff();
    if (!('fault' in rendering)) return new Page(Buffer.from(rendering.html));
    throw new LoginFault(secrets.reduce((text, secret) => text.replaceAll(secret, '(hidden)'), rendering.fault));
  }
}

const formEncoded = (value: string): string => new URLSearchParams({ '': value }).toString().slice(1);
