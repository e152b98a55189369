// What bounds the memory of JSON and JSON Lines. docs/data.md says what happens past each limit that a user can meet.

/** Levels of objects and arrays that are parsed. */
export const MAX_DEPTH = 100;
/** Characters shown of a key or a number. */
export const MAX_KEY_CHARS = 300;
/** Paths that have statistics of their own, in all and under one object. */
export const MAX_FIELDS = 4096;
export const MAX_KEYS_PER_FIELD = 256;
/** How many cells of an array in a list are treated as columns. */
export const MAX_ROW_CELLS = 32;
/** A string of up to this many characters is kept whole. */
export const MAX_HELD_CHARS = 32 << 10;
/** Characters kept of a longer string that has no reader: its ends and its first alarm word. */
export const EXCERPT_CHARS = 2000;
/** How many longer strings stream through a reader of their own, and how many more may under keys such as `stderr`. */
export const MAX_STREAMING_READERS = 2;
export const EXTRA_ERROR_READERS = 1;
/** Levels of JSON inside a string inside JSON. */
export const MAX_NESTING = 3;
/** The `size` of an object or an array is at most this many times the budget. Deeper ones get less. */
export const SIZE_PER_BUDGET_CHAR = 128;
