import test from 'ava';
import { createGuard, isCidr } from '../../../../src/net/fetch/guard.js';

const words = (text: string) => text.trim().split(/\s+/);

const PRIVATE_IPV4 = words(`
  0.0.0.0 0.255.255.255 10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.1 127.255.255.255 168.63.129.16
  169.254.169.254 172.16.0.0 172.31.255.255 192.0.0.8 192.0.2.1 192.88.99.1 192.168.0.0 192.168.255.255 198.18.0.0
  198.19.255.255 198.51.100.1 203.0.113.1 224.0.0.0 240.0.0.1 255.255.255.255`);
const PUBLIC_IPV4 = words(`
  1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0 169.253.255.255 172.15.255.255
  172.32.0.0 192.0.1.1 192.167.255.255 192.169.0.0 198.17.255.255 198.20.0.0 223.255.255.255`);
const PRIVATE_IPV6 = words(`
  :: ::1 ::7f00:1 ::ffff:0:a00:1 64:ff9b:1::1 100::1 2001::1 2001:1ff::1 2001:db8::1 3fff::1 5f00::1 fc00::1
  fd00:ec2::254 fe80::1 fe80::1%eth0 fec0::1 ff02::1`);
const PUBLIC_IPV6 = words('2001:200::1 2001:db9::1 2600::1 2a00::1');

function formsOf(ipv4: string): string[] {
  const groups = Buffer.from(ipv4.split('.').map(Number)).toString('hex').replace(/^.{4}/, '$&:');
  return [ipv4, `::ffff:${ipv4}`, `::FFFF:${groups}`, `64:ff9b::${ipv4}`, `2002:${groups}::1`];
}

test('addresses that are not public are refused, in every form', (t) => {
  const refused = [...PRIVATE_IPV4.flatMap(formsOf), ...PRIVATE_IPV6, '::127.0.0.1', '::1.0.0.0', 'site.test', '1', ''];
  t.deepEqual(refused.filter(createGuard([])), []);
});

test('a long zone, or a group of zeros, does not change what an address is', (t) => {
  const refused = ['2002::808:808:1:1:1', '2002:a00::1', '64:ff9b::808', '64:ff9b::', '64:ff9b::1:808:808'];
  const long = '0000:0000:0000:0000:0000:ffff:168.63.129.16%eth0';
  t.deepEqual([...refused, long].filter(createGuard([])), []);
  t.true(createGuard([long])('168.63.129.16'));
});

test('public addresses pass, in every form', (t) => {
  const passing = [...PUBLIC_IPV4.flatMap(formsOf), ...PUBLIC_IPV6];
  t.deepEqual(passing.filter(createGuard([])), passing);
});

test('allowNet opens its networks and no others', (t) => {
  const permits = createGuard(['10.1.2.3/16', '192.168.0.7', 'fd00::/8']);
  const inside = ['10.1.0.0', '10.1.255.255', '::ffff:10.1.0.1', '64:ff9b::10.1.0.1', '192.168.0.7', 'fd12::1'];
  const outside = ['10.2.0.0', '192.168.0.8', 'fc00::1', '127.0.0.1'];
  t.deepEqual([...inside, ...outside].filter(permits), inside);
  t.false(createGuard(['0.0.0.0/0'])('::1'));
});

test('isCidr takes networks and bare addresses', (t) => {
  const valid = words('10.0.0.0/8 0.0.0.0/0 127.0.0.1 127.0.0.1/32 ::1 fd00::/8 ::/0 ::1/128');
  const invalid = ['', ...words('10 10.0.0/8 10.0.0.0/33 10.0.0.0/ 10.0.0.0/-1 10.0.0.0/8/8 ::/129 0x7f.0.0.1 a.test')];
  t.deepEqual([...valid, ...invalid].filter(isCidr), valid);
});
