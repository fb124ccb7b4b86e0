// A folder in an object store. Calls throw `ARCHIVE_REFUSED` where the user must act, and else `ARCHIVE_UNREACHABLE`.
export interface Bucket {
  /** `undefined` where there is no such object, or the credentials may only write. */
  size(name: string): Promise<number | undefined>;
  /** Replaces the object whole, or not at all. `content` is read more than once, and must give the same each time. */
  put(name: string, length: number, content: () => AsyncIterable<Buffer>): Promise<void>;
}
