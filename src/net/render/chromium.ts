// One Chromium, started for the first page and again after it has died.
//
// Invariant: the browser opens no connection. What a tab's interception does not catch (WebSockets, prefetches, the
// browser's own calls home) is sent to a proxy whose name, like every name and address, does not resolve.
import type { Browser } from 'playwright-core';
import { messageOf, ShoalError } from '../../base/errors.js';
import { serial } from '../../base/serial.js';
import type { Actions, Form, Load, Renderer, Rendering, Resource } from '../../ports/renderer.js';
import { explore } from './explore.js';
import { needBrowser } from './find-browser.js';
import { MAX_MEMORY_MB, MemoryWatch } from './memory-watch.js';
import { submitForm } from './submit-form.js';
import { CRASHED, DEADLINES, type Deadlines, type Job, runInTab } from './tab.js';

const FLAGS = [
  '--proxy-server=http://nowhere.invalid',
  '--proxy-bypass-list=<-loopback>',
  '--host-resolver-rules=MAP * ~NOTFOUND',
  // WebRTC and QUIC use UDP, which would pass the proxy by. Chromium's builds read one spelling or the other.
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--disable-quic',
  '--disable-gpu',
  // V8 collects its garbage before it comes to this.
  `--js-flags=--max-old-space-size=${MAX_MEMORY_MB}`,
];

const NO_ACTIONS: Actions = { click: [], maxScrolls: 0 };
const DIED: Rendering = { fault: 'The browser died on it.' };
const TOO_LARGE: Rendering = { fault: `Its scripts took more than ${MAX_MEMORY_MB} MB of memory.` };

type Running = Readonly<{ browser: Browser; memory: MemoryWatch }>;
type Try = Readonly<{ rendering: Rendering; browserDied?: boolean }>;

export class Chromium implements Renderer {
  #running?: Promise<Running>;
  readonly #secondTry = serial();
  #isClosed = false;

  constructor(private readonly deadlines: Deadlines = DEADLINES) {}

  render(source: Resource, userAgent: string, load: Load, actions = NO_ACTIONS): Promise<Rendering> {
    return this.#run({ source, userAgent, load, task: (view) => explore(view, actions) });
  }

  submit(source: Resource, userAgent: string, load: Load, form: Form): Promise<Rendering> {
    return this.#run({ source, userAgent, load, task: (view) => submitForm(view, form) });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#running?.then(({ browser }) => browser.close()).catch(() => {});
  }

  async #run(job: Job): Promise<Rendering> {
    await this.#secondTry(() => {});
    const first = await this.#try(job);
    if (!first.browserDied) return first.rendering;
    // This page may not be the cause. So each that was open gets one more try, in turn, while new pages wait.
    return (await this.#secondTry(() => this.#try(job))).rendering;
  }

  async #try(job: Job): Promise<Try> {
    if (this.#isClosed) return { rendering: DIED };
    this.#running ??= this.#launch();
    const { browser, memory } = await this.#running;
    const { kills } = memory;
    const rendering = await memory.during(() => runInTab(browser, job, this.deadlines));
    if ('html' in rendering) return { rendering };
    const wasKilled = memory.kills > kills;
    if (!browser.isConnected()) return { rendering: wasKilled ? TOO_LARGE : DIED, browserDied: true };
    return { rendering: wasKilled && rendering === CRASHED ? TOO_LARGE : rendering };
  }

  async #launch(): Promise<Running> {
    const executablePath = needBrowser();
    const { chromium } = await import('playwright-core');
    // Chromium has no sandbox for root.
    const chromiumSandbox = process.getuid?.() !== 0 && !process.env.CHROMIUM_NO_SANDBOX;
    const signals = { handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false };
    try {
      const browser = await chromium.launch({ executablePath, chromiumSandbox, args: FLAGS, ...signals });
      browser.on('disconnected', () => {
        this.#running = undefined;
      });
      return { browser, memory: new MemoryWatch(await browser.newBrowserCDPSession()) };
    } catch (error) {
      const remedy =
        chromiumSandbox && /sandboxing failed|usable sandbox/i.test(messageOf(error))
          ? 'Its sandbox does not work here. For sites that you trust, set CHROMIUM_NO_SANDBOX=1.'
          : 'Check that it runs, or use --render never.';
      const cause = messageOf(error).split('\n', 1)[0];
      throw new ShoalError('BROWSER_FAILED', 'halted', `${executablePath} did not start (${cause}). ${remedy}`);
    }
  }
}
