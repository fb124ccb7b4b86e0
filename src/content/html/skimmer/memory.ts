// The skimmer's whole memory. It allocates nothing.

export const WINDOW_BYTES: i32 = 64 * 1024;

/** Has room for the end mark, and for a read of 16 bytes that starts in it. */
export const WINDOW: usize = memory.data(WINDOW_BYTES + 32, 16);
/** No anchor's row is more than twice as long as its markup. */
export const ROWS: usize = memory.data(2 * WINDOW_BYTES + 32);
export const HREFS: usize = memory.data(WINDOW_BYTES + 32);

/** For each hash of a tag's name, what matters about the tags that have it. */
export const TAG_SLOTS: u32 = 8192;
export const TAG_FLAGS: usize = memory.data(TAG_SLOTS);

/** For each hash of an attribute's name, whether a lazy loader's attribute has it. */
export const LAZY_SLOT_BITS: u32 = 13;
export const LAZY_FLAGS: usize = memory.data(1 << LAZY_SLOT_BITS);
