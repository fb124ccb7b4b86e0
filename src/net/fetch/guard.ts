// Invariant: a page on the web cannot make the crawler talk to its own machine or network.
// This file only judges addresses; the dialer asks it about each one before it connects.
import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

/** Addresses are numbers of 128 bits, and IPv4 is held in its mapped form (`::ffff:a.b.c.d`), so one rule fits both. */
type Range = Readonly<{ hostBits: bigint; network: bigint }>;

const MAPPED_PREFIX = 0xffffn << 32n;
const IPV4_MASK = 0xffff_ffffn;

function parseAddress(text: string): bigint | undefined {
  const family = isIP(text);
  if (family === 0) return undefined;
  // The zone is dropped. The leading zero stops ipaddr.js from reading `::a.b.c.d` as the mapped form.
  const bytes = ipaddr.parse(text.replace(/%.*/, '').replace(/^::/, '0::')).toByteArray();
  const value = bytes.reduce((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
  return family === 4 ? MAPPED_PREFIX | value : value;
}

function parseRange(text: string): Range | undefined {
  const [, base = '', prefix] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  const address = parseAddress(base);
  if (address === undefined) return undefined;
  const width = isIP(base) === 4 ? 32 : 128;
  const hostBits = BigInt(width - Number(prefix ?? width));
  return hostBits < 0n ? undefined : { hostBits, network: address >> hostBits };
}

const ranges = (...texts: readonly string[]): Range[] => texts.flatMap((text) => parseRange(text) ?? []);

const within = (address: bigint, list: readonly Range[]): boolean =>
  list.some((range) => address >> range.hostBits === range.network);

const NAT64 = ranges('64:ff9b::/96');
const SIX_TO_FOUR = ranges('2002::/16');
// Outside 2000::/3 lie IPv6's loopback, link-local, unique-local and multicast ranges, and all that is unassigned.
const UNICAST = ranges('0.0.0.0/0', '2000::/3');
const NOT_PUBLIC = ranges(
  '0.0.0.0/8', // "This network"; connecting to it reaches this machine.
  '10.0.0.0/8',
  '100.64.0.0/10', // Carrier-grade NAT.
  '127.0.0.0/8',
  '168.63.129.16/32', // Azure's service for its own virtual machines.
  '169.254.0.0/16', // Link-local, where clouds keep their metadata services.
  '172.16.0.0/12',
  '192.0.0.0/24', // Protocol assignments.
  '192.0.2.0/24', // Documentation.
  '192.88.99.0/24', // 6to4 relays.
  '192.168.0.0/16',
  '198.18.0.0/15', // Benchmarks.
  '198.51.100.0/24', // Documentation.
  '203.0.113.0/24', // Documentation.
  '224.0.0.0/3', // Multicast, reserved and broadcast.
  '2001::/23', // Protocol assignments, Teredo among them.
  '2001:db8::/32', // Documentation.
  '3fff::/20', // Documentation.
);

/** Where packets for `address` end up: a gateway delivers NAT64 and 6to4 to the IPv4 address inside. */
function destinationOf(address: bigint): bigint {
  if (within(address, NAT64)) return MAPPED_PREFIX | (address & IPV4_MASK);
  if (within(address, SIX_TO_FOUR)) return MAPPED_PREFIX | ((address >> 80n) & IPV4_MASK);
  return address;
}

/** Whether `text` is a network such as `10.0.0.0/8`, or a single address. */
export function isCidr(text: string): boolean {
  return parseRange(text) !== undefined;
}

/** Gives a test for an IP address. What is no network among `networks` is left out. */
export function inNetworks(networks: readonly string[]): (address: string) => boolean {
  const list = networks.flatMap((text) => parseRange(text) ?? []);
  return (text) => {
    const address = parseAddress(text);
    return address !== undefined && within(address, list);
  };
}

/** Says whether an IP address may be connected to. What is not an IP address may not. */
export type Guard = (address: string) => boolean;

/** Permits public addresses and those in `allowNet`. */
export function createGuard(allowNet: readonly string[]): Guard {
  const allowed = ranges(...allowNet);
  return (text) => {
    const address = parseAddress(text);
    if (address === undefined) return false;
    const destination = destinationOf(address);
    if (within(address, allowed) || within(destination, allowed)) return true;
    return within(destination, UNICAST) && !within(destination, NOT_PUBLIC);
  };
}
