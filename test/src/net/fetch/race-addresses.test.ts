import { connect, createServer, Socket } from 'node:net';
import test from 'ava';
import { raceAddresses } from '../../../../src/net/fetch/race-addresses.js';
import { listen } from '../../../support/raw-server.js';
import { until } from './harness.js';

test('a slow attempt stays open while the next address is tried and fails', async (t) => {
  const { port } = await listen(t, createServer());
  const slow = new Socket();
  t.teardown(() => slow.destroy());
  const open = (address: string) => {
    if (address === '127.0.0.1') return slow;
    return connect(port, address).on('close', () => slow.destroyed || slow.connect(port, '127.0.0.1'));
  };
  const { socket, address } = await raceAddresses(['127.0.0.1', '127.0.0.2'], open, new AbortController().signal);
  t.deepEqual([socket === slow, address], [true, '127.0.0.1']);
});

test('an address that never answers is overtaken, and its attempt closed', async (t) => {
  const { port } = await listen(t, createServer());
  const silent = new Socket();
  const open = (address: string) => (address === '::1' ? silent : connect(port, address));
  const { socket, address } = await raceAddresses(['::1', '127.0.0.1'], open, new AbortController().signal);
  socket.destroy();
  t.deepEqual([address, silent.destroyed], ['127.0.0.1', true]);
});

test('races share their spare sockets, and one that gets none tries when another has ended', async (t) => {
  const spares = { left: 1 };
  const opened: string[] = [];
  const open = (address: string) => {
    opened.push(address);
    return new Socket();
  };
  const races = ['a', 'b'].map((name) => {
    const race = new AbortController();
    raceAddresses([`${name}1`, `${name}2`], open, race.signal, spares).catch(() => {});
    return race;
  });
  await until(() => opened.length > 2);
  t.deepEqual(opened, ['a1', 'b1', 'a2']);
  races[0]!.abort();
  await until(() => opened.includes('b2'));
  races[1]!.abort();
  t.is(spares.left, 1);
});
