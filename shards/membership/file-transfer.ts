// WARC files stay where they were written, until their shard is drained. Then an heir gets a copy of each, whole,
// or only the note of one that has been dropped.
import type { FilePart, FileReply, Shard } from '../../proto/generated/shoal/v1/shard.js';
import { isDiskFull, ShoalError } from '../../src/base/errors.js';
import { Chore, type Life } from '../../src/base/life.js';
import { serial } from '../../src/base/serial.js';
import type { Files } from '../../src/ports/files.js';
import { isWarcName } from '../../src/warc/series.js';
import type { ArchivedFiles } from '../archive/archived-files.js';
import { notedFile, noteName, noteText, parseNote } from '../archive/drop-note.js';
import { diskOfFile, type Meta } from '../model/meta.js';
import type { WriteBuffer } from '../store/write-buffer.js';
import { noRoom, Stalls } from './stall.js';

const PART_BYTES = 2 * 1024 * 1024;
const RETRY_MS = 500;

const refusal = (name: string) => new ShoalError('FILE_REFUSED', 'input', `This shard cannot take the file ${name}.`);

export class FileTransfer {
  /** The heir that has all the files. */
  filesWith?: string;
  /** The disks that this shard has files of. */
  readonly disks = new Set<string>();
  readonly stalls = new Stalls();
  #heir?: string;
  readonly #inTurn = serial();
  readonly #chore: Chore;

  constructor(
    private readonly writeBuffer: WriteBuffer,
    private readonly files: Files,
    private readonly life: Life,
    private readonly peer: (id: string) => Shard | undefined,
    onDone: () => void,
    private readonly archived?: Pick<ArchivedFiles, 'noteOf' | 'drop'>,
  ) {
    this.#chore = new Chore(life, () => this.#work(), onDone);
  }

  async load(): Promise<void> {
    await this.#dropUnsynced();
    this.disks.add(this.writeBuffer.meta.now.disk);
    for (const name of await this.files.list()) if (isWarcName(name)) this.disks.add(diskOfFile(name));
  }

  /** Named only once this shard holds no range, so its files have stopped growing. */
  nameHeir(heir: string | undefined): void {
    if (heir === this.#heir) return;
    this.#heir = heir;
    this.filesWith = undefined;
    this.#chore.ask();
  }

  /** Parts are taken one at a time, so that one which comes twice is seen to be there already. */
  receive({ name: sent, offset, bytes }: FilePart): Promise<FileReply> {
    const name = notedFile(sent);
    return this.#inTurn(async () => {
      // A copy of this shard's own file can come back to it, after a drain that was cut short. It has the original.
      const wouldChangeOwnFile = diskOfFile(name) === this.writeBuffer.meta.now.disk && bytes.length > 0;
      if (!isWarcName(name) || wouldChangeOwnFile || this.#heir !== undefined) throw refusal(sent);
      await this.#dropUnsynced();
      if (name !== sent) await this.#takeNote(name, bytes);
      let length = (await this.files.size(name)) ?? 0;
      if (name === sent && offset === length && bytes.length > 0) {
        await this.#append({ name, offset, bytes });
        length += bytes.length;
      }
      if (length > 0) this.disks.add(diskOfFile(name));
      return { length };
    });
  }

  /** Once the catalog has recorded that the heir has them. */
  async removeFiles(): Promise<void> {
    // The store must stop pointing into the open file before that goes.
    this.writeBuffer.warc.roll();
    this.writeBuffer.touch();
    await this.writeBuffer.committed();
    for (const name of (await this.files.list()).filter(isWarcName)) await this.files.remove(name);
  }

  async #takeNote(name: string, bytes: Buffer): Promise<void> {
    const note = parseNote(bytes.toString());
    if (!note || !this.archived) throw refusal(noteName(name));
    this.writeBuffer.meta.mark({ dropsFiles: true });
    await this.writeBuffer.committed();
    await this.archived.drop(name, note);
  }

  /** After a power cut a file can have the length of an append and not its bytes, so the store knows of each. */
  async #append({ name, offset, bytes }: FilePart): Promise<void> {
    await this.#noteReceiving({ name, offset });
    await this.files.append(name, [bytes]).catch((error: unknown) => {
      throw isDiskFull(error) ? noRoom(error) : error;
    });
    await this.#noteReceiving(undefined);
  }

  /** The sender was never told that this part had arrived, and still has it. */
  async #dropUnsynced(): Promise<void> {
    const { receiving } = this.writeBuffer.meta.now;
    if (!receiving) return;
    const { name, offset } = receiving;
    if (((await this.files.size(name)) ?? 0) > offset) await this.files.truncate(name, offset);
    await this.#noteReceiving(undefined);
  }

  #noteReceiving(receiving: Meta['receiving']): Promise<void> {
    this.writeBuffer.meta.mark({ receiving });
    return this.writeBuffer.committed();
  }

  async #work(): Promise<void> {
    const heir = this.#heir;
    this.stalls.keepOnly([heir]);
    if (heir === undefined) return;
    await this.writeBuffer.committed();
    await this.#inTurn(() => {});
    for (const name of (await this.files.list()).filter(isWarcName)) {
      const size = (await this.files.size(name)) ?? 0;
      // The first part is empty, and only asks how much the heir has.
      let part: FilePart = { name, offset: 0, bytes: Buffer.alloc(0) };
      for (;;) {
        if (this.#heir !== heir) return;
        const reply = await this.stalls.watch(heir, this.peer(heir)?.putFile(part));
        if (!reply) await this.life.sleep(RETRY_MS);
        else if (reply.length >= size) break;
        else part = await this.#partOf(name, reply.length);
      }
    }
    if (this.#heir === heir) this.filesWith = heir;
  }

  async #partOf(name: string, offset: number): Promise<FilePart> {
    const note = await this.archived?.noteOf(name);
    if (note) return { name: noteName(name), offset: 0, bytes: Buffer.from(noteText(note)) };
    return { name, offset, bytes: await this.files.read(name, offset, PART_BYTES) };
  }
}
