// The catalog's state, and the one way to change it: in turn, and saved by compare-and-set before anyone sees it.
import { ShoalError } from '../../src/base/errors.js';
import { serial } from '../../src/base/serial.js';
import type { CatalogState, CatalogStore, Saved } from './state.js';

export class DurableState {
  /** Called after each change has been saved. */
  onChange: (state: CatalogState, before: CatalogState) => void = () => {};
  /** Called once. A save that failed may have landed, so only a new instance can know the state. */
  onFailure: (error: unknown) => void = () => {};
  #failure?: Readonly<{ error: unknown }>;
  readonly #inTurn = serial();

  private constructor(
    readonly store: CatalogStore,
    private saved: Saved,
  ) {}

  /** `blank` is the state where none has been saved. */
  static async open(store: CatalogStore, blank: CatalogState): Promise<DurableState> {
    return new DurableState(store, (await store.load()) ?? { state: blank, revision: 0 });
  }

  get state(): CatalogState {
    return this.saved.state;
  }

  /** Runs `turn` when those before it have ended. Only a turn may call `save`. */
  inTurn<T>(turn: () => Promise<T>): Promise<T> {
    return this.#inTurn(() => {
      if (this.#failure) throw this.#failure.error;
      return turn();
    });
  }

  update(change: (state: CatalogState) => CatalogState): Promise<void> {
    return this.inTurn(() => this.save(change(this.state)));
  }

  async save(state: CatalogState): Promise<void> {
    const before = this.saved;
    if (state === before.state) return;
    const revision = await this.store.save(state, before.revision).catch((error: unknown) => this.#fail(error));
    this.saved = { state, revision: revision ?? this.#fail(deposed()) };
    this.onChange(state, before.state);
  }

  /** Throws unless the state here is still the one that is stored. */
  async confirm(): Promise<void> {
    const revision = await this.store.revision().catch((error: unknown) => this.#fail(error));
    if (revision !== this.saved.revision) this.#fail(deposed());
  }

  /** Waits for the turns that have been asked for, and takes no more. */
  async close(): Promise<void> {
    await this.#inTurn(() => {});
    this.#failure ??= { error: new ShoalError('UNREACHABLE', 'halted', 'The catalog has stopped. Try again.') };
  }

  #fail(error: unknown): never {
    if (!this.#failure) this.onFailure(error);
    this.#failure ??= { error };
    throw error;
  }
}

const deposed = (): ShoalError => new ShoalError('DEPOSED', 'halted', 'Another catalog has taken over. Try again.');
