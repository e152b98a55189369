// Adds up the characters that were saved, and formats them as a table.
import { counted, oneLineLabel, withCommas } from '../../digest/markers.js';
import type { AuditRecord } from './audit.js';
import { alignColumns, percent, perHundred } from './columns.js';

interface SavingsTotals {
  calls: number;
  /** How many of the calls Weir caused. Their cost is in `savedChars`. */
  extraCalls: number;
  inputChars: number;
  outputChars: number;
  savedChars: number;
}

interface SavingsStats extends SavingsTotals {
  /** One for each tool and mode, the greatest saving first. */
  rows: (SavingsTotals & { tool: string; mode: string })[];
  /** One for each tool, in the same order. */
  tools: (SavingsTotals & { tool: string })[];
  /** Apart from the totals, since a pruned result was in the context until then. */
  pruned: { batches: number; results: number; savedChars: number };
}

type CountedDecision = Pick<
  AuditRecord,
  'tool' | 'extra' | 'prunedResults' | 'inputChars' | 'outputChars' | 'savedChars'
> & {
  mode: string;
};

/** Past this many rows, further tools share a row. */
const MAX_ROWS = 200;
const BAR_CHARS = 20;
const TOOL_CHARS = 40;
const MODE_CHARS = 12;

const emptyTotals = (): SavingsTotals => ({ calls: 0, extraCalls: 0, inputChars: 0, outputChars: 0, savedChars: 0 });

function addTo(sum: SavingsTotals, more: SavingsTotals): void {
  for (const name of Object.keys(emptyTotals()) as (keyof SavingsTotals)[]) sum[name] += more[name];
}

const bySaving = (a: SavingsTotals, b: SavingsTotals): number => b.savedChars - a.savedChars;

/** Adds up decisions by tool and mode. Fetches and refusals have rows of their own. */
export class Savings {
  private readonly total = emptyTotals();
  private readonly pruned = { batches: 0, results: 0, savedChars: 0 };
  private readonly rows = new Map<string, SavingsStats['rows'][number]>();

  add(decision: CountedDecision): void {
    const { extra, prunedResults } = decision;
    if (typeof prunedResults === 'number') {
      this.pruned.batches++;
      this.pruned.results += prunedResults;
      this.pruned.savedChars += decision.savedChars;
      return;
    }
    const mode = typeof extra === 'string' ? extra : decision.mode;
    let { tool } = decision;
    if (this.rows.size >= MAX_ROWS && !this.rows.has(`${mode} ${tool}`)) tool = '(others)';
    const row = this.rows.get(`${mode} ${tool}`) ?? { tool, mode, ...emptyTotals() };
    this.rows.set(`${mode} ${tool}`, row);
    for (const sum of [row, this.total]) addTo(sum, { ...decision, calls: 1, extraCalls: extra ? 1 : 0 });
  }

  stats(): SavingsStats {
    const rows = [...this.rows.values()].map((row) => ({ ...row }));
    const tools = new Map(rows.map(({ tool }) => [tool, { tool, ...emptyTotals() }]));
    for (const row of rows) addTo(tools.get(row.tool)!, row);
    return {
      ...this.total,
      rows: rows.sort(bySaving),
      tools: [...tools.values()].sort(bySaving),
      pruned: { ...this.pruned },
    };
  }
}

const signed = (count: number): string => (count < 0 ? '-' : '') + withCommas(Math.abs(count));

function cells({ calls, outputChars, savedChars }: SavingsTotals): string[] {
  const before = outputChars + savedChars;
  const share = before === 0 && savedChars !== 0 ? '' : percent(savedChars, before);
  return [withCommas(calls), withCommas(before), withCommas(outputChars), signed(savedChars), share];
}

function extraCallsTable(stats: SavingsStats): string {
  if (stats.extraCalls === 0) return 'No call fetched what Weir had cut, and none was refused.';
  const rows = [...stats.tools, { ...stats, tool: 'total' }].map(({ tool, calls, extraCalls, savedChars }) => [
    oneLineLabel(tool, TOOL_CHARS),
    ...[withCommas(calls), withCommas(extraCalls), perHundred(extraCalls, calls), signed(savedChars)],
  ]);
  const table = alignColumns([['tool', 'calls', 'extra', 'in 100', 'net saving'], ...rows], 1);
  return `${table.join('\n')}\n\nAn extra call fetched what Weir had cut, or was refused. Savings are net of those.`;
}

function prunedLine({ pruned: { batches, results, savedChars } }: SavingsStats): string {
  const what = `${counted(results, 'old result')} in ${counted(batches, 'batch', 'batches')}`;
  return batches === 0 ? '' : `Weir pruned ${what}, which freed ${counted(savedChars, 'character')} more.\n`;
}

export function savingsTable(stats: SavingsStats): string {
  if (stats.calls === 0) return prunedLine(stats) || 'No tool calls yet.\n';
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
  return `${lines.join('\n')}\n\n${extraCallsTable(stats)}\n${prunedLine(stats)}Sizes are in characters. A duplicate's "before" is the size of its digest.\n`;
}
