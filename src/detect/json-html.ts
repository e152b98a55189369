// Whether the start of some output is JSON, JSON Lines or HTML.
import { JSON_START } from '../input/json-splitter.js';
import { depthChange, RecordTokenizer, repairJson, tokenizer } from '../input/json.js';

/** How much text may come before JSON, such as npm's banner or the headers of an HTTP response. */
const MAX_LEADING_CHARS = 2000;
const MAX_LEADING_LINES = 30;
const SAMPLED_LINES = 60;
/** The sample is tokenized in slices, so that a late error does not hide a valid start. */
const SLICE_CHARS = 256;
/** Output that starts with this much valid JSON is JSON, whatever follows. */
const CONCLUSIVE_CHARS = 2000;
/** Records must be half of the lines, or else have this share of the characters. */
const MIN_RECORD_CHARS_SHARE = 0.6;

const totalChars = (texts: string[]): number => texts.join('').length;

export function isJsonLines(sample: string): boolean {
  if (!JSON_START.test(sample)) return false;
  const lines = sample.split('\n', SAMPLED_LINES).filter((line) => line.trim() !== '');
  const candidates = lines.filter((line) => /^(?:\{\s?"|\[[\d"[{])/.test(line));
  if (candidates.length < 2) return false;
  const recordTokenizer = new RecordTokenizer();
  const records = candidates.filter((line) => recordTokenizer.read(line));
  if (records.length < 2) return false;
  return records.length >= lines.length / 2 || totalChars(records) >= MIN_RECORD_CHARS_SHARE * totalChars(lines);
}

export function isJson(sample: string): boolean {
  const start = sample.slice(0, MAX_LEADING_CHARS).search(JSON_START);
  const leading = sample.slice(0, Math.max(start, 0)).trim();
  if (start < 0 || leading.split('\n').length > MAX_LEADING_LINES) return false;
  const parses = (text: string): boolean => parsesFarEnough(text, sample.length, leading === '');
  const text = sample.slice(start);
  return parses(text) || parses(repairJson(text, false)?.text ?? '');
}

/** Whether the valid JSON at the start of `text` is half of the sample, or a long unfinished value that opens it. */
function parsesFarEnough(text: string, sampleChars: number, opensSample: boolean): boolean {
  const tokenize = tokenizer();
  let at = 0;
  let depth = 0;
  for (; at < text.length; at += SLICE_CHARS) {
    const tokens = tokenize(text.slice(at, at + SLICE_CHARS));
    if (!tokens) break;
    if (at > sampleChars / 2) return true;
    for (const token of tokens) depth += depthChange(token);
  }
  // The error is somewhere in the last slice, so half of that counts.
  const validChars = Math.min(at + SLICE_CHARS / 2, text.length);
  return validChars > sampleChars / 2 || (opensSample && depth > 0 && validChars >= CONCLUSIVE_CHARS);
}

/** What may come before a page's first element. */
const PROLOGUE = /^(?:\s|<\?xml[^>]{0,200}>|<!--[\s\S]{0,4000}?-->){0,200}/;
const PAGE_START = /^<(?:!doctype html|html|head|body)[\s>]/i;
const HTML_ELEMENT = /<(?:div|p|a|span|li|td|h[1-6]|meta|script|link|br)[\s>]/gi;
/** A fragment of a page needs this many of HTML's own elements, or else it could be XML. */
const MIN_FRAGMENT_ELEMENTS = 10;

/** Whether a text starts like a web page, or like a fragment of one. */
export function isHtml(sample: string): boolean {
  const text = sample.replace(PROLOGUE, '');
  if (PAGE_START.test(text)) return true;
  return text.search(HTML_ELEMENT) === 0 && (text.match(HTML_ELEMENT)?.length ?? 0) >= MIN_FRAGMENT_ELEMENTS;
}
