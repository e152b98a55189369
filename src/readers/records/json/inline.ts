import { clip } from '../../../digest/markers.js';
import { RecordTokenizer } from '../../../input/json.js';
import type { Hints } from '../../reader.js';
import { JsonTreeBuilder } from './builder.js';
import { renderJson } from './digest.js';
import { JsonPool } from './pool.js';
import { NestedReaders } from './long-text.js';
import type { Branch } from './nodes.js';

/** With fewer characters than this, clipping the line is as informative. */
const MIN_JSON_CHARS = 80;

/** Shortens a line to about `width` characters by digesting the JSON object or array in it. Undefined if it has none. */
export function shortenJsonIn(text: string, width: number, hints: Hints): string | undefined {
  const start = text.search(/\{ ?"|\[ ?(?:\{ ?)?"/);
  const end = text.lastIndexOf(text[start] === '{' ? '}' : ']') + 1;
  if (start < 0 || end - start < width / 2) return undefined;
  const [before, after] = [text.slice(0, start), text.slice(end)].map((part) =>
    clip({ text: part }, Math.floor(width / 3)),
  );
  const chars = width - before!.length - after!.length;
  const tokens = chars < MIN_JSON_CHARS ? undefined : new RecordTokenizer().read(text.slice(start, end), false);
  if (!tokens) return undefined;
  // The caller's terms have already counted this line, so a fresh copy is used.
  const own = { ...hints, terms: hints.terms?.fresh() };
  const readers = new NestedReaders(own);
  const builder = new JsonTreeBuilder(new JsonPool(own), readers);
  builder.take(tokens);
  return before + renderJson(builder.root.members[0] as Branch, readers, { chars }).text + after;
}
