import { connect, createServer, Socket } from 'node:net';
import test from 'ava';
import { raceAddresses } from '../../src/fetch/race-addresses.js';
import { listen } from '../support/raw-server.js';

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
