// A list of hosts never to ask. It is kept as the sorted hashes of its names, eight bytes each, in base 64: that form
// is JSON, travels with the plan, and is searched as it is.
import { isIP } from 'node:net';
import { domainToASCII } from 'node:url';
import { badSetting } from '../base/refusal.js';
import { splitLines } from '../text/lines.js';
import { openFile, textOf } from '../text/text-file.js';

// At this many the list takes 21 MB of a message, of which gRPC is given 64.
const MAX_NAMES = 2_000_000;
const MAX_LINES = 2 * MAX_NAMES;
const MAX_LINE_CHARS = 4096;
const HASH_BYTES = 8;

const PLAIN_NAME = /^[a-z\d_-]+(?:\.[a-z\d_-]+)*$/;
// Every hosts file starts by naming the machine itself.
const OWN_NAME = /^(?:localhost(?:[46]|\.localdomain|[46]\.localdomain[46])?|local|broadcasthost|ip6-[a-z]+)$/;
const HEADING = /^(?:(?:blocked|ip)[ _]?)?(?:hosts?|host_?names?|domains?|sites?|urls?|names?|address|ip)$/i;

export class BlockList {
  readonly #hashes: Buffer;

  constructor(packed: string) {
    this.#hashes = Buffer.from(packed, 'base64');
  }

  has(host: string): boolean {
    let name = host.endsWith('.') ? host.slice(0, -1) : host;
    if (this.#holds(name)) return true;
    for (; !this.#holds(`*.${name}`); name = name.slice(name.indexOf('.') + 1)) if (!name.includes('.')) return false;
    return true;
  }

  #holds(name: string): boolean {
    const wanted = hashOf(name);
    for (let low = 0, high = this.#hashes.length / HASH_BYTES; low < high; ) {
      const middle = (low + high) >>> 1;
      const found = this.#hashes.readDoubleLE(middle * HASH_BYTES);
      if (found === wanted) return true;
      if (found < wanted) low = middle + 1;
      else high = middle;
    }
    return false;
  }
}

export const namesInList = (packed: string): number => Buffer.byteLength(packed, 'base64') / HASH_BYTES;

export const isPackedList = (value: unknown): boolean =>
  typeof value === 'string' && Number.isInteger(namesInList(value)) && !/[^A-Za-z\d+/=]/.test(value);

export async function readBlockList(path: string, label: string): Promise<string> {
  const hashes: number[] = [];
  for await (const lines of splitLines(textOf(await openFile(path, label), label), MAX_LINE_CHARS)) {
    for (const { number, text, tooLong } of lines) {
      const names = namesOn(text, hashes.length === 0);
      if (names === undefined || (tooLong && !/[#!]/.test(text))) {
        const line = `${label}, line ${number}: ${JSON.stringify(text.slice(0, 80))} is not a host`;
        throw badSetting(`${line}. Write "example.com", "*.example.com" or "0.0.0.0 example.com", or put # before it.`);
      }
      for (const name of names) hashes.push(hashOf(name));
      if (hashes.length > MAX_NAMES || number > MAX_LINES) {
        throw badSetting(`${label} has over ${MAX_NAMES} hosts or ${MAX_LINES} lines. Cover several with *.name.`);
      }
    }
  }
  // More likely a download that failed than a wish to block nothing.
  if (hashes.length === 0) throw badSetting(`${label} names no host. Fetch it again, or give none for no list.`);
  const sorted = Float64Array.from(hashes).sort();
  const packed = Buffer.allocUnsafe(sorted.length * HASH_BYTES);
  let end = 0;
  sorted.forEach((hash, at) => {
    if (hash !== sorted[at - 1]) end = packed.writeDoubleLE(hash, end);
  });
  return packed.toString('base64', 0, end);
}

/** Gives `undefined` for a line that is not understood. */
function namesOn(line: string, mayBeHeading: boolean): string[] | undefined {
  // A `#` inside a word is an ad blocker's rule for part of a page, which must not block the whole host.
  const text = line.replace(/^\s*["']?(?:[#!;]|\/\/|\[Adblock).*|(?:^|\s)#.*|#\s.*/is, '');
  const words = text.split(/[\s,;"'\u200b\ufeff]+/).filter(Boolean);
  if (mayBeHeading && words.every((word) => HEADING.test(word))) return [];
  const isHostsLine = words.length > 1 && isIP(words[0] as string) !== 0 && words.some((word) => !isIP(word));
  if (words.length === 2 && words[0] === words[1] && isIP(words[0] as string)) return [];
  const names: string[] = [];
  for (const word of isHostsLine ? words.slice(1) : words) {
    const name = nameOf(word);
    // A word without a dot is prose or another column, unless an address or a wildcard says that it is a host.
    if (name === undefined || !(isHostsLine || /[.:]/.test(name) || name === 'localhost')) return undefined;
    if (!(isHostsLine && OWN_NAME.test(name))) names.push(name);
  }
  return names;
}

function nameOf(word: string): string | undefined {
  const [, starred, fenced] = /^\*?\.(.+)$|^\|\|(.+)\^$/.exec(word) ?? [];
  const typed = (starred ?? fenced ?? word).replace(/^https?:\/\/|\.?\/?$/gi, '').toLowerCase();
  if (typed.includes(':')) {
    const literal = `http://[${typed.replace(/^\[|\]$/g, '')}]/`;
    return URL.canParse(literal) ? new URL(literal).hostname : undefined;
  }
  const name = PLAIN_NAME.test(typed) || /[/?#\\]/.test(typed) ? typed : domainToASCII(typed);
  if (!PLAIN_NAME.test(name)) return undefined;
  return (starred ?? fenced) === undefined ? name : `*.${name}`;
}

/** 53 bits, so among a million names about one host in nine billion is blocked by mistake. Part of the stored format. */
function hashOf(name: string): number {
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  for (let i = 0; i < name.length; i++) {
    low = Math.imul(low ^ name.charCodeAt(i), 0x01000193);
    high = Math.imul(high ^ name.charCodeAt(i), 0x85ebca6b);
    high ^= high >>> 15;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}
