// Reconstructs a file that cannot be opened on this machine, from the reads and edits of it in the context.

import { parseGapEnd } from '../../digest/parse-markers.js';
import type { Edit } from './actions.js';
import { FileText, type FileView } from './lines.js';
import { markersIn } from './markers.js';
import { nearestBlocks, replaceExactly } from './patches.js';
import type { FilePage, ShownResult } from './results.js';
import type { Prompt } from './views.js';

/** Stands for a line that no result has shown. */
const UNKNOWN = '\0';
const GUTTER = /^ {0,8}(\d{1,9})(?:[\t|→]|: ?)/;
/** Line numbers above this are ignored, so that a wrong number cannot exhaust memory. */
const MAX_LINES = 1e6;

function addUnknown(lines: string[], start: number, count: number): void {
  for (let index = start; index < Math.min(start + count, MAX_LINES); index++) lines[index] ??= UNKNOWN;
}

function addPage(lines: string[], { text, original }: ShownResult, { firstLine, isLast }: FilePage): void {
  const pageLines = text.replace(/\n$/, '').split('\n');
  const isNumbered = pageLines.some((line) => Number(GUTTER.exec(line)?.[1]) === firstLine);
  let next = firstLine - 1;
  for (const line of pageLines) {
    const gapEnd = original && parseGapEnd(line);
    const number = isNumbered ? GUTTER.exec(line)?.[1] : next + 1;
    const hasMarker = original && markersIn(line).length > 0;
    if (gapEnd) next = gapEnd;
    else if (hasMarker && line.startsWith('[')) continue;
    else if (number !== undefined && Number(number) <= MAX_LINES) {
      next = Number(number);
      if (!hasMarker) lines[next - 1] = isNumbered ? line.replace(GUTTER, '') : line;
    }
  }
  if (isLast && !original) lines.splice(next);
}

function applyEdit(lines: string[], { content, replacements }: Edit): string[] {
  if (content !== undefined) return content.split('\n');
  return replacements.reduce((before, replacement) => {
    const { text, lines: normalized } = new FileText(before.join('\n'));
    const exact = replaceExactly(text, replacement)?.split('\n');
    const [block] = exact ? [] : nearestBlocks(normalized, replacement.oldText);
    if (!block) return exact ?? before;
    return [...before.slice(0, block[0]), ...replacement.newText.split('\n'), ...before.slice(block[1])];
  }, lines);
}

/** Undefined unless a shortened result in the context is a page of the file, or its call mentions the file. */
export function viewFromPages(path: string, prompt: Prompt): FileView | undefined {
  let lines: string[] = [];
  /** What links a shortened result to the file. A mention is weak evidence, since the file may not exist. */
  let evidence: 'page' | 'mention' | undefined;
  for (const result of prompt.results) {
    const { original } = result;
    const isNamed = result.paths.includes(path);
    const page = isNamed ? result.page : undefined;
    if (evidence === 'mention' && isNamed && result.hasFailed) [lines, evidence] = [[], undefined];
    if (original && (page || (lines.length === 0 && original.mentionedPaths.includes(path)))) {
      evidence = page ? 'page' : 'mention';
      addUnknown(lines, (page?.firstLine ?? 1) - 1, original.lineCount);
    }
    if (page && prompt.has(result)) addPage(lines, result, page);
    for (const edit of result.edits) if (edit.path === path) lines = applyEdit(lines, edit);
  }
  if (!evidence) return undefined;
  const file = new FileText(lines.join('\n'));
  return { file, hidden: [...file.lines.keys()].filter((index) => file.lines[index] === UNKNOWN) };
}
