import { PASSED } from '../../../signals/patterns.js';
import { isLogLine, reportsProblem } from '../../../detect/log-signs.js';
import { countsOf, sayTheSame, shareOf, topShare } from '../../shares.js';
import { TreeEntry, EntryType, type Syntax } from './entry.js';
import { readFlat, readKeyed } from './keyed.js';
import { isSnapshot, readSnapshot } from './snapshot.js';
import { readXml } from './xml.js';

const MIN_LINES = 8;
/** The commands that a build prints under each step are longer. */
const MAX_RECORD_CHARS = 140;
/** A key is a name or a few words, and not the start of a sentence. */
const KEY = /^(?:["'].*["']|[\p{L}\d_@./$<][^\s,;]{0,100}(?: [^\s,;]{1,30}){0,4})$/u;

/** A document's lists read as YAML's do, but for its fences and its bold leads. */
const MARKDOWN = /^```|^\s{0,8}(?:- |\d{1,3}\. )?(?:\*\*\w|`)/;

export const isXml = (lines: string[]): boolean =>
  /^\s{0,40}<(?:\?xml|!--|[\w:.-]{1,100}(?:[\s>]|$))/.test(lines[0] ?? '') &&
  lines.slice(0, 20).some((line) => /<\/[\w:.-]{1,100}>|\/>|^<\?xml/.test(line)) &&
  !lines.slice(0, 20).some((line) => /<(?:!doctype html|html|body|div|script|template)\b/i.test(line));

/** Whether XML has many tags on a line. */
export const isFlatXml = (sample: string): boolean =>
  isXml([sample.trimStart()]) && sample.split('><').length > Math.max(MIN_LINES, sample.split('\n').length);

/** The syntax that the first lines of a tree are in. */
export function syntaxOf(lines: string[]): Syntax {
  if (lines.filter((line) => /^\s{0,200}<[\w/?]/.test(line)).length > lines.length / 2 || isXml(lines)) return readXml;
  if (isSnapshot(lines)) return readSnapshot;
  const keyed = looksOf(lines).filter(({ isKeyed }) => isKeyed);
  const isToTheRight =
    topShare(keyed.map(({ keyEnd }) => `${keyEnd}`)) > 0.9 && keyed.some(({ indent }) => indent !== keyed[0]!.indent);
  return isToTheRight && !keyed.some(({ isItem }) => isItem) ? readFlat : readKeyed;
}

interface Look extends Pick<TreeEntry, 'text' | 'indent' | 'key' | 'keyEnd' | 'isKeyed'> {
  value: string;
  isItem: boolean;
  /** Whether it has a key or a mark that only a tree has. */
  isTelling: boolean;
}

/** How each line reads, but for comments. The steps of a container's build start as comments do. */
function looksOf(lines: string[]): Look[] {
  const entry = new TreeEntry();
  return lines.flatMap((text) => {
    readKeyed(entry, text);
    const { type: form, indent, key, keyEnd } = entry;
    if (form === EntryType.Comment && !/^#\d/.test(text)) return [];
    const isKeyed = entry.isKeyed && KEY.test(key);
    const isTelling = isKeyed || (form !== EntryType.Member && form !== EntryType.Comment);
    return { text, indent, key, keyEnd, isKeyed, value: entry.valueOf(0), isItem: form === EntryType.Item, isTelling };
  });
}

/** A run has levels or verdicts where keys would be, or says the same of one thing after another. */
function isRun(looks: Look[]): boolean {
  const openings = looks.map(({ indent, value }) => (indent === 0 && /^(\p{L}{2,20}) \p{L}/u.exec(value)?.[1]) || '');
  const isOfOne = ({ text, key, isKeyed }: Look): boolean => PASSED.test(text) || isLogLine(isKeyed ? `${key} ` : text);
  return (
    looks.filter(({ text }) => reportsProblem(text)).length > 1 ||
    shareOf(looks, isOfOne) > 0.03 ||
    topShare(openings) > 0.2
  );
}

/** Whether lines are keys with values. Nested ones leave little doubt, while a run's lines may pass for flat ones. */
export function isTree(lines: string[], shape: 'nested' | 'any'): boolean {
  const looks = looksOf(lines);
  const isDrawn = shareOf(lines, (line) => /^[\s│]{0,200}[├└]─/.test(line)) >= 0.7;
  if (isDrawn) return looks.length >= MIN_LINES;
  const telling = shareOf(looks, ({ isTelling }) => isTelling);
  const indented = shareOf(looks, ({ indent }) => indent > 0);
  const isNested =
    telling >= 0.6 && indented >= 0.3 && shareOf(looks, ({ isKeyed, value }) => isKeyed && !value) >= 0.05;
  if (looks.length < MIN_LINES || (shape === 'nested' && !isNested) || (telling < 0.25 && indented < 0.6)) return false;
  if (sayTheSame(lines) || isRun(looks) || shareOf(looks, ({ text }) => MARKDOWN.test(text)) > 0.02) return false;
  const keys = looks.map(({ key }) => key.replace(/ \d+$/, ''));
  if (isNested || topShare(keys) > 0.6) return isNested;
  // A value may run on over indented lines.
  if (telling >= 0.6 || (telling >= 0.25 && shareOf(looks, (look) => look.isTelling || look.indent > 0) >= 0.95))
    return true;
  // Records under a heading each, with the same few first words, as `ip address` prints them.
  const recurring = countsOf(keys).reduce((sum, count) => sum + (count > 2 ? count : 0), 0);
  const areShort = shareOf(looks, ({ text }) => text.length <= MAX_RECORD_CHARS) >= 0.9;
  return indented >= 0.6 && indented < 1 && areShort && recurring >= looks.length / 2 && topShare(keys) <= 0.4;
}
