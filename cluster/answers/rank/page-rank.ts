// PageRank by power iteration. Links and scores are in files, and memory holds one block of nodes.
// As a join in DuckDB, a round over 9 million links takes 0.7 CPU seconds, and there can be 150 of them.
import { join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { temporaryFolder } from '../../../src/base/temporary.js';
import { NumberFile } from './number-file.js';

export const DAMPING = 0.85;
// The sum of all changes in a round. Each round shrinks it by DAMPING or better, so 150 rounds are always enough.
const TOLERANCE = 1e-10;
// At 56 bytes a node.
const BLOCK_NODES = 2 ** 20;
const LINK_NUMBERS = 2 ** 20;
const NODE_FIELDS = 4;

type Batches = AsyncIterable<readonly number[]> | Iterable<readonly number[]>;

export type Walk = Readonly<{
  /**
   * Four numbers for each node in turn. For the edge of a host, the first is how many unread URLs it stands for. A page
   * has 0 there; then how many links it has; then the shares of the last edge before it that it hands on, and gets back.
   */
  nodes(): Batches;
  /** Source and target in turn, sorted by the target's block and then by source. */
  links(blockNodes: number): Batches;
}>;

/** Each page's node and score. The scores sum to 1. */
export async function* pageRank(walk: Walk, blockNodes = BLOCK_NODES): AsyncIterable<[node: number, score: number]> {
  const folder = temporaryFolder('shoal-rank-');
  const rounds = new Rounds(folder.path, blockNodes);
  try {
    await rounds.load(walk);
    while ((await rounds.gather(rounds.share())) > TOLERANCE);
    let total = 0;
    for (const [, score] of rounds.pages()) total += score;
    for (const [node, score] of rounds.pages()) yield [node, score / total];
  } finally {
    rounds.close();
    folder.remove();
  }
}

class Rounds {
  readonly #files: Record<'nodes' | 'links' | 'scores' | 'shares', NumberFile>;
  readonly #buffers: Record<'nodes' | 'scores' | 'shares' | 'next', Float64Array>;
  readonly #pairs = new Int32Array(LINK_NUMBERS);
  /** Where the links into each block end. */
  readonly #linkEnds: number[] = [];
  #urls = 0;

  constructor(
    folder: string,
    private readonly blockNodes: number,
  ) {
    const file = (name: string) => new NumberFile(join(folder, name));
    const block = (fields = 1) => new Float64Array(fields * blockNodes);
    this.#files = { nodes: file('nodes'), links: file('links'), scores: file('scores'), shares: file('shares') };
    this.#buffers = { nodes: block(NODE_FIELDS), scores: block(), shares: block(), next: block() };
  }

  async load(walk: Walk): Promise<void> {
    const { nodes, links, scores } = this.#files;
    for await (const batch of walk.nodes()) {
      nodes.write(Float64Array.from(batch));
      for (let at = 0; at < batch.length; at += NODE_FIELDS) this.#urls += batch[at] || 1;
    }
    for (let first = 0; first * NODE_FIELDS < nodes.length; first += this.blockNodes) {
      const unread = nodes.read(this.#buffers.nodes, first * NODE_FIELDS).filter((_, at) => at % NODE_FIELDS === 0);
      scores.write(unread.map((count) => (count || 1) / this.#urls));
    }
    for await (const batch of walk.links(this.blockNodes)) {
      for (let at = 1; at < batch.length; at += 2) {
        this.#linkEnds[Math.floor((batch[at] as number) / this.blockNodes)] = links.length + at + 1;
      }
      links.write(new Int32Array(batch));
    }
  }

  /** Notes what each node gives to each of its links, and says how much of all the score goes by a link or back. */
  share(): number {
    let [followed, edge] = [0, 0];
    for (const { first, nodes, scores } of this.#blocks()) {
      const shares = this.#buffers.shares.subarray(0, scores.length);
      for (let node = 0, at = 0; node < scores.length; node++, at += NODE_FIELDS) {
        const [score, degree] = [scores[node] as number, nodes[at + 1] as number];
        if (nodes[at]) edge = score;
        const given = degree === 0 ? 0 : DAMPING * (score + edge * (nodes[at + 2] as number));
        shares[node] = given / (degree || 1);
        followed += given + DAMPING * edge * (nodes[at + 3] as number);
      }
      this.#files.shares.write(shares, first);
    }
    return followed;
  }

  /** Replaces the scores, and gives the sum of their changes. */
  async gather(followed: number): Promise<number> {
    let [change, edge, start] = [0, 0, 0];
    for (const { first, nodes, scores } of this.#blocks()) {
      const next = this.#buffers.next.subarray(0, scores.length).fill(0);
      const end = this.#linkEnds[first / this.blockNodes] ?? start;
      for (let sources = -Infinity; start < end; start = Math.min(end, start + LINK_NUMBERS)) {
        sources = this.#follow(this.#files.links.read(this.#pairs, start, end), sources, next, first);
        await breathe();
      }
      for (let node = 0, at = 0; node < scores.length; node++, at += NODE_FIELDS) {
        if (nodes[at]) edge = scores[node] as number;
        add(next, node, DAMPING * edge * (nodes[at + 3] as number));
        // Whoever follows no link, by choice or at a dead end, jumps.
        add(next, node, (1 - followed) * ((nodes[at] || 1) / this.#urls));
        change += Math.abs((next[node] as number) - (scores[node] as number));
      }
      this.#files.scores.write(next, first);
    }
    return change;
  }

  *pages(): Iterable<[node: number, score: number]> {
    for (const { first, nodes, scores } of this.#blocks()) {
      for (const [node, score] of scores.entries()) if (nodes[node * NODE_FIELDS] === 0) yield [first + node, score];
    }
  }

  close(): void {
    for (const file of Object.values(this.#files)) file.close();
  }

  /** `loaded` is the first node whose share is in the buffer. Gives that as it is afterwards. */
  #follow(pairs: Int32Array, loaded: number, next: Float64Array, firstTarget: number): number {
    const { shares } = this.#buffers;
    let first = loaded;
    for (let at = 0; at < pairs.length; at += 2) {
      const source = pairs[at] as number;
      if (source - first >= shares.length) {
        first = source;
        this.#files.shares.read(shares, first);
      }
      add(next, (pairs[at + 1] as number) - firstTarget, shares[source - first] as number);
    }
    return first;
  }

  *#blocks(): Iterable<{ first: number; nodes: Float64Array; scores: Float64Array }> {
    const { nodes, scores } = this.#files;
    for (let first = 0; first < scores.length; first += this.blockNodes) {
      const block = nodes.read(this.#buffers.nodes, first * NODE_FIELDS);
      yield { first, nodes: block, scores: scores.read(this.#buffers.scores, first) };
    }
  }
}

export function add(values: Float64Array, index: number, amount: number): void {
  values[index] = (values[index] as number) + amount;
}
