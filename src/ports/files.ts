// A flat folder of append-only files: where a shard keeps its WARCs.
export interface Files {
  list(): Promise<string[]>;
  /** `undefined` where there is no such file. */
  size(name: string): Promise<number | undefined>;
  /** Creates the file if need be, and resolves once the bytes would survive a power cut. It keeps no chunk. */
  append(name: string, chunks: readonly Buffer[]): Promise<void>;
  truncate(name: string, length: number): Promise<void>;
  /** Gives fewer than `length` bytes only at the end of the file. */
  read(name: string, offset: number, length: number): Promise<Buffer>;
  remove(name: string): Promise<void>;
}

/** A short text that outlives the process. It need not outlive the machine. */
export interface Note {
  read(): string;
  write(text: string): void;
}
