import { charBoundary } from '../../input/text.js';
import { countLines, lineSpans } from '../../session/lines.js';
import type { ToolAnswer } from './results.js';

/** Each counts from 1. */
interface Range {
  startLine: number;
  endLine: number;
  startColumn: number;
}

/** The room that a page leaves for its header. */
const HEADER_CHARS = 130;

/** As much of a range as fits, exactly as it is, under a header that says where the rest starts. */
export function pageOf(text: string, { startLine, endLine, startColumn }: Range, maxChars: number): ToolAnswer {
  const total = countLines(text);
  if (startLine > total) return { text: `The copy ends at line ${total}.`, isError: true };
  if (endLine < startLine) return { text: 'end_line is before start_line.', isError: true };
  const room = maxChars - HEADER_CHARS;
  const page = (from: number, to: number, lastLine: number, next?: string): ToolAnswer => {
    const lines = lastLine === startLine ? `line ${startLine}` : `lines ${startLine}-${lastLine}`;
    const facts = [
      `${lines} of ${total}`,
      startColumn > 1 && `from column ${startColumn}`,
      next && `the rest is at ${next}`,
    ];
    return { text: `[weir: ${facts.filter(Boolean).join(' · ')}]\n${text.slice(from, to)}` };
  };
  let [line, from] = [0, 0];
  for (const { start, end } of lineSpans(text)) {
    line++;
    if (line < startLine) continue;
    if (line === startLine) from = Math.min(start + startColumn - 1, end);
    if (end - from >= room) {
      if (line > startLine) return page(from, start, line - 1, `start_line=${line}`);
      const to = charBoundary(text, from + room);
      return page(from, to, line, `start_line=${line}, start_column=${to - start + 1}`);
    }
    if (line === endLine) return page(from, end + 1, line);
  }
  return page(from, text.length, total);
}
