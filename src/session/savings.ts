import { abridge, grouped } from '../digest/markers.js';
import type { AuditRecord } from './audit.js';

export interface Totals {
  calls: number;
  inputChars: number;
  outputChars: number;
  savedChars: number;
}

export interface Stats extends Totals {
  /** One for each tool and mode, the greatest saving first. */
  rows: (Totals & { tool: string; mode: string })[];
}

type Counted = Pick<AuditRecord, 'tool' | 'inputChars' | 'outputChars' | 'savedChars'> & { mode: string };

/** Further tools share a row. */
const MAX_ROWS = 200;
const BAR_CHARS = 20;

const zero = (): Totals => ({ calls: 0, inputChars: 0, outputChars: 0, savedChars: 0 });

/** Adds up decisions by tool and mode. */
export class Savings {
  private readonly total = zero();
  private readonly rows = new Map<string, Stats['rows'][number]>();

  add({ tool, mode, inputChars, outputChars, savedChars }: Counted): void {
    if (this.rows.size >= MAX_ROWS && !this.rows.has(`${mode} ${tool}`)) tool = '(others)';
    const row = this.rows.get(`${mode} ${tool}`) ?? { tool, mode, ...zero() };
    this.rows.set(`${mode} ${tool}`, row);
    for (const sum of [row, this.total]) {
      sum.calls++;
      sum.inputChars += inputChars;
      sum.outputChars += outputChars;
      sum.savedChars += savedChars;
    }
  }

  stats(): Stats {
    const rows = [...this.rows.values()].map((row) => ({ ...row }));
    return { ...this.total, rows: rows.sort((a, b) => b.savedChars - a.savedChars) };
  }
}

function cells({ calls, outputChars, savedChars }: Totals): string[] {
  const before = outputChars + savedChars;
  const saved = (savedChars < 0 ? '-' : '') + grouped(Math.abs(savedChars));
  return [
    grouped(calls),
    grouped(before),
    grouped(outputChars),
    saved,
    `${Math.trunc((100 * savedChars) / (before || 1))}%`,
  ];
}

export function savingsTable(stats: Stats): string {
  if (stats.calls === 0) return 'No tool calls yet.\n';
  const most = Math.max(1, stats.rows[0]!.savedChars);
  const bars = stats.rows.map(({ savedChars }) => '█'.repeat(Math.max(0, Math.ceil((BAR_CHARS * savedChars) / most))));
  const table = [
    ['tool', 'mode', 'calls', 'before', 'after', 'saved', ''],
    ...stats.rows.map((row) => [abridge(row.tool, 40), abridge(row.mode, 12), ...cells(row)]),
    ['total', '', ...cells(stats)],
  ];
  const widths = table[0]!.map((_, column) => Math.max(...table.map((row) => row[column]!.length)));
  const lines = table.map((row, index) => {
    const padded = row.map((cell, column) => cell[column < 2 ? 'padEnd' : 'padStart'](widths[column]!));
    return `${[...padded, bars[index - 1] ?? ''].join('  ').trimEnd()}\n`;
  });
  return `${lines.join('')}\nSizes are in characters. A duplicate's "before" is the size of its digest.\n`;
}
