import type { Report, ShownLine } from '../digest/digest.js';
import type { ReportOptions } from '../engine/engine.js';
import type { EngineOptions } from '../engine/options.js';
import type { Measure } from '../digest/measure.js';
import { GUTTER } from '../kinds/text/numbering.js';
import type { Range, SessionDigest } from './call.js';
import { hintsOf, kindOf } from './hints.js';
import type { Plan } from './plan.js';
import { linesOf } from './reading.js';

type Digester = (text: string, options: EngineOptions, render?: ReportOptions['render']) => Promise<Report>;

/** A read's lines without their numbers, or undefined unless the first line has the number that it should. */
function withoutGutter(text: string, firstLine: number): string | undefined {
  if (Number(GUTTER.exec(text)?.[1]) !== firstLine) return undefined;
  return text.replace(new RegExp(GUTTER, 'gm'), '');
}

/** Turns the numbers in markers, which count from the first line read, into the file's own. */
function renumbered(digest: string, firstLine: number): string {
  return digest.replace(
    /(?<=^\[… lines? )\d{1,9}(?:-\d{1,9})?(?=\]$)|(?<=alike, last at line )\d{1,9}(?=\]$)/gm,
    (numbers) => numbers.replace(/\d+/g, (number) => String(Number(number) + firstLine - 1)),
  );
}

/** A stretch of a file, with markers that name lines which can be asked for. */
export async function outline(plan: Plan, firstLine: number, measure: Measure, digest: Digester): Promise<Report> {
  const { text } = plan;
  const bare = withoutGutter(text, firstLine) ?? text;
  let kind = kindOf(plan, bare);
  // A digest of JSON names no lines, so a document that is spread over lines is outlined by its indentation.
  if (kind === 'json' && bare !== text && linesOf(text).length > 1) kind = 'source';
  const options = { ...hintsOf(plan), kind };
  if (kind === 'source' || kind === 'prose') return digest(text, options);
  const render: ReportOptions['render'] = (view, reduce) => {
    const body = reduce({ ...view, measure: (part) => measure(renumbered(part, firstLine)) });
    return { ...body, text: renumbered(body.text, firstLine) };
  };
  const report = await digest(bare, options, firstLine > 1 ? render : undefined);
  if (report.mode !== 'unchanged') return report;
  return { ...report, shown: linesOf(bare).map((line, index) => ({ line: index + 1, text: line, why: 'fits' })) };
}

/** The lines of `text` that `digest` lacks or shows only in part, by the file's own numbers. */
export function unseenRanges(text: string, firstLine: number, shown: ShownLine[], digest: string): Range[] {
  const rows = new Map(shown.map((row) => [row.line, row.text]));
  const lines = linesOf(text);
  const ranges: Range[] = [];
  for (const [index, line] of lines.entries()) {
    const words = line.replace(GUTTER, '').trim();
    if (rows.get(index + 1)?.includes(words)) continue;
    const last = ranges.at(-1);
    if (last?.[1] === firstLine + index - 1) last[1]++;
    // A read tool numbers the nothing after a file's last line end.
    else if (words !== '' || index < lines.length - 1) ranges.push([firstLine + index, firstLine + index]);
  }
  // A few short lines are shown where their marker would be longer.
  const isBridged = ([first, last]: Range): boolean => {
    const from = first - firstLine;
    return (
      last - first < 3 &&
      digest.includes(`\n${lines.slice(Math.max(0, from - 1), from + last - first + 2).join('\n')}\n`)
    );
  };
  return ranges.filter((range) => !isBridged(range));
}

/** What a host needs to know of a shortened result so as not to let it replace a file. */
export function omissionsOf({ reading, files }: Plan, ranges: Range[]): Pick<SessionDigest, 'omitted' | 'files'> {
  const [path] = files;
  if (path === undefined) return {};
  if (reading?.firstLine === undefined) return { files };
  return ranges.length > 0 ? { omitted: { path, ranges } } : {};
}
