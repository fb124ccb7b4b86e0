// A folder in an object store. Calls throw `ARCHIVE_REFUSED` where the user must act, and else `ARCHIVE_UNREACHABLE`.
export interface Bucket {
  /** `undefined` where there is no such object, or the credentials may only write. */
  size(name: string): Promise<number | undefined>;
  /** `undefined` where there is no such object. Gives fewer than `length` bytes only at its end. */
  read(name: string, offset: number, length: number): Promise<Buffer | undefined>;
  /** In hexadecimal, where the store keeps one of the whole object. */
  sha256(name: string): Promise<string | undefined>;
  /** Replaces the object whole, or not at all. `content` is read more than once, and must give the same each time. */
  put(name: string, length: number, content: () => AsyncIterable<Buffer>): Promise<void>;
}

/** The codes with which reading a dropped WARC file can fail. None says that the file is damaged. */
export const OUT_OF_REACH = ['ARCHIVE_REFUSED', 'ARCHIVE_UNREACHABLE', 'ARCHIVE_LACKS_FILE', 'DROP_NOTE_DAMAGED'];
