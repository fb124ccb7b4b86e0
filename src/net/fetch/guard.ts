// Invariant: a page on the web cannot make the crawler talk to its own machine or network.
// This file only judges addresses; the dialer asks it about each one before it connects.
import { BlockList, isIP } from 'node:net';

// Outside 2000::/3 lie IPv6's loopback, link-local, unique-local and multicast ranges, and all that is unassigned.
const UNICAST = ['0.0.0.0/0', '2000::/3'];
const NOT_PUBLIC = [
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
];

type Network = readonly [base: string, prefix: number];

const familyOf = (address: string) => (address.includes(':') ? 'ipv6' : 'ipv4');
/** Node cuts an address that has a zone, such as `%eth0`, to 39 characters. */
const withoutZone = (address: string): string => address.replace(/%.*/, '');

function parseNetwork(text: string): Network | undefined {
  const [, base = '', prefix] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  const width = isIP(base) === 4 ? 32 : 128;
  return isIP(base) === 0 || Number(prefix) > width ? undefined : [withoutZone(base), Number(prefix ?? width)];
}

/** Whether `text` is a network such as `10.0.0.0/8`, or a single address. */
export const isCidr = (text: string): boolean => parseNetwork(text) !== undefined;

/** Gives a test for an IP address, which takes `::ffff:a.b.c.d` for `a.b.c.d`. What is no network is left out. */
export function inNetworks(networks: readonly string[]): (address: string) => boolean {
  const list = new BlockList();
  for (const network of networks.map(parseNetwork)) if (network) list.addSubnet(...network, familyOf(network[0]));
  return (address) => list.check(withoutZone(address), familyOf(address));
}

// NAT64 (64:ff9b::/96) and 6to4 (2002::/16), as the URL Standard spells them. A group that is left out is zero.
const NAT64 = /^\[64:ff9b::(?:(\w+):)?(\w*)\]$/;
const SIX_TO_FOUR = /^\[2002:(?:(\w+):(\w*))?/;

/** Where packets for `address` end up: a gateway delivers NAT64 and 6to4 to the IPv4 address inside. */
function destinationOf(address: string): string {
  if (familyOf(address) === 'ipv4') return address;
  const { hostname } = new URL(`http://[${withoutZone(address)}]`);
  const inside = NAT64.exec(hostname) ?? SIX_TO_FOUR.exec(hostname);
  return inside ? `::ffff:${inside[1] || 0}:${inside[2] || 0}` : address;
}

/** Says whether an IP address may be connected to. What is not an IP address may not. */
export type Guard = (address: string) => boolean;

/** Permits public addresses and those in `allowNet`. */
export function createGuard(allowNet: readonly string[]): Guard {
  const isAllowed = inNetworks(allowNet);
  const isUnicast = inNetworks(UNICAST);
  const isReserved = inNetworks(NOT_PUBLIC);
  return (address) => {
    if (isIP(address) === 0) return false;
    const destination = destinationOf(address);
    return (isUnicast(destination) && !isReserved(destination)) || isAllowed(address) || isAllowed(destination);
  };
}
