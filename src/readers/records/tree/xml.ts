// XML is read by its lines too. Only nesting and attributes are needed, so broken or cut-off markup does no harm.
import { startOfPrintedFailure, TRACEBACK } from '../../../signals/printed.js';
import { type TreeEntry, EntryType, type Syntax } from './entry.js';

const NAME = /<[\w:.-]{1,100}/y;
const ATTRIBUTE = /\s{0,40}([\w:.-]{1,100})=("[^"]{0,4000}"|'[^']{0,4000}')/y;
const TAG = /<([\w:.-]{1,100})|<\/([\w:.-]{1,100})|\/>/g;
const PLIST_KEY = /^\s{0,400}<key>[^<]{1,400}<\/key>\s{0,40}$/;
/** Elements that are nested deeper than this are treated as siblings of their parents. */
const MAX_DEPTH = 100;

export const readXml: Syntax = (entry, text) => {
  let at = entry.reset(text);
  // A program may print a failure in the middle of its markup. That becomes the first value, which gives the line's
  // severity.
  const failure = startOfPrintedFailure(text);
  if (failure > at) entry.addField(failure, text.length);
  if (text.startsWith('</', at)) {
    if (failure < 0) entry.addField(text.indexOf('>', at) + 1 || text.length, text.length);
    if (entry.fieldCount === 0) entry.type = EntryType.Closer;
    return;
  }
  const isComment = text.startsWith('<!--', at) || text.startsWith('<?', at);
  if (isComment && failure < 0) return void (entry.type = EntryType.Comment);
  NAME.lastIndex = at;
  if (NAME.test(text)) {
    entry.keyStart = at + 1;
    entry.keyEnd = at = NAME.lastIndex;
    entry.isKeyed = true;
  }
  for (let match; (ATTRIBUTE.lastIndex = at), (match = ATTRIBUTE.exec(text));) {
    at = ATTRIBUTE.lastIndex;
    const value = at - match[2]!.length;
    entry.addField(value, at, value - 1 - match[1]!.length, value - 1);
  }
  const start = entry.isKeyed || entry.fieldCount > 0 ? text.indexOf('>', at) + 1 || text.length : at;
  const end = text.indexOf('<', start);
  entry.addField(start, end < 0 ? text.length : end);
  if (entry.isKeyed && end < 0 && !text.endsWith('/>')) entry.type = EntryType.Item;
};

/** Returns a function that sets an entry's indent to the number of open tags, since XML need not be indented. */
export function nestingByTags(): (entry: TreeEntry) => void {
  const open: string[] = [];
  /** The indent of the line that opened a traceback, while that goes on. */
  let traceback: number | undefined;
  return (entry) => {
    const { text } = entry;
    // A traceback's lines are children of its first line, up to the unindented exception. `<module>` there is not a
    // tag.
    if (traceback !== undefined && !text.includes('</')) {
      entry.indent = traceback + 1;
      if (!text.startsWith(' ')) traceback = undefined;
      return;
    }
    entry.indent = open.length;
    traceback = text.endsWith(':') && TRACEBACK.test(text) ? open.length : undefined;
    if (entry.type === EntryType.Comment) return;
    if (open.at(-1) === 'dict' && PLIST_KEY.test(text)) entry.type = EntryType.Label;
    TAG.lastIndex = 0;
    for (let tag; (tag = TAG.exec(text));) {
      const { 1: opened, 2: closed } = tag;
      if (opened && open.length < MAX_DEPTH) open.push(opened);
      else if (!opened && (!closed || closed === open.at(-1))) open.pop();
      else if (closed && open.includes(closed)) open.length = open.lastIndexOf(closed);
    }
  };
}
