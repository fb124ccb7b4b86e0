const SLOTS = 1024; // Far more than there are names, so that a miss usually ends at its first slot.

const lowerByte = (byte: number): number => (byte >= 0x41 && byte <= 0x5a ? byte | 0x20 : byte);

/** Whether the bytes at `start` spell `name`, which is in lower case, in any case. */
export function spells(bytes: Buffer, start: number, name: string): boolean {
  if (start + name.length > bytes.length) return false;
  for (let i = 0; i < name.length; i++) {
    if (lowerByte(bytes[start + i] as number) !== name.charCodeAt(i)) return false;
  }
  return true;
}

function firstSlot(bytes: Buffer, start: number, end: number): number {
  return (((bytes[start] as number) & 0x1f) * 37 + ((bytes[end - 1] as number) & 0x1f) + (end - start) * 149) % SLOTS;
}

/** Looks up a tag's or an attribute's name where it lies in the page, without making a string of it. */
export class NameTable<Value> {
  readonly #slots = Array.from({ length: SLOTS }, (): { name: string; value: Value } | undefined => undefined);

  constructor(entries: Iterable<readonly [string, Value]>) {
    for (const [name, value] of entries) {
      let slot = firstSlot(Buffer.from(name), 0, name.length);
      while (this.#slots[slot]) slot = (slot + 1) % SLOTS;
      this.#slots[slot] = { name, value };
    }
  }

  find(bytes: Buffer, start: number, end: number): Value | undefined {
    for (let slot = firstSlot(bytes, start, end); ; slot = (slot + 1) % SLOTS) {
      const entry = this.#slots[slot];
      if (entry === undefined) return undefined;
      if (entry.name.length === end - start && spells(bytes, start, entry.name)) return entry.value;
    }
  }
}
