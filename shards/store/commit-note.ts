// How far a store has committed, noted outside it. A store whose last commits are lost looks sound from within.
//
// Invariant: a number is noted only after its commit. So the note may be behind the store, as after a power cut, and
// is ahead only where the store has lost something.
import { crc32 } from 'node:zlib';
import type { Note } from '../../src/ports/files.js';
import type { Meta } from '../model/meta.js';

/** `stopped` is the last commit of the last clean stop. */
export type NotedCommits = Readonly<{ disk: string; latest: number; stopped: number }>;

/** `undefined` where there is no note, or it is damaged itself. */
export function readCommitNote(note: Note): NotedCommits | undefined {
  const [, text = '', disk = '', latest, stopped, sum] = /^((\S+) (\d+) (\d+)) (\d+)$/.exec(note.read()) ?? [];
  return `${crc32(text)}` === sum ? { disk, latest: Number(latest), stopped: Number(stopped) } : undefined;
}

export class CommitNote {
  #stopped: number;
  /** The store is known to have every commit that it made. */
  readonly vouches: boolean;

  constructor(
    private readonly note: Note,
    meta: Meta,
  ) {
    const noted = readCommitNote(note);
    const isOurs = noted?.disk === meta.disk;
    this.#stopped = isOurs ? Math.min(noted.stopped, meta.commit ?? 0) : 0;
    this.vouches = isOurs && noted.latest <= (meta.commit ?? 0);
  }

  committed({ disk, commit = 0, cleanStop }: Meta): void {
    if (cleanStop) this.#stopped = commit;
    const text = `${disk} ${commit} ${this.#stopped}`;
    this.note.write(`${text} ${crc32(text)}`);
  }
}
