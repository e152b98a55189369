// Whether the first lines of some output are a tree (XML, or keys with values), and in which syntax.
import { PASSED } from '../signals/patterns.js';
import { isLogLine, reportsProblem } from './log-signs.js';
import { countsOf, differOnlyInNumbers, shareOf, topShare } from '../readers/shares.js';
import { TreeEntry, EntryType, type Syntax } from '../readers/records/tree/entry.js';
import { readFlat, readKeyed } from '../readers/records/tree/keyed.js';
import { isSnapshot, readSnapshot } from '../readers/records/tree/snapshot.js';
import { readXml } from '../readers/records/tree/xml.js';

// These thresholds are shares of the sampled lines.
const MOST = 0.6;
const NEARLY_ALL = 0.9;
const MIN_DRAWN_SHARE = 0.7;
const MIN_NESTED_SHARE = { indented: 0.3, parents: 0.05 };
/** Lines with a key or other syntax of a tree, and those together with indented lines. */
const MIN_SYNTAX_SHARE = 0.25;
const MIN_COVERED_SHARE = 0.95;
const MAX_RECORD_KEY_SHARE = 0.4;
const MAX_MARKDOWN_SHARE = 0.02;
const MAX_LOG_LINE_SHARE = 0.03;
const MAX_SAME_VERB_SHARE = 0.2;

