// One DNS question, put to the name servers in turn. Queries go through c-ares, which keeps any number open at once:
// `dns.lookup` would put them on the small thread pool, where a few dead names make every live one wait.
import { Resolver } from 'node:dns/promises';
import { briefly } from './failures.js';

const TIMEOUT_MS = 2500;
const DEFINITE_ERRORS = new Set(['ENOTFOUND', 'ENODATA', 'EBADNAME']);
/** A server answered, but only to say that it cannot or will not. */
const DECLINED = new Set(['ESERVFAIL', 'EREFUSED', 'ENOTIMP']);

/** `trouble` is set when no server said whether there are addresses. */
export type Answer = Readonly<{ records: readonly { address: string; ttl: number }[]; trouble?: string }>;
type Query = 'resolve4' | 'resolve6';

export const wasDeclined = ({ trouble }: Answer): boolean => trouble !== undefined && DECLINED.has(trouble);

export class NameServers {
  readonly #all = new Resolver({ timeout: TIMEOUT_MS, tries: 3 });
  #each?: readonly Resolver[];
  #closed = false;

  /** Without `servers`, the system's are asked. */
  constructor(servers?: readonly string[]) {
    if (servers !== undefined) this.#all.setServers(servers);
  }

  /** c-ares goes past a silent server. Node has it stop at one that declines, where the system's resolver goes on. */
  async ask(name: string, query: Query): Promise<Answer> {
    const first = await this.#askOf(this.#all, name, query);
    if (!wasDeclined(first)) return first;
    this.#each ??= this.#oneByOne();
    for (const resolver of this.#each) {
      const answer = await this.#askOf(resolver, name, query);
      if (answer.trouble === undefined) return answer;
    }
    return first;
  }

  close(): void {
    this.#closed = true;
    for (const resolver of [this.#all, ...(this.#each ?? [])]) resolver.cancel();
  }

  /** The first comes last: it is most likely the one that has just declined, but a failure may pass. */
  #oneByOne(): Resolver[] {
    const servers = this.#all.getServers();
    return [...servers.slice(1), ...servers.slice(0, 1)].map((server) => {
      const resolver = new Resolver({ timeout: TIMEOUT_MS, tries: 1 });
      resolver.setServers([server]);
      return resolver;
    });
  }

  async #askOf(resolver: Resolver, name: string, query: Query): Promise<Answer> {
    if (this.#closed) return { records: [], trouble: 'ECANCELLED' };
    try {
      return { records: await resolver[query](name, { ttl: true }) };
    } catch (error) {
      const code = briefly(error);
      return DEFINITE_ERRORS.has(code) ? { records: [] } : { records: [], trouble: code };
    }
  }
}
