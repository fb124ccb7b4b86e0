// The logins of this shard's sites. A site is all on one shard, with its cookies, so nothing here is shared or stored:
// a shard that starts, or takes the site over, logs in anew.
//
// Invariant: while a site is logged in to, or an answer of its is looked into, none of its URLs is being fetched.
import { serial } from '../../src/base/serial.js';
import type { Renderer, Rendering } from '../../src/ports/renderer.js';
import type { Login } from '../../src/settings/login-file.js';
import type { Address } from '../../src/web/url/address.js';
import type { Change } from '../frontier/change.js';
import type { Frontier } from '../frontier/frontier.js';
import { cookiesKey, type HostRef } from '../model/keys.js';
import type { Job } from '../visit/attempt.js';
import { hasCookiesFor } from '../visit/credentials.js';
import type { Doorkeeper, Pass, Ruling } from '../visit/doorkeeper.js';
import { exchangeOf } from '../visit/requests.js';
import { CookieWatch } from './cookie-watch.js';
import { Session } from './session.js';
import { type Ask, CutOff, LoginFault, type WalkParts, walk } from './walk.js';
import type { Watch } from './watch.js';

const MAX_RENDERINGS = 3;

type Parts = Omit<WalkParts, 'ask'> &
  Readonly<{
    frontier: Frontier;
    renderer?: Renderer;
    /** As for a rendered page: under robots.txt, and into the WARC. */
    askHost: Ask;
    /** For a host of this shard, with neither. */
    askPrivately: Ask;
    wake(host: HostRef): Promise<void>;
    onCalm(): void;
  }>;

/** One site's door. Work waits for the open visits to end, and hosts wait for the work. */
class Door {
  visits = 0;
  works = 0;
  onEmpty?: () => void;
  readonly waiting = new Map<string, HostRef>();
  readonly inTurn = serial();

  constructor(readonly watch: Watch) {}
}

export class Logins implements Doorkeeper {
  /** Why the shard fetches no more, as a sentence. It holds until the next run. */
  fault?: string;
  /** By site: the login's, and those of the seeds that the user has cookies for. */
  readonly #doors = new Map<string, Door>();
  #login?: Readonly<{ login: Login; home: Address }>;
  #works = 0;

  constructor(private readonly parts: Parts) {}

  get working(): boolean {
    return this.#works > 0;
  }

  /** For a new run, or new credentials. */
  reset(): void {
    const { login } = this.parts.rules().settings;
    const home = login && this.parts.rules().urls.parse(login.url);
    this.#login = home && { login, home };
    this.#doors.clear();
    this.fault = undefined;
  }

