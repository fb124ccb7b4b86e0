import { dirname } from 'node:path';
import { Directory } from '../../cluster/directory/directory.js';
import { unreadSeedFiles } from '../../cluster/directory/unread-seeds.js';
import { logPath } from '../../cluster/run/launcher/log-files.js';
import { addShard, awaitApi, awaitLeaving, awaitShards, bringDown, detach } from '../../cluster/run/launcher/orders.js';
import { readProcesses } from '../../cluster/run/launcher/processes.js';
import { MAX_SHARDS, Roster } from '../../cluster/run/launcher/roster.js';
import { supervise } from '../../cluster/run/launcher/supervisor.js';
import { signInLink, urlOf } from '../../cluster/serve/api/sign-in.js';
import { codeOf, messageOf } from '../../src/base/errors.js';
import { splitHostPort } from '../../src/base/host-port.js';
import { parseCount } from '../../src/base/units.js';
import { counted, shellQuote } from '../../src/text/display.js';
import { didYouMean } from '../../src/text/nearest.js';
import { allowedNets, maxCrawls, SERVE_FLAGS } from '../options/serve-flags.js';
import { suggester, TARGET_FLAGS, targetOf, withClient } from '../options/target.js';
import { shardNoter } from '../print/shard-notes.js';
import { type Call, type Command, EXIT, type Flag, listOf, parsedOf, textOf, usageError } from '../terminal/command.js';
import { abortOnInterrupt } from '../terminal/interrupt.js';
import { timeFlag, timeOf, withVariables } from './node/flags.js';

const UP_FLAGS: readonly Flag[] = [
  { name: 'shards', value: 'N', help: 'Run at least this many shards (default: as many as last time, or 3)' },
  { name: 'detach', help: 'Return once the cluster is up, and leave it running' },
  { name: 'listen', value: 'HOST:PORT', help: 'Where the dashboard and API listen (default: a free loopback port)' },
  ...SERVE_FLAGS,
  ...(['lease', 'heartbeat', 'lost-after'] as const).map(timeFlag),
];

const ACTIONS: Readonly<Record<string, (call: Call, id: string) => Promise<number>>> = { up, add, drain, forget, down };

export const command: Command = {
  args: ['up|add|drain|forget|down', '[ID]'],
  flags: [...UP_FLAGS, ...TARGET_FLAGS],
  about:
    'Runs nats-server, a catalog and shards on this machine, and restarts any that crashes. A crawl that is in the ' +
    'directory goes on. With --catalog, drain and forget also work on a cluster of many machines.',
  examples: [
    ['shoal cluster up --shards 5 --detach', 'Start a cluster; `shoal add URL` gives it seeds'],
    ['shoal cluster add', 'Start one more shard'],
    ['shoal cluster drain shard-2', "Move a shard's ranges and files to the others, and stop it"],
    ['shoal cluster forget shard-2', 'Give a shard up for lost; its pages are fetched again'],
    ['shoal cluster down', 'Stop it all; the directory can still be read and crawled on'],
  ],
  async run(call) {
    const [name = '', id] = call.args;
    const names = Object.keys(ACTIONS);
    const action = names.includes(name) ? ACTIONS[name] : undefined;
    if (!action) throw usageError(`"${name}" is no action.${didYouMean(name, names) || ` Use ${names.join(', ')}.`}`);
    const needsId = name === 'drain' || name === 'forget';
    if (needsId && id === undefined) throw usageError(`ID is missing. Usage: shoal cluster ${name} ID`);
    if (!needsId && id !== undefined)
      throw usageError(`"${id}" is one argument too many. Usage: shoal cluster ${name}`);
    const stray = name === 'up' ? undefined : UP_FLAGS.find((flag) => flag.name in call.flags);
    if (stray) throw usageError(`--${stray.name} goes with shoal cluster up. Leave it out.`);
    return action(call, id ?? '');
  },
};

async function up(call: Call): Promise<number> {
  const dir = await localDir(call);
  const flags = withVariables(call, UP_FLAGS);
  const shards = parsedOf(flags, 'shards', parseCount);
  if (shards === 0 || (shards ?? 1) > MAX_SHARDS) throw usageError(`--shards: Give 1 to ${MAX_SHARDS}.`);
  const leaseMs = timeOf(flags, 'lease');
  const heartbeatMs =
    'heartbeat' in flags ? timeOf(flags, 'heartbeat') : Math.min(timeOf(flags, 'heartbeat'), Math.ceil(leaseMs / 5));
  if (2 * heartbeatMs > leaseMs)
    throw usageError('One late heartbeat would end the lease. Make --lease at least twice --heartbeat.');
  const catalog = [`--lease=${leaseMs}ms`, `--lost-after=${timeOf(flags, 'lost-after')}ms`];
  const shard = [`--heartbeat=${heartbeatMs}ms`];
  // SHOAL_LISTEN places a node of a larger cluster, so only the flag counts.
  const listen = textOf(call.flags, 'listen');
  if (listen !== undefined) splitHostPort(listen);
  await allowedNets(call);
  const lists = SERVE_FLAGS.flatMap(({ name }) => listOf(call.flags, name).map((value) => `--${name}=${value}`));
  const serve = [...lists, `--max-crawls=${maxCrawls(call)}`];

  if (flags.detach === true) {
    const address = listen === undefined ? [] : [`--listen=${listen}`];
    const count = shards === undefined ? [] : [`--shards=${shards}`];
    await detach([
      'cluster',
      'up',
      '--no-detach',
      `--dir=${dir}`,
      ...count,
      ...catalog,
      ...shard,
      ...address,
      ...serve,
    ]);
    await announce(call, dir, shards);
    return EXIT.done;
  }
  const signal = abortOnInterrupt(call.err);
  function onStarted(): void {
    // Whoever has detached this process does the talking.
    if (process.send) return void process.send('started', () => {});
    announce(call, dir, shards).catch((error: unknown) => signal.aborted || call.err.note(messageOf(error)));
  }
  await supervise({ dir, shards, listen, flags: { catalog, shard, serve }, signal, onStarted });
  return EXIT.done;
}

