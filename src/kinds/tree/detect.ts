import { PASSED } from '../../signals/patterns.js';
import { isOfRun } from '../text/run-signs.js';
import { Entry, Form, type Syntax } from './entry.js';
import { readKeyed } from './keyed.js';
import { isSnapshot, readSnapshot } from './snapshot.js';
import { readXml } from './xml.js';

const MIN_LINES = 8;
/** A key is a name or a few words, and not the start of a sentence. */
const KEY = /^(?:["'].*["']|[\p{L}\d_@./$<][^\s,;]{0,100}(?: [^\s,;]{1,30}){0,4})$/u;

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
  return isSnapshot(lines) ? readSnapshot : readKeyed;
}

/** Whether lines are keys with values. Nested ones leave little doubt, while a run's lines may pass for flat ones. */
export function isTree(lines: string[], shape: 'nested' | 'any'): boolean {
  const entry = new Entry();
  const keys = new Map<string, number>();
  const openings = new Map<string, number>();
  const count = (counts: Map<string, number>, value: string): unknown =>
    counts.set(value, (counts.get(value) ?? 0) + 1);
  let [total, keyed, branches, indented, ofRun] = [0, 0, 0, 0, 0];
  for (const line of lines) {
    readKeyed(entry, line);
    if (entry.form === Form.Remark && !/^#\d/.test(line)) continue;
    total++;
    const isKeyed = entry.isKeyed && KEY.test(entry.key);
    if (isKeyed || (entry.form !== Form.Member && entry.form !== Form.Remark)) keyed++;
    if (isKeyed && entry.fieldCount === 0) branches++;
    if (entry.indent > 0) indented++;
    // A value may be a time or a level. It is a run's line that begins with one.
    if (PASSED.test(line) || isOfRun(isKeyed ? `${entry.key} ` : line)) ofRun++;
    count(keys, entry.key.replace(/ \d+$/, ''));
    // A run says the same of one thing after another.
    if (entry.indent === 0 && /^\p{L}{2,20} \p{L}/u.test(entry.valueOf(0)))
      count(openings, entry.valueOf(0).split(' ')[0]!);
  }
  if (total < MIN_LINES || ofRun > total * 0.03 || Math.max(0, ...openings.values()) > total * 0.2) return false;
  const isNested = keyed >= total * 0.6 && branches >= total * 0.05 && indented >= total * 0.3;
  if (isNested || shape === 'nested') return isNested;
  const isRepetitive = [...keys].some(([key, times]) => key && times > total * 0.6);
  const recurring = [...keys].reduce((sum, [key, times]) => sum + (key && times > 2 ? times : 0), 0);
  return (
    !isRepetitive && (keyed >= total * 0.6 || (indented >= total * 0.6 && indented < total && recurring >= total * 0.5))
  );
}
