import { depthChange, repairJson, RecordTokenizer, tokenizer } from '../input/json.js';
import { JSON_START } from '../input/json-splitter.js';
import type { Detection } from '../readers/reader.js';

/** So much text may come ahead of JSON, such as npm's banner or the headers of an HTTP response. */
const MAX_LEADING_CHARS = 2000;
const MAX_LEADING_LINES = 30;
const SAMPLED_LINES = 60;
/** The sample is tokenized in pieces, so that an error late in it does not hide a good start. */
const PIECE_CHARS = 256;
/** With so much good JSON at the very start, it is JSON whatever follows. */
const SURE_CHARS = 2000;

function isJsonLines(sample: string): boolean {
  const lines = sample.split('\n', SAMPLED_LINES).filter((line) => line.trim() !== '');
  const starts = lines.filter((line) => /^(?:\{\s?"|\[[\d"[{])/.test(line));
  if (starts.length < 2) return false;
  const records = new RecordTokenizer();
  const whole = starts.filter((line) => records.read(line));
  const chars = (texts: string[]): number => texts.join('').length;
  return whole.length >= 2 && (whole.length >= lines.length / 2 || chars(whole) >= 0.6 * chars(lines));
}

function isJson(sample: string): boolean {
  const start = sample.slice(0, MAX_LEADING_CHARS).search(JSON_START);
  const leading = sample.slice(0, Math.max(start, 0)).trim();
  if (start < 0 || leading.split('\n').length > MAX_LEADING_LINES) return false;
  const text = sample.slice(start);
  return goesFar(text, sample.length, leading) || goesFar(repairJson(text, false)?.text ?? '', sample.length, leading);
}

function goesFar(text: string, sampleChars: number, leading: string): boolean {
  const tokenize = tokenizer();
  let at = 0;
  let depth = 0;
  for (let tokens; at < text.length && (tokens = tokenize(text.slice(at, at + PIECE_CHARS))); at += PIECE_CHARS) {
    if (at > sampleChars / 2) return true;
    for (const token of tokens) depth += depthChange(token);
  }
  const chars = Math.min(at + PIECE_CHARS / 2, text.length);
  return chars > sampleChars / 2 || (leading === '' && depth > 0 && chars >= SURE_CHARS);
}

export function detectJson(sample: string): Detection | undefined {
  if (!JSON_START.test(sample)) return undefined;
  if (isJsonLines(sample)) return { kind: 'jsonl', reason: 'most of the first lines are JSON records' };
  return isJson(sample) ? { kind: 'json', reason: 'the start reads as JSON' } : undefined;
}