async function announce(call: Call, dir: string, asked: number | undefined): Promise<void> {
  const directory = await Directory.open(dir);
  const status = await awaitShards(directory);
  const suggest = suggester({ dir }, call);
  const shards = new Roster(directory).ids();
  const processes = readProcesses(directory);
  const catalog = directory.readEndpoint()?.catalog;
  const logs = dirname(logPath(directory, 'catalog'));
  const address = await awaitApi(directory);
  const api = address && urlOf(address);
  const link = api && signInLink(api, directory.token());
  const lines = [
    `A cluster of ${counted(shards.length, 'shard')} is up. Its catalog is ${catalog}, and its logs are in ${logs}`,
    `  Dashboard:      ${link ?? `it has not come up; see ${logPath(directory, 'serve')}`}`,
    `  Give it seeds:  ${suggest('add https://example.com/')}`,
    `  Watch it:       ${suggest('status --watch')}`,
    `  Stop it:        ${suggest('cluster down')}`,
  ];
  await report(call, lines, {
    catalog,
    nats: processes?.nats,
    pid: processes?.supervisor.pid,
    shards,
    logs,
    api,
    link,
  });
  if (shards.length > (asked ?? Infinity)) call.err.note(`To have fewer shards: ${suggest('cluster drain ID')}`);
  if (status.state === 'paused') call.err.note(`The crawl is paused. To go on: ${suggest('resume')}`);
  for (const file of unreadSeedFiles(directory.path)) {
    call.err.note(
      `An earlier crawl stopped part-way through its seeds. For the rest: ${suggest(`add --seeds ${shellQuote(file)}`)}`,
    );
  }
}

async function add(call: Call): Promise<number> {
  const id = await addShard(await Directory.open(await localDir(call)));
  return report(call, [`Added ${id}. Its share of the ranges is moving to it.`], { id });
}

function drain(call: Call, id: string): Promise<number> {
  return withClient(call, async (client, suggest) => {
    await client.catalog.drain({ id });
    if (!client.live) {
      const text = `Nothing is running. ${id} is drained at the next start: ${suggest('cluster up')}`;
      return report(call, [text], { id, state: 'draining' });
    }
    const noteShards = shardNoter(call.err, suggest);
    const state = await awaitLeaving(client, id, {
      onStatus(status) {
        noteShards(status);
        const moving = status.movingRanges > 0 ? counted(status.movingRanges, 'range') : 'its files';
        call.err.liveLine(`Draining ${id}: ${moving} moving. It goes on if you press Ctrl-C.`);
      },
      onOutage: (why) => call.err.note(`The drain waits for the catalog. ${why}`),
    });
    call.err.liveLine('');
    await report(call, [`${id} is ${state}.`], { id, state });
    return state === 'drained' ? EXIT.done : EXIT.halted;
  });
}

async function forget(call: Call, id: string): Promise<number> {
  const target = await targetOf(call);
  return withClient(call, async (client) => {
    const roster = 'dir' in target ? new Roster(await Directory.open(target.dir)) : undefined;
    await client.catalog.forget({ id }).catch((error: unknown) => {
      // The catalog does not know a shard that has never managed to start.
      if (codeOf(error) !== 'BAD_SHARD' || !roster?.ids().includes(id)) throw error;
    });
    // A lost shard that is heard from again rejoins, so the supervisor must stop running it.
    roster?.remove(id);
    const when = client.live ? 'now' : 'when the crawl next runs';
    return report(call, [`${id} is given up. Its ranges are rebuilt ${when}.`], { id, state: 'lost' });
  });
}

async function down(call: Call): Promise<number> {
  const dir = await localDir(call);
  const wasUp = Directory.exists(dir) && (await bringDown(await Directory.open(dir)));
  return report(call, [wasUp ? 'The cluster is down.' : `No cluster is running in ${dir}.`], { wasUp });
}

async function localDir(call: Call): Promise<string> {
  const target = await targetOf(call);
  if ('dir' in target) return target.dir;
  throw usageError(`cluster ${call.args[0]} starts or stops processes on this machine. Give --dir, not a catalog.`);
}

async function report({ out, json }: Call, lines: string[], fields: object): Promise<number> {
  await (json ? out.json(fields) : out.lines(lines));
  await out.flush();
  return EXIT.done;
}
