import { oneLineLabel, withCommas } from '../../digest/markers.js';
import type { AuditRecord } from './audit.js';
import { alignColumns, percent } from './columns.js';

interface SavingsTotals {
  calls: number;
  inputChars: number;
  outputChars: number;
  savedChars: number;
}

interface Stats extends SavingsTotals {
  /** One for each tool and mode, the greatest saving first. */
  rows: (SavingsTotals & { tool: string; mode: string })[];
}

type Counted = Pick<AuditRecord, 'tool' | 'inputChars' | 'outputChars' | 'savedChars'> & { mode: string };

/** Further tools share a row. */
const MAX_ROWS = 200;
const BAR_CHARS = 20;

const zero = (): SavingsTotals => ({ calls: 0, inputChars: 0, outputChars: 0, savedChars: 0 });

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

function cells({ calls, outputChars, savedChars }: SavingsTotals): string[] {
  const before = outputChars + savedChars;
  const saved = (savedChars < 0 ? '-' : '') + withCommas(Math.abs(savedChars));
  return [withCommas(calls), withCommas(before), withCommas(outputChars), saved, percent(savedChars, before)];
}

export function savingsTable(stats: Stats): string {
  if (stats.calls === 0) return 'No tool calls yet.\n';
  const most = Math.max(1, stats.rows[0]!.savedChars);
  const bars = stats.rows.map(({ savedChars }) => '█'.repeat(Math.max(0, Math.ceil((BAR_CHARS * savedChars) / most))));
  const table = [
    ['tool', 'mode', 'calls', 'before', 'after', 'saved', ''],
    ...stats.rows.map((row) => [oneLineLabel(row.tool, 40), oneLineLabel(row.mode, 12), ...cells(row)]),
    ['total', '', ...cells(stats)],
  ];
  const lines = alignColumns(table, 2).map((line, index) => `${line}  ${bars[index - 1] ?? ''}`.trimEnd());
  return `${lines.join('\n')}\n\nSizes are in characters. A duplicate's "before" is the size of its digest.\n`;
}
