import { once } from 'node:events';
import { readToken } from '../../cluster/directory/creation.js';
import { Directory } from '../../cluster/directory/directory.js';
import { jsonLog } from '../../cluster/run/log.js';
import { signInLink, urlOf } from '../../cluster/serve/api/sign-in.js';
import { splitHostPort } from '../../src/base/host-port.js';
import { bearer } from '../../src/rpc/token.js';
import { allowedNets, maxCrawls, SERVE_FLAGS } from '../options/serve-flags.js';
import { TARGET_FLAGS, targetOf } from '../options/target.js';
import { type Command, EXIT, type Flag, listOf, textOf } from '../terminal/command.js';
import { isLoopback } from './node/addresses.js';
import { withVariables } from './node/flags.js';
import { isSupervised, stopSignal, tellSupervisor } from './node/supervised.js';

const DEFAULT_LISTEN = '127.0.0.1:7480';
const LISTEN: Flag = { name: 'listen', value: 'HOST:PORT', help: `Where it listens (default: ${DEFAULT_LISTEN})` };

export const command: Command = {
  flags: [LISTEN, ...SERVE_FLAGS, ...TARGET_FLAGS],
  about:
    'Prints a link that signs in to the dashboard; /openapi.json describes the API. Where nothing is running, it ' +
    'waits for seeds and crawls them. Beside a crawl or a cluster, it reads and steers that. It logs JSON lines.',
  examples: [
    ['shoal serve', 'Start, watch and search a crawl in a browser'],
    ['shoal serve --allow-net 127.0.0.0/8', 'Let it crawl sites on this machine too'],
    ['shoal serve --catalog crawler:7400', 'Serve a cluster elsewhere'],
  ],
  async run(call) {
    const { flags, out, err } = call;
    const listen = textOf(withVariables(call, [LISTEN]), 'listen') ?? DEFAULT_LISTEN;
    const { host } = splitHostPort(listen);
    const allowNet = await allowedNets(call);
    const maxRunning = maxCrawls(call);
    const target = await targetOf(call);
    const token = 'dir' in target ? await tokenIn(target.dir) : target.token;
    bearer(token);

    const signal = stopSignal(call);
    const log = jsonLog('serve');
    const { serveApi } = await import('../../cluster/serve/api/server.js');
    const server = await serveApi({
      target,
      listen,
      token,
      log,
      hostNames: [host, ...listOf(flags, 'allow-host')].map((name) => name.toLowerCase().replace(/:\d+$/, '')),
      allowNet,
      runsOwn: !isSupervised(call),
      maxRunning,
    });
    try {
      const url = urlOf(server.address);
      log('info', 'Listening', { url });
      tellSupervisor(call, server.address);
      if (!isLoopback(host)) log('warn', 'Beyond loopback the token travels in the clear. Put a TLS proxy in front.');
      // Under a supervisor the output is a log, which is no place for the token.
      if (!isSupervised(call)) {
        const link = signInLink(url, token);
        await (call.json ? out.json({ url, link }) : out.lines([`Open the dashboard: ${link}`]));
        await Promise.all([out.flush(), err.flush()]);
      }
      if (!signal.aborted) await once(signal, 'abort');
    } finally {
      await server.close();
    }
    log('info', 'Stopped');
    return EXIT.done;
  },
};

async function tokenIn(dir: string): Promise<string> {
  // Taking the lock makes the crawl, and replaces a token that is lost.
  const isReady = Directory.exists(dir) && (process.env.SHOAL_TOKEN?.trim() || readToken(dir));
  if (!isReady) await (await Directory.lock(dir, { create: true })).release();
  return (await Directory.open(dir)).token();
}
