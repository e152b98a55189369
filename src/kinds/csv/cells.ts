// Rows come mixed with other text, so each line is split by itself, and a stray quote must cost only its own line. Papa
// Parse reads on past such a quote and misses `a, "b,c"`; csv-parse takes over twenty times as long for a single row.
const QUOTE = '"';

/** The cells of a row, or nothing if it ends inside quotes. A quote in the middle of a cell is text, as in `3" nail`. */
export function cellsOf(row: string, delimiter: string): string[] | undefined {
  if (!row.includes(QUOTE)) return row.split(delimiter);
  const cells: string[] = [];
  for (let at = 0; at <= row.length;) {
    let cell = '';
    const start = row[at] === ' ' ? at + 1 : at;
    if (row[start] === QUOTE) {
      let end = row.indexOf(QUOTE, start + 1);
      while (end >= 0 && row[end + 1] === QUOTE) end = row.indexOf(QUOTE, end + 2);
      if (end < 0) return undefined;
      cell = row.slice(start + 1, end).replaceAll('""', QUOTE);
      at = end + 1;
    }
    const found = row.indexOf(delimiter, at);
    const end = found < 0 ? row.length : found;
    cells.push(cell + row.slice(at, end));
    at = end + 1;
  }
  return cells;
}
