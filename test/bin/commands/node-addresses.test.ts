// Only the flags are read here: nothing listens or connects.
import test from 'ava';
import { addressesOf, natsOf } from '../../../bin/commands/node/addresses.js';

test('listening beyond loopback needs TLS or --insecure', (t) => {
  for (const listen of ['127.0.0.1:0', '127.9.9.9:1', '[::1]:0', 'localhost:0']) {
    t.notThrows(() => addressesOf({}, listen, false));
  }
  const advertise = 'a.test';
  for (const listen of ['0.0.0.0:7', '[::]:7', '192.0.2.1:7', '127.a.test:7']) {
    t.throws(() => addressesOf({ advertise }, listen, false), { message: /--insecure/ });
    t.deepEqual(addressesOf({ advertise }, listen, true), { listen, advertise: 'a.test:0' });
    t.notThrows(() => addressesOf({ advertise, insecure: true }, listen, false));
  }
});

test('a wildcard address cannot be advertised', (t) => {
  for (const listen of ['0.0.0.0:7', '[::]:7'])
    t.throws(() => addressesOf({}, listen, true), { message: /--advertise/ });
});

test('NATS beyond loopback needs TLS or --insecure, and its URL holds no secret', (t) => {
  t.throws(() => natsOf({ nats: 'nats://127.0.0.1,nats://a.test' }, 'pem'), { message: /tls:\/\/a.test/ });
  t.deepEqual(natsOf({ nats: 'a.test:1', insecure: true }, undefined), { servers: ['a.test:1'], tls: undefined });
  t.deepEqual(natsOf({ nats: 'tls://a.test, tls://[::1]:1' }, 'pem'), {
    servers: ['a.test:4222', '[::1]:1'],
    tls: { ca: 'pem' },
  });
  t.throws(() => natsOf({ nats: 'tls://hunter2@a.test' }, undefined), { message: /^(?!.*hunter2).*SHOAL_TOKEN/ });
  t.throws(() => natsOf({ nats: 'http://a.test' }, undefined), { message: /Write nats:/ });
});
