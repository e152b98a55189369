import { oneLineLabel, counted, withCommas } from '../../../digest/markers.js';
import { alignColumns, percent } from '../../../session/audit/columns.js';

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
] as const;

type Totals = Record<(typeof COUNTS)[number], number>;

const zero = (): Totals => Object.fromEntries(COUNTS.map((name) => [name, 0])) as Totals;

interface ReplayReport {
  version: 1;
  sessions: number;
  total: Totals;
  /** The same for only the results that Weir changed. The others keep everything, which says nothing about Weir. */
  changed: Totals;
  /** The greatest saving first. */
  tools: (Totals & { tool: string })[];
}

/** Further tools share a row. */
const MAX_TOOLS = 200;

/** Adds up what a replay finds, by tool. */
export class Ledger {
  sessions = 0;
  private readonly total = zero();
  private readonly changed = zero();
  private readonly tools = new Map<string, Totals>();

  add({ tool, isChanged }: { tool: string; isChanged: boolean }, counts: Partial<Totals>): void {
    if (this.tools.size >= MAX_TOOLS && !this.tools.has(tool)) tool = '(others)';
    const row = this.tools.get(tool) ?? zero();
    this.tools.set(tool, row);
    for (const sum of [row, this.total, ...(isChanged ? [this.changed] : [])]) {
      for (const name of COUNTS) sum[name] += counts[name] ?? 0;
    }
  }

  report(): ReplayReport {
    const saved = ({ inputChars, outputChars }: Totals): number => inputChars - outputChars;
    const tools = [...this.tools].map(([tool, row]) => ({ tool, ...row })).sort((a, b) => saved(b) - saved(a));
    return { version: 1, sessions: this.sessions, total: this.total, changed: this.changed, tools };
  }
}

const share = (kept: number, all: number): string =>
  all === 0 ? '-' : `${withCommas(kept)}/${withCommas(all)} ${percent(kept, all).padStart(4)}`;

const COLUMNS: [over: string, title: string, cell: (totals: Totals) => string][] = [
  ['', 'calls', ({ calls }) => withCommas(calls)],
  ['dupli-', 'cates', ({ duplicates }) => withCommas(duplicates)],
  ['chars', 'before', ({ inputChars }) => withCommas(inputChars)],
  ['chars', 'after', ({ outputChars }) => withCommas(outputChars)],
  ['', 'saved', ({ inputChars, outputChars }) => percent(inputChars - outputChars, inputChars)],
  ['tokens', 'before', ({ inputTokens }) => withCommas(inputTokens)],
  ['tokens', 'after', ({ outputTokens }) => withCommas(outputTokens)],
  ['error lines', 'kept', ({ errorLinesKept, errorLines }) => share(errorLinesKept, errorLines)],
  ['used facts', 'kept', ({ usedFactsKept, usedFacts }) => share(usedFactsKept, usedFacts)],
];

export function replayTable({ sessions, total, changed, tools }: ReplayReport): string {
  const heading = `${counted(total.calls, 'tool result')} in ${counted(sessions, 'session')}\n`;
  if (total.calls === 0) return heading;
  const rows = [...tools, { tool: 'total', ...total }, { tool: 'changed only', ...changed }];
  const table = [
    ['', ...COLUMNS.map(([over]) => over)],
    ['tool', ...COLUMNS.map(([, title]) => title)],
    ...rows.map((row) => [oneLineLabel(row.tool, 32), ...COLUMNS.map(([, , cell]) => cell(row))]),
  ];
  const legend =
    'Used facts are the paths and identifiers that the agent took from a result into its next calls.\n' +
    'Tokens are estimated, on the scale of o200k_base. Each result counts once, however often it was sent.\n';
  const caution =
    total.alreadyShortened === 0
      ? ''
      : `Weir had already shortened ${withCommas(total.alreadyShortened)} of them when Hermes stored them, ` +
        'so what it saved and lost there is not in these figures.\n';
  return `${heading}${caution}\n${alignColumns(table, 1).join('\n')}\n\n${legend}`;
}
