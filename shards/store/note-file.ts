import { closeSync, constants, existsSync, openSync, readFileSync, writeSync } from 'node:fs';
import type { Note } from '../../src/ports/files.js';

/** The note is the file's first line, so one write replaces it. */
export class NoteFile implements Note {
  #descriptor?: number;

  constructor(private readonly path: string) {}

  read(): string {
    return existsSync(this.path) ? (readFileSync(this.path, 'utf8').split('\n', 1)[0] as string) : '';
  }

  write(text: string): void {
    try {
      this.#descriptor ??= openSync(this.path, constants.O_WRONLY | constants.O_CREAT);
      writeSync(this.#descriptor, `${text}\n`, 0);
    } catch {
      // The next commit reports a full disk.
    }
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}
