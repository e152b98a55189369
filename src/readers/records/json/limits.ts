// What bounds the memory of JSON and JSON Lines. docs/data.md says what happens past each limit that a user can meet.

/** Levels of objects and arrays that are looked into. */
export const MAX_DEPTH = 100;
/** Characters shown of a key or a number. */
export const MAX_KEY_CHARS = 300;
/** Paths that have statistics of their own, in all and under one object. */
export const MAX_FIELDS = 4096;
export const MAX_KEYS_PER_FIELD = 256;
/** Cells of an array in a list that are judged as columns. */
export const MAX_ROW_CELLS = 32;
/** A string is held whole up to this length. */
export const MAX_HELD_CHARS = 32 << 10;
/** What stays of a longer string that has no reader: its ends and its first alarm. */
export const EXCERPT_CHARS = 2000;
/** Longer strings that stream through a reader of their own, and how many more may under keys such as `stderr`. */
export const MAX_STREAMING_READERS = 2;
export const EXTRA_ERROR_READERS = 1;
/** Levels of JSON inside a string inside JSON. */
export const MAX_NESTING = 3;
/** What an object or an array holds weighs at most so many times the budget. Deeper ones get less. */
export const SIZE_PER_BUDGET_CHAR = 128;
