// Finds how the first lines of a table are laid out: what sets the columns apart, and where the header and the rows begin.
import { figureIn } from '../../signals/slot.js';
import { byDelimiter, byGutters, byWords, cellsOf, type Cutter, MAX_COLUMNS } from './cells.js';
import { dialectOf, isHeader } from './dialect.js';
import { guttersOf } from './gutters.js';

/** So many lines may stand above a table, such as a title or a run's summary. */
const MAX_LEADING_LINES = 30;
/** Further words of a row are one cell. */
const MAX_WORDS = 24;
const BARS = ['|', '│', '┃', '║'];
const RULE = /^[\s|+:=~_\u2500-\u257f-]{3,}$/;

/** A line of a table's frame. */
export const isRule = (text: string): boolean => RULE.test(text) && /[=~_─━═-]{3}/.test(text);

export interface Grid {
  style: 'delimited' | 'bars' | 'aligned' | 'words';
  cut: Cutter;
  columns: number;
  /** The indexes of the line that names the columns, if there is one, and of the first row. */
  header: number | undefined;
  start: number;
  /** The columns that hold a figure in nearly every row. */
  figures: number[];
  /** The first column that nearly every row fills. A line that leaves it empty may be the wrapped rest of a row. */
  key: number;
}

type Ruling = Pick<Grid, 'style' | 'cut' | 'columns'>;

const isText = (line: string): boolean => line.trim() !== '' && !isRule(line);
const isFigure = (cell = ''): boolean => !Number.isNaN(figureIn(cell));
const shareOf = <T>(items: T[], passes: (item: T) => boolean): number => items.filter(passes).length / items.length;
const quantile = (counts: number[], share: number): number =>
  counts.toSorted((a, b) => a - b)[Math.floor(counts.length * share)] ?? 0;
const wordsOf = (line: string): string[] => cellsOf(line, byWords(MAX_WORDS))!;

function barred(body: string[]): Ruling | undefined {
  const bar = BARS.find((mark) => shareOf(body, (line) => line.includes(mark)) >= 0.8);
  if (!bar) return undefined;
  const counts = body.map((line) => Math.min(line.split(bar).length, MAX_COLUMNS));
  const columns = quantile(counts, 0.5);
  return shareOf(counts, (count) => count === columns) >= 0.7
    ? { style: 'bars', cut: byDelimiter(bar, false), columns }
    : undefined;
}

function aligned(body: string[], header?: string): Ruling | undefined {
  const gutters = body.some((line) => line.includes('\t')) ? [] : guttersOf(body, header);
  const cut = byGutters(gutters);
  const rows = body.map((line) => cellsOf(line, cut)!);
  // Figures that are too wide for their columns push the others along, as in `ps`. Words still tell them apart.
  const isMerged = (at: number): boolean =>
    shareOf(rows, (cells) => /^\d\S{0,20} {1,20}\d/.test(cells[at]!)) > 0.5 && !/^\d{4}-/.test(rows[0]![at]!);
  const isLacking = gutters.length < (header?.trim().match(/ {2,}/g)?.length ?? 0);
  if (gutters.length === 0 || isLacking || rows[0]!.some((_, at) => isMerged(at))) return undefined;
  return { style: 'aligned', cut, columns: gutters.length + 1 };
}

function worded(body: string[]): Ruling {
  const columns = Math.max(
    1,
    quantile(
      body.map((line) => wordsOf(line).length),
      0.15,
    ),
  );
  return { style: 'words', cut: byWords(columns), columns };
}

function described(ruling: Ruling, body: string[]): Omit<Grid, 'header' | 'start'> {
  const rows = body.map((line) => cellsOf(line, ruling.cut) ?? []);
  const all = Array.from({ length: ruling.columns }, (_, at) => at);
  const figures = all.filter((at) => shareOf(rows, (cells) => isFigure(cells[at])) >= 0.8);
  return { ...ruling, figures, key: all.find((at) => shareOf(rows, (cells) => !!cells[at]) > 0.3) ?? 0 };
}

/** The line that names the columns: over a rule or over the first figures, or in capitals. */
function headerIn(
  lines: string[],
  body: string[],
  { cut, style, columns, figures }: Omit<Grid, 'header' | 'start'>,
): number {
  return lines.slice(0, MAX_LEADING_LINES).findIndex((line, at) => {
    if (!isText(line)) return false;
    const names = style === 'bars' ? cellsOf(line, cut)! : wordsOf(line);
    const nextAt = lines.findIndex((next, index) => index > at && isText(next));
    const next = cellsOf(lines[nextAt] ?? '', cut)!;
    const isWide =
      names.length >=
      (style === 'bars'
        ? columns
        : Math.max(
            2,
            Math.min(
              columns,
              quantile(
                body.map((row) => wordsOf(row).length),
                0.5,
              ),
            ) / 2,
          ));
    if (
      !isWide ||
      nextAt > at + 2 ||
      /: \S|, /.test(line) ||
      !isHeader(names, style === 'bars' ? next : wordsOf(lines[nextAt] ?? ''))
    )
      return false;
    if (isRule(lines[at + 1]!) || !/\p{Ll}{2}/u.test(line)) return true;
    const own = cellsOf(line, cut)!;
    if (figures.length > 0)
      return figures.every((column) => !isFigure(own[column])) && figures.some((column) => isFigure(next[column]));
    return (
      at === 0 &&
      !/\d/.test(line) &&
      names.every((name) => !/^\p{Ll}/u.test(name)) &&
      shareOf(body, (row) => /^\s{0,8}\p{Lu}/u.test(row)) < 0.5
    );
  });
}

/** The layout of a table for people. Any lines have one, since at worst their words are the cells. */
export function gridOf(lines: string[]): Grid {
  const texts = lines.filter(isText);
  const body = texts.slice(Math.min(Math.ceil(texts.length / 4), MAX_LEADING_LINES));
  const rough = described(barred(body) ?? aligned(body) ?? worded(body), body);
  const header = headerIn(lines, body, rough);
  if (header < 0) return { ...rough, header: undefined, start: 0 };
  const rows = lines.slice(header + 1).filter(isText);
  const ruling = rough.style === 'bars' ? rough : (aligned(rows, lines[header]) ?? worded(rows));
  return { ...described(ruling, rows), header, start: header + 1 };
}

/** The layout of CSV or TSV, if the lines have one. */
export function delimitedGridOf(lines: string[]): Grid | undefined {
  const dialect = dialectOf(lines);
  if (!dialect) return undefined;
  const { delimiter, columns, start, hasHeader } = dialect;
  const rows = hasHeader ? { header: start, start: start + 1 } : { header: undefined, start };
  return { style: 'delimited', cut: byDelimiter(delimiter), columns, figures: [], key: 0, ...rows };
}

/** Lines of no known kind, as rows of words. */
export function wordsGridOf(lines: string[]): Grid {
  return { ...worded(lines.filter(isText)), header: undefined, start: 0, figures: [], key: 0 };
}