  /** Whether the job must wait. Its host is woken when it need no longer. */
  holdsBack(change: Change, job: Job): boolean {
    const door = this.#doorOf(change, job.address);
    if (!door) return false;
    const preparation = door.works === 0 && door.watch.preparation(job);
    if (preparation) this.parts.life.watch(this.#behind(door, preparation));
    if (door.works > 0) door.waiting.set(job.address.host, job.address);
    return door.works > 0;
  }

  isHolding({ host }: HostRef, site: string): boolean {
    return this.#doors.get(site)?.waiting.has(host) === true;
  }

  enter(change: Change, job: Job): Pass | undefined {
    const door = this.#doorOf(change, job.address);
    if (!door) return undefined;
    door.visits++;
    return {
      doubt: async ({ ending, conclusion }) => {
        const response = exchangeOf(ending)?.response;
        const inquiry =
          response && conclusion && (await door.watch.doubt({ job, found: conclusion.observation, response }));
        if (!inquiry) return undefined;
        return (settle) => {
          let ruling: Ruling = 'again';
          const inquire = async (): Promise<void> => {
            ruling = await inquiry();
          };
          door.waiting.set(job.address.host, job.address);
          this.parts.life.watch(this.#behind(door, inquire, () => settle(ruling)));
        };
      },
      leave: () => --door.visits === 0 && door.onEmpty?.(),
    };
  }

  /** Renders a page again where its DOM shows that the login had lapsed. `forget` drops what was loaded without it. */
  around(renderer: Renderer, forget: () => void): Renderer {
    return {
      render: (page, ...rest) => this.#rendered(page.url, () => renderer.render(page, ...rest), forget),
      submit: (...all) => renderer.submit(...all),
      close: () => renderer.close(),
    };
  }

  async #rendered(url: string, render: () => Promise<Rendering>, forget: () => void): Promise<Rendering> {
    const { login, home } = this.#login ?? {};
    if (!login || !home || this.parts.rules().addressOf(url).site !== home.site) return render();
    const door = this.#loginDoor(login, home);
    const session = door.watch as Session;
    const { Page } = await import('./page.js');
    for (let tries = 0; tries < MAX_RENDERINGS; tries++) {
      const before = session.logins;
      const rendering = await render();
      if ('fault' in rendering || new Page(Buffer.from(rendering.html)).matches(login.loggedIn)) return rendering;
      let isBelieved = false;
      await this.#behind(door, async () => {
        isBelieved = session.logins === before && !(await session.renew(url));
      });
      if (isBelieved) return rendering;
      if (!this.parts.mayFetch(home.range)) break;
      forget();
    }
    return { fault: 'The login was gone each time that it was rendered.' };
  }

  async #behind(door: Door, work: () => Promise<void>, then?: () => Promise<void>): Promise<void> {
    door.works++;
    this.#works++;
    await door.inTurn(async () => {
      if (door.visits > 0) await new Promise<void>((resolve) => Object.assign(door, { onEmpty: resolve }));
      try {
        if (this.fault === undefined) await work();
      } catch (error) {
        if (!(error instanceof LoginFault || error instanceof CutOff)) throw error;
        // What failed under the last credentials says nothing of the present ones.
        if (error instanceof LoginFault && [...this.#doors.values()].includes(door)) this.fault = error.message;
      }
      await then?.();
    });
    this.#works--;
    if (--door.works > 0 || this.parts.life.ended) return;
    const hosts = [...door.waiting.values()];
    door.waiting.clear();
    await Promise.all(hosts.map((host) => this.parts.wake(host)));
    this.parts.onCalm();
  }

  #doorOf(change: Change, address: Address): Door | undefined {
    if (this.#login?.home.site === address.site) return this.#loginDoor(this.#login.login, this.#login.home);
    if (!hasCookiesFor(address, change.rules.settings) || !change.host(address).seeds) return undefined;
    const { parts } = this;
    const getBy = (ask: Ask) => (url: string) => walk({ ...parts, ask }, address, { url });
    const newWatch = () => new CookieWatch({ get: getBy(parts.askHost), getAgain: getBy(askWithin(parts, address)) });
    return this.#door(address.site, newWatch);
  }

  #loginDoor(login: Login, home: Address): Door {
    return this.#door(home.site, () => newSession(this.parts, login, home));
  }

  #door(site: string, newWatch: () => Watch): Door {
    const door = this.#doors.get(site) ?? new Door(newWatch());
    this.#doors.set(site, door);
    return door;
  }
}

function askWithin({ askPrivately, askHost }: Parts, home: Address): Ask {
  return (address, wish) => (address.site === home.site ? askPrivately : askHost)(address, wish);
}

function newSession(parts: Parts, login: Login, home: Address): Session {
  const { life, frontier, renderer, rules } = parts;
  const ask = askWithin(parts, home);
  const mayLoad = (address: Address): boolean => rules().patternFor(address)?.policy !== 'block';
  const key = cookiesKey(home);
  return new Session({
    login,
    settings: () => rules().settings,
    sleep: (ms) => life.sleep(ms),
    dropCookies: () =>
      frontier.change([key], (change) => void (change.holds(home.range) && change.rows.set(key, undefined))),
    async signIn() {
      const { SignIn } = await import('./sign-in.js');
      const { render, userAgent } = rules().settings;
      const browser = renderer && render !== 'never' ? { renderer, userAgent, mayLoad } : undefined;
      return new SignIn({ ...parts, ask }, login, home, browser);
    },
  });
}
