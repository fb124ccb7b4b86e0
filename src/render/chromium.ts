// One Chromium, started for the first page and again after it has died.
//
// Invariant: the browser opens no connection. What a tab's interception does not catch (WebSockets, prefetches, the
// browser's own calls home) is sent to a proxy whose name, like every name and address, does not resolve.
import type { Browser } from 'playwright-core';
import { messageOf, ShoalError } from '../errors.js';
import type { Load, Renderer, Rendering, Resource } from '../ports/renderer.js';
import { needBrowser } from './find-browser.js';
import { DEADLINES, type Deadlines, Tab } from './tab.js';

const FLAGS = [
  '--proxy-server=http://nowhere.invalid',
  '--proxy-bypass-list=<-loopback>',
  '--host-resolver-rules=MAP * ~NOTFOUND',
  // WebRTC and QUIC use UDP, which would pass the proxy by. Chromium's builds read one spelling or the other.
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--disable-quic',
  '--disable-gpu',
  // A script that hoards memory crashes its own tab before the machine runs short.
  '--js-flags=--max-old-space-size=512',
];

export class Chromium implements Renderer {
  #browser?: Promise<Browser>;
  #isClosed = false;

  constructor(private readonly deadlines: Deadlines = DEADLINES) {}

  async render(page: Resource, userAgent: string, load: Load): Promise<Rendering> {
    // When the whole browser dies, this page may not be the cause. So it gets one more try.
    for (let tries = 0; tries < 2 && !this.#isClosed; tries++) {
      this.#browser ??= this.#launch();
      const browser = await this.#browser;
      const rendering = await new Tab(page, load, this.deadlines).render(browser, userAgent);
      if ('html' in rendering || browser.isConnected()) return rendering;
    }
    return { fault: 'The browser died on it.' };
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#browser?.then((browser) => browser.close()).catch(() => {});
  }

  async #launch(): Promise<Browser> {
    const executablePath = needBrowser();
    const { chromium } = await import('playwright-core');
    // Chromium has no sandbox for root.
    const chromiumSandbox = process.getuid?.() !== 0 && !process.env.CHROMIUM_NO_SANDBOX;
    const signals = { handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false };
    try {
      const browser = await chromium.launch({ executablePath, chromiumSandbox, args: FLAGS, ...signals });
      return browser.on('disconnected', () => {
        this.#browser = undefined;
      });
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