const MIN_LINES = 8;
const XML_SAMPLE_LINES = 20;
const DRAWN_BRANCH = /^[\s│]{0,200}[├└]─/;
/** A record's lines are at most this long. The commands that a build prints under each step are longer. */
const MAX_RECORD_CHARS = 140;
/** A key is a name or a few words, and not the start of a sentence. */
const KEY = /^(?:["'].*["']|[\p{L}\d_@./$<][^\s,;]{0,100}(?: [^\s,;]{1,30}){0,4})$/u;

/** Markdown's lists look like YAML's, but only Markdown has fences, and items that start with bold text or code. */
const MARKDOWN = /^```|^\s{0,8}(?:- |\d{1,3}\. )?(?:\*\*\w|`)/;

export const isXml = (lines: string[]): boolean =>
  /^\s{0,40}<(?:\?xml|!--|[\w:.-]{1,100}(?:[\s>]|$))/.test(lines[0] ?? '') &&
  lines.slice(0, XML_SAMPLE_LINES).some((line) => /<\/[\w:.-]{1,100}>|\/>|^<\?xml/.test(line)) &&
  !lines.slice(0, XML_SAMPLE_LINES).some((line) => /<(?:!doctype html|html|body|div|script|template)\b/i.test(line));

/** Whether XML has many tags on a line. */
export const isFlatXml = (sample: string): boolean =>
  isXml([sample.trimStart()]) && sample.split('><').length > Math.max(MIN_LINES, sample.split('\n').length);

/** The syntax that the first lines of a tree are in. */
export function syntaxOf(lines: string[]): Syntax {
  if (lines.filter((line) => /^\s{0,200}<[\w/?]/.test(line)).length > lines.length / 2 || isXml(lines)) return readXml;
  if (isSnapshot(lines)) return readSnapshot;
  const keyed = parseEntries(lines).filter(({ isKeyed }) => isKeyed);
  const areKeysRightAligned =
    topShare(keyed.map(({ keyEnd }) => `${keyEnd}`)) > NEARLY_ALL &&
    keyed.some(({ indent }) => indent !== keyed[0]!.indent);
  return areKeysRightAligned && !keyed.some(({ isItem }) => isItem) ? readFlat : readKeyed;
}

interface SampledEntry extends Pick<TreeEntry, 'text' | 'indent' | 'key' | 'keyEnd' | 'isKeyed'> {
  value: string;
  isItem: boolean;
  /** Whether it has a key or a mark that only a tree has. */
  hasTreeSyntax: boolean;
}

/** Parses each line that is not a comment. A step of a container's build, such as `#5`, only looks like a comment. */
function parseEntries(lines: string[]): SampledEntry[] {
  const entry = new TreeEntry();
  return lines.flatMap((text) => {
    readKeyed(entry, text);
    const { type, indent, key, keyEnd } = entry;
    if (type === EntryType.Comment && !/^#\d/.test(text)) return [];
    const isKeyed = entry.isKeyed && KEY.test(key);
    const hasTreeSyntax = isKeyed || (type !== EntryType.Member && type !== EntryType.Comment);
    return {
      text,
      indent,
      key,
      keyEnd,
      isKeyed,
      value: entry.valueOf(0),
      isItem: type === EntryType.Item,
      hasTreeSyntax,
    };
  });
}

/** A log has levels or test results where keys would be, or starts many values with the same verb. */
function looksLikeLog(parsed: SampledEntry[]): boolean {
  const verbs = parsed.map(({ indent, value }) => (indent === 0 && /^(\p{L}{2,20}) \p{L}/u.exec(value)?.[1]) || '');
  const isFromLog = ({ text, key, isKeyed }: SampledEntry): boolean =>
    PASSED.test(text) || isLogLine(isKeyed ? `${key} ` : text);
  return (
    parsed.filter(({ text }) => reportsProblem(text)).length > 1 ||
    shareOf(parsed, isFromLog) > MAX_LOG_LINE_SHARE ||
    topShare(verbs) > MAX_SAME_VERB_SHARE
  );
}

/** Records under a heading each, whose short lines start with the same few words, as `ip address` prints them. */
function areHeadedRecords(parsed: SampledEntry[], keys: string[], indentedShare: number): boolean {
  if (indentedShare < MOST || indentedShare === 1 || topShare(keys) > MAX_RECORD_KEY_SHARE) return false;
  const recurringKeys = countsOf(keys).reduce((sum, count) => sum + (count > 2 ? count : 0), 0);
  const shortShare = shareOf(parsed, ({ text }) => text.length <= MAX_RECORD_CHARS);
  return shortShare >= NEARLY_ALL && recurringKeys >= parsed.length / 2;
}

/** Whether lines are keys with values. Nested keys leave little doubt, while a log's lines can look like flat ones. */
export function isTree(lines: string[], shape: 'nested' | 'any'): boolean {
  const parsed = parseEntries(lines);
  if (parsed.length < MIN_LINES) return false;
  if (shareOf(lines, (line) => DRAWN_BRANCH.test(line)) >= MIN_DRAWN_SHARE) return true;
  const syntaxShare = shareOf(parsed, ({ hasTreeSyntax }) => hasTreeSyntax);
  const indentedShare = shareOf(parsed, ({ indent }) => indent > 0);
  const parentShare = shareOf(parsed, ({ isKeyed, value }) => isKeyed && !value);
  const isNested =
    syntaxShare >= MOST && indentedShare >= MIN_NESTED_SHARE.indented && parentShare >= MIN_NESTED_SHARE.parents;
  if ((shape === 'nested' && !isNested) || (syntaxShare < MIN_SYNTAX_SHARE && indentedShare < MOST)) return false;
  if (differOnlyInNumbers(lines) || looksLikeLog(parsed)) return false;
  if (shareOf(parsed, ({ text }) => MARKDOWN.test(text)) > MAX_MARKDOWN_SHARE) return false;
  if (isNested) return true;
  const keys = parsed.map(({ key }) => key.replace(/ \d+$/, ''));
  if (topShare(keys) > MOST) return false;
  if (syntaxShare >= MOST) return true;
  // A value may continue over indented lines.
  const coveredShare = shareOf(parsed, ({ hasTreeSyntax, indent }) => hasTreeSyntax || indent > 0);
  if (syntaxShare >= MIN_SYNTAX_SHARE && coveredShare >= MIN_COVERED_SHARE) return true;
  return areHeadedRecords(parsed, keys, indentedShare);
}
