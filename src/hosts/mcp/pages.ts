import { charBoundary } from '../../input/text.js';
import { countLines, lineSpans } from '../../session/lines.js';
import type { ProxyResult } from './results.js';

/** Lines and columns count from 1. */
interface PageRange {
  startLine: number;
  endLine: number;
  startColumn: number;
}

/** Reserved in each page for its header. */
const HEADER_CHARS = 130;

/** Returns as much of the range as fits, verbatim, under a header that says where the rest starts. */
export function pageOf(text: string, { startLine, endLine, startColumn }: PageRange, maxChars: number): ProxyResult {
  const total = countLines(text);
  if (startLine > total) return { text: `The copy ends at line ${total}.`, isError: true };
  if (endLine < startLine) return { text: 'end_line is before start_line.', isError: true };
  const bodyChars = maxChars - HEADER_CHARS;
  const page = (from: number, to: number, lastLine: number, next?: string): ProxyResult => {
    const lines = lastLine === startLine ? `line ${startLine}` : `lines ${startLine}-${lastLine}`;
    const headerParts = [
      `${lines} of ${total}`,
      startColumn > 1 && `from column ${startColumn}`,
      next && `the rest is at ${next}`,
    ];
    return { text: `[weir: ${headerParts.filter(Boolean).join(' · ')}]\n${text.slice(from, to)}` };
  };
  let [line, from] = [0, 0];
  for (const { start, end } of lineSpans(text)) {
    line++;
    if (line < startLine) continue;
    if (line === startLine) from = Math.min(start + startColumn - 1, end);
    if (end - from >= bodyChars) {
      if (line > startLine) return page(from, start, line - 1, `start_line=${line}`);
      const to = charBoundary(text, from + bodyChars);
      return page(from, to, line, `start_line=${line}, start_column=${to - start + 1}`);
    }
    if (line === endLine) return page(from, end + 1, line);
  }
  return page(from, text.length, total);
}
