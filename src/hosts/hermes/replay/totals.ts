// Adds up the results of `weir replay`, and prints them as a table.
import { oneLineLabel, counted, withCommas } from '../../../digest/markers.js';
import { alignColumns, percent, perHundred } from '../../../session/audit/columns.js';
import type { WindowTotals } from './window.js';

const COUNTS = [
  'calls',
  'duplicates',
  'alreadyShortened',
  'inputChars',
  'outputChars',
  'inputTokens',
  'outputTokens',
  'errorLines',
  'errorLinesKept',
  'usedFacts',
  'usedFactsKept',
  'extraCalls',
  'extraChars',
] as const;

type ReplayTotals = Record<(typeof COUNTS)[number], number>;

const emptyTotals = (): ReplayTotals => Object.fromEntries(COUNTS.map((name) => [name, 0])) as ReplayTotals;

interface ReplayReport {
  version: 1;
  sessions: number;
  total: ReplayTotals;
  /**
   * The totals of only the results that Weir changed. Unchanged results keep everything, which would inflate the rates.
   */
  changed: ReplayTotals;
  /** The greatest saving first. */
  tools: (ReplayTotals & { tool: string })[];
  window: WindowTotals | undefined;
}

/** Tools beyond this many share one row. */
const MAX_TOOLS = 200;
const MAX_TOOL_NAME_CHARS = 32;

/** Adds up what a replay finds, by tool. */
export class Ledger {
  sessions = 0;
  readonly window: WindowTotals | undefined;
  private readonly total = emptyTotals();
  private readonly changed = emptyTotals();
  private readonly tools = new Map<string, ReplayTotals>();

  constructor(window?: number) {
    if (window)
      this.window = { tokens: window, compactionsBefore: 0, compactionsAfter: 0, batches: 0, prunedResults: 0 };
  }

  add({ tool, isChanged }: { tool: string; isChanged: boolean }, counts: Partial<ReplayTotals>): void {
    if (this.tools.size >= MAX_TOOLS && !this.tools.has(tool)) tool = '(others)';
    const row = this.tools.get(tool) ?? emptyTotals();
    this.tools.set(tool, row);
    for (const sum of [row, this.total, ...(isChanged ? [this.changed] : [])]) {
      for (const name of COUNTS) sum[name] += counts[name] ?? 0;
    }
  }

  report(): ReplayReport {
    const saved = ({ inputChars, outputChars }: ReplayTotals): number => inputChars - outputChars;
    const tools = [...this.tools].map(([tool, row]) => ({ tool, ...row })).sort((a, b) => saved(b) - saved(a));
    return {
      version: 1,
      sessions: this.sessions,
      total: this.total,
      changed: this.changed,
      tools,
      window: this.window,
    };
  }
}

const keptCell = (kept: number, all: number): string =>
  all === 0 ? '-' : `${withCommas(kept)}/${withCommas(all)} ${percent(kept, all).padStart(4)}`;

const COLUMNS: [upperTitle: string, title: string, cell: (totals: ReplayTotals) => string][] = [
  ['', 'calls', ({ calls }) => withCommas(calls)],
  ['dupli-', 'cates', ({ duplicates }) => withCommas(duplicates)],
  ['chars', 'before', ({ inputChars }) => withCommas(inputChars)],
  ['chars', 'after', ({ outputChars }) => withCommas(outputChars)],
  ['', 'saved', ({ inputChars, outputChars }) => percent(inputChars - outputChars, inputChars)],
  ['extra', 'in 100', ({ extraCalls, calls }) => perHundred(extraCalls, calls)],
  [
    'net',
    'saved',
    ({ inputChars, outputChars, extraChars }) => percent(inputChars - outputChars - extraChars, inputChars),
  ],
  ['tokens', 'before', ({ inputTokens }) => withCommas(inputTokens)],
  ['tokens', 'after', ({ outputTokens }) => withCommas(outputTokens)],
  ['error lines', 'kept', ({ errorLinesKept, errorLines }) => keptCell(errorLinesKept, errorLines)],
  ['used facts', 'kept', ({ usedFactsKept, usedFacts }) => keptCell(usedFactsKept, usedFacts)],
];

function windowLines({ tokens, compactionsBefore, compactionsAfter, batches, prunedResults }: WindowTotals): string {
  return (
    `In a window of ${withCommas(tokens)} tokens: ${counted(compactionsBefore, 'compaction')} without Weir, and ${withCommas(compactionsAfter)} with it.\n` +
    `Weir would prune ${counted(prunedResults, 'result')} in ${counted(batches, 'batch', 'batches')}. The system prompt and the tools are not counted.\n\n`
  );
}

export function replayTable({ sessions, total, changed, tools, window }: ReplayReport): string {
  const heading = `${counted(total.calls, 'tool result')} in ${counted(sessions, 'session')}\n`;
  if (total.calls === 0) return heading;
  const rows = [...tools, { tool: 'total', ...total }, { tool: 'changed only', ...changed }];
  const table = [
    ['', ...COLUMNS.map(([upperTitle]) => upperTitle)],
    ['tool', ...COLUMNS.map(([, title]) => title)],
    ...rows.map((row) => [oneLineLabel(row.tool, MAX_TOOL_NAME_CHARS), ...COLUMNS.map(([, , cell]) => cell(row))]),
  ];
  const legend =
    'Used facts are the paths and identifiers that the agent took from a result into its next calls.\n' +
    'A result that lost one is charged an extra call, which fetches all that was cut. The net saving is less that.\n' +
    'Tokens are estimated, on the scale of o200k_base. Each result counts once, however often it was sent.\n';
  const caution =
    total.alreadyShortened === 0
      ? ''
      : `Weir had already shortened ${withCommas(total.alreadyShortened)} of them when Hermes stored them, ` +
        'so what it saved and lost there is not in these figures.\n';
  return `${heading}${caution}\n${alignColumns(table, 1).join('\n')}\n\n${window ? windowLines(window) : ''}${legend}`;
}
