// Heartbeats, leases and nudges over NATS, as JSON. A plan can be far larger than a message, so a lease names the
// plan's blob, and the shard reads that from the bucket.
import type { Msg, NatsConnection, Subscription } from 'nats';
import type { CatalogBus, Heartbeat, HeartbeatReply, Plan, ShardBus } from '../../../src/rpc/membership.js';
import type { CatalogState } from '../../catalog/state.js';
import { type BlobRef, Bucket } from './bucket.js';

const BEAT = 'shoal.v1.beat';
const NUDGE = 'shoal.v1.nudge';
const LEADER = 'shoal.v1.leader';

export type Leader = NonNullable<CatalogState['leader']>;
type Envelope = Readonly<{ reply: HeartbeatReply; plan?: BlobRef }>;

export class NatsShardBus implements ShardBus {
  constructor(
    private readonly connection: NatsConnection,
    private readonly timeoutMs: number,
  ) {}

  async beat(heartbeat: Heartbeat): Promise<HeartbeatReply | undefined> {
    const envelope = await ask<Envelope>(this.connection, BEAT, heartbeat, this.timeoutMs);
    if (!envelope?.plan || envelope.reply.kind !== 'lease') return envelope?.reply;
    const plan = await this.#read(envelope.plan).catch(() => undefined);
    return plan && { ...envelope.reply, plan };
  }

  onNudge(listener: () => void): void {
    this.connection.subscribe(NUDGE, { callback: () => listener() });
  }

  async #read(blob: BlobRef): Promise<Plan | undefined> {
    return (await Bucket.bind(this.connection)).getBlob<Plan>(blob);
  }
}

/** For one term of one catalog. */
export class NatsCatalogBus implements CatalogBus {
  readonly #subscriptions: Subscription[] = [];

  constructor(
    private readonly connection: NatsConnection,
    private readonly leader: Leader,
    private readonly blobOf: (plan: Plan) => BlobRef | undefined,
  ) {}

  onBeat(answer: (heartbeat: Heartbeat) => Promise<HeartbeatReply | undefined>): void {
    this.#serve(LEADER, async () => this.leader);
    this.#serve(BEAT, async (message) => {
      const reply = await answer(message.json<Heartbeat>());
      return reply && this.#envelopeOf(reply);
    });
  }

  nudge(): void {
    if (!this.connection.isClosed()) this.connection.publish(NUDGE);
  }

  close(): void {
    for (const subscription of this.#subscriptions) subscription.unsubscribe();
  }

  #envelopeOf(reply: HeartbeatReply): Envelope {
    if (reply.kind !== 'lease' || !reply.plan) return { reply };
    const plan = this.blobOf(reply.plan);
    return plan ? { reply: { ...reply, plan: undefined }, plan } : { reply };
  }

  #serve(subject: string, answer: (message: Msg) => Promise<unknown>): void {
    const respond = async (message: Msg): Promise<void> => {
      const reply = await answer(message);
      if (reply !== undefined) message.respond(JSON.stringify(reply));
    };
    // To its sender, a message that cannot be read or answered is one that was lost.
    const callback = (_error: unknown, message: Msg): void => void respond(message).catch(() => {});
    this.#subscriptions.push(this.connection.subscribe(subject, { callback }));
  }
}

/** The catalog that is in charge and answers in time. */
export function findLeader(connection: NatsConnection, timeoutMs: number): Promise<Leader | undefined> {
  return ask<Leader>(connection, LEADER, {}, timeoutMs);
}

function ask<Reply>(nats: NatsConnection, subject: string, body: object, timeout: number): Promise<Reply | undefined> {
  return nats
    .request(subject, JSON.stringify(body), { timeout })
    .then((message) => message.json<Reply>())
    .catch(() => undefined);
}
