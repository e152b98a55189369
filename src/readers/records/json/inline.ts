import { clip } from '../../../digest/markers.js';
import { RecordTokenizer } from '../../../input/json.js';
import type { Hints } from '../../reader.js';
import { JsonTreeBuilder } from './builder.js';
import { renderJson } from './digest.js';
import { JsonPool } from './pool.js';
import { NestedReaders } from './long-text.js';
import type { Branch } from './nodes.js';

/** In less room, the ends of the line say as much. */
const MIN_JSON_CHARS = 80;

/** A line with one JSON object or array in it, with that cut as JSON is, so that the line has about `width` characters. */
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
  // The terms have counted this line already.
  const own = { ...hints, terms: hints.terms?.fresh() };
  const readers = new NestedReaders(own);
  const builder = new JsonTreeBuilder(new JsonPool(own), readers);
  builder.take(tokens);
  return before + renderJson(builder.root.members[0] as Branch, readers, { chars }).text + after;
}
