/** Formats rows as lines with aligned columns. The first `textColumns` align left, and the numbers after them right. */
export function alignColumns(rows: string[][], textColumns: number): string[] {
  const widths = rows[0]!.map((_, at) => Math.max(...rows.map((row) => row[at]!.length)));
  return rows.map((row) =>
    row.map((cell, at) => cell[at < textColumns ? 'padEnd' : 'padStart'](widths[at]!)).join('  '),
  );
}

export const perHundred = (part: number, whole: number): string => ((100 * part) / (whole || 1)).toFixed(1);

/** Rounded towards zero, so that 100% means all. */
export const percent = (part: number, whole: number): string => `${Math.trunc((100 * part) / (whole || 1))}%`;
