import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

/** A test, or whatever else ends the server when it is done. */
type Owner = { teardown(step: () => void): void };
type Addresses = readonly string[] | undefined;
/** Called for each query, so once for each family. `undefined` is "no such name"; throwing is a failure, with the error's `rcode`. */
export type DnsAnswer = (name: string, family: 4 | 6) => Addresses | Promise<Addresses>;

const HEADER_BYTES = 12;
const TYPE_AAAA = 28;
const SERVER_FAILURE = 2;
const NO_SUCH_NAME = 3;

/** A DNS server on loopback (RFC 1035 §4). `queries` has the name of each A query, which is one for each lookup. */
export async function startDnsServer(t: Owner, answer: DnsAnswer, ttlSeconds = 60) {
  const socket = createSocket('udp4');
  const queries: string[] = [];
  let open = true;

  socket.on('message', async (query, client) => {
    const { name, type, end } = readQuestion(query);
    const family = type === TYPE_AAAA ? 6 : 4;
    if (family === 4) queries.push(name);

    let code = 0;
    let records: Buffer[] = [];
    try {
      const addresses = await answer(name, family);
      if (addresses === undefined) code = NO_SUCH_NAME;
      else records = addresses.filter((each) => isIP(each) === family).map((each) => record(type, each, ttlSeconds));
    } catch (error) {
      code = (error as { rcode?: number }).rcode ?? SERVER_FAILURE;
    }
    const header = words(query.readUInt16BE(0), 0x8180 | code, 1, records.length, 0, 0);
    const reply = Buffer.concat([header, query.subarray(HEADER_BYTES, end), ...records]);
    if (open) socket.send(reply, client.port, client.address);
  });

  socket.bind(0, '127.0.0.1');
  await once(socket, 'listening');
  t.teardown(() => {
    open = false;
    socket.close();
  });
  return { address: `127.0.0.1:${socket.address().port}`, queries };
}

function readQuestion(query: Buffer) {
  const labels: string[] = [];
  let at = HEADER_BYTES;
  for (let length = query[at++]!; length > 0; length = query[at++]!) {
    labels.push(query.toString('latin1', at, at + length));
    at += length;
  }
  return { name: labels.join('.').toLowerCase(), type: query.readUInt16BE(at), end: at + 4 };
}

function record(type: number, address: string, ttlSeconds: number): Buffer {
  const bytes = Buffer.from(ipaddr.parse(address).toByteArray());
  const nameOfQuestion = 0xc000 | HEADER_BYTES;
  return Buffer.concat([words(nameOfQuestion, type, 1, ttlSeconds >>> 16, ttlSeconds & 0xffff, bytes.length), bytes]);
}

function words(...values: number[]): Buffer {
  return Buffer.from(values.flatMap((value) => [value >> 8, value & 0xff]));
}
