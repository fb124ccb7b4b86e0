// The skimmer's whole memory. It allocates nothing, and what it never touches costs nothing.

/** Most pages fit whole. */
export const WINDOW_BYTES: i32 = 256 * 1024;

/** Has room for the end mark, and for a read of 16 bytes that starts in it. */
export const WINDOW: usize = memory.data(WINDOW_BYTES + 32, 16);
/** At worst a text is all quotes, which JSON doubles, and is both an image's and its anchor's. */
export const ROWS: usize = memory.data(4 * WINDOW_BYTES + 32);
export const TARGETS: usize = memory.data(2 * WINDOW_BYTES + 32);

/** A hash table of the known tags: their names, filled up to 16 bytes with zeros, and what matters about each. */
export const TAG_SLOT_BITS: u32 = 10;
export const TAG_NAMES: usize = memory.data(16 << TAG_SLOT_BITS, 16);
export const TAG_FLAGS: usize = memory.data(1 << TAG_SLOT_BITS);

/** For each hash of an attribute's name, whether a lazy loader's attribute has it. */
export const LAZY_SLOT_BITS: u32 = 13;
export const LAZY_FLAGS: usize = memory.data(1 << LAZY_SLOT_BITS);

/** Where the values of a tag's useful attributes start and end. */
export const VALUES: usize = memory.data(64, 8);

/** A stylesheet has a window of its own, so that the page around it stays in place. It fits a rule with a font in it. */
export const CSS_WINDOW_BYTES: i32 = 512 * 1024;
/** Has spaces before it, to look back at, and room to read on after it. */
export const CSS_WINDOW: usize = memory.data(CSS_WINDOW_BYTES + 64, 16) + 16;
