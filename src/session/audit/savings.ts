// Adds up the characters that were saved, and formats them as a table.
import { oneLineLabel, withCommas } from '../../digest/markers.js';
import type { AuditRecord } from './audit.js';
import { alignColumns, percent } from './columns.js';

interface SavingsTotals {
  calls: number;
  inputChars: number;
  outputChars: number;
  savedChars: number;
}

interface SavingsStats extends SavingsTotals {
  /** One for each tool and mode, the greatest saving first. */
  rows: (SavingsTotals & { tool: string; mode: string })[];
}

type CountedDecision = Pick<AuditRecord, 'tool' | 'inputChars' | 'outputChars' | 'savedChars'> & { mode: string };

/** Past this many rows, further tools share a row. */
const MAX_ROWS = 200;
const BAR_CHARS = 20;
const TOOL_CHARS = 40;
const MODE_CHARS = 12;

const emptyTotals = (): SavingsTotals => ({ calls: 0, inputChars: 0, outputChars: 0, savedChars: 0 });

/** Adds up decisions by tool and mode. */
export class Savings {
  private readonly total = emptyTotals();
  private readonly rows = new Map<string, SavingsStats['rows'][number]>();

  add({ tool, mode, inputChars, outputChars, savedChars }: CountedDecision): void {
    if (this.rows.size >= MAX_ROWS && !this.rows.has(`${mode} ${tool}`)) tool = '(others)';
    const row = this.rows.get(`${mode} ${tool}`) ?? { tool, mode, ...emptyTotals() };
    this.rows.set(`${mode} ${tool}`, row);
    for (const sum of [row, this.total]) {
      sum.calls++;
      sum.inputChars += inputChars;
      sum.outputChars += outputChars;
      sum.savedChars += savedChars;
    }
  }

  stats(): SavingsStats {
    const rows = [...this.rows.values()].map((row) => ({ ...row }));
    return { ...this.total, rows: rows.sort((a, b) => b.savedChars - a.savedChars) };
  }
}

function cells({ calls, outputChars, savedChars }: SavingsTotals): string[] {
  const before = outputChars + savedChars;
  const saved = (savedChars < 0 ? '-' : '') + withCommas(Math.abs(savedChars));
  return [withCommas(calls), withCommas(before), withCommas(outputChars), saved, percent(savedChars, before)];
}

export function savingsTable(stats: SavingsStats): string {
  if (stats.calls === 0) return 'No tool calls yet.\n';
  const largestSaving = Math.max(1, stats.rows[0]!.savedChars);
  const bars = stats.rows.map(({ savedChars }) =>
    '█'.repeat(Math.max(0, Math.ceil((BAR_CHARS * savedChars) / largestSaving))),
  );
  const table = [
    ['tool', 'mode', 'calls', 'before', 'after', 'saved', ''],
    ...stats.rows.map((row) => [oneLineLabel(row.tool, TOOL_CHARS), oneLineLabel(row.mode, MODE_CHARS), ...cells(row)]),
    ['total', '', ...cells(stats)],
  ];
  const lines = alignColumns(table, 2).map((line, index) => `${line}  ${bars[index - 1] ?? ''}`.trimEnd());
  return `${lines.join('\n')}\n\nSizes are in characters. A duplicate's "before" is the size of its digest.\n`;
}
