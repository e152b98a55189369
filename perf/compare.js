// Scores Weir and any other commands for recall, time and peak memory.
//
//   node perf/compare.js [--budget N]... [--tool 'NAME=SHELL COMMAND']... [--limit SECONDS] [--chart FILE] [--misses] [CORPUS...]
//
// A tool gets a case's output on standard input, and BUDGET, COMMAND, EXIT_CODE and INTENT as variables.
import { readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { parseArgs, stripVTControlCharacters } from 'node:util';
import { recallChart } from './support/chart.js';
import { BIN, casesIn, mean, measure, median, OWN_CORPORA, printTable } from './support/measure.js';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    budget: { type: 'string', multiple: true, default: ['4000'] },
    tool: { type: 'string', multiple: true, default: [] },
    limit: { type: 'string', default: '20' },
    chart: { type: 'string' },
    misses: { type: 'boolean' },
  },
});
const budgets = flags.budget.map(Number);
const corpora = (positionals.length > 0 ? positionals : OWN_CORPORA).map((folder) => [
  basename(folder),
  casesIn(folder),
]);
const cases = corpora.flatMap(([, members]) => members);
const tools = [
  ['Weir', '"$NODE" "$WEIR" --budget "$BUDGET" --command "$COMMAND" --exit-code "$EXIT_CODE" --intent="$INTENT"'],
  ['head and tail', 'cat'],
  ['tail', 'tail -c "$BUDGET"'],
  ['grep with context', `grep -aiE -C 3 'error|exception|traceback|fail|fatal|panic' | tail -c "$BUDGET"`],
  ...flags.tool.map((tool) => [tool.slice(0, tool.indexOf('=')), tool.slice(tool.indexOf('=') + 1)]),
];

const flat = (text) => stripVTControlCharacters(text).replace(/\s+/g, ' ').trim();

/** A fact is a string, or a list of which one is enough. It may stand inside a JSON string. */
function missedFacts(text, facts) {
  const shown = flat(text);
  const spellings = (fact) => [fact].flat().flatMap((one) => [one, JSON.stringify(one).slice(1, -1)]);
  return facts.filter((fact) => !spellings(fact).some((spelling) => shown.includes(flat(spelling))));
}

/** What a host does with a result that is too long: it keeps both ends. */
const cutTo = (text, budget) =>
  text.length <= budget ? text : text.slice(0, 0.4 * budget) + text.slice(-0.6 * budget);

/** One result for each budget. A command that takes no budget runs once. */
function runsOf(script, { file, command = '', exit_code: exitCode = 0, task = '', intent = '' }) {
  const run = (budget) =>
    measure(['sh', '-c', script], {
      input: readFileSync(file),
      env: {
        NODE: process.execPath,
        WEIR: BIN,
        BUDGET: budget,
        COMMAND: command,
        EXIT_CODE: exitCode,
        INTENT: `${task}\n${intent}`.trim(),
      },
      limitSeconds: flags.limit,
    });
  return script.includes('BUDGET') ? budgets.map(run) : Array(budgets.length).fill(run(0));
}

const results = new Map(tools.map(([name, script]) => [name, new Map(cases.map((one) => [one, runsOf(script, one)]))]));

function recallOf(name, members, at, budget = budgets[at]) {
  const recalls = members.map((one) => {
    const { ok, text } = results.get(name).get(one)[at];
    return ok ? 1 - missedFacts(cutTo(text, budget), one.facts).length / one.facts.length : 0;
  });
  return mean(recalls);
}

budgets.forEach((budget, at) => {
  const rows = tools.map(([name]) => {
    const runs = cases.map((one) => results.get(name).get(one)[at]);
    return [
      name,
      ...corpora.map(([, members]) => recallOf(name, members, at).toFixed(2)),
      recallOf(name, cases, at, Infinity).toFixed(2),
      Math.round(mean(runs.map(({ text }) => text.length))).toLocaleString('en'),
      Math.round(1000 * median(runs.map(({ seconds }) => seconds))),
      Math.round(Math.max(...runs.map(({ megabytes }) => megabytes))),
      runs.filter(({ ok }) => !ok).length,
    ];
  });
  const sets = corpora.map(([name]) => name);
  printTable([
    [`At ${budget.toLocaleString('en')}`, ...sets, 'All, uncut', 'Mean chars, uncut', 'Median ms', 'Peak MB', 'Failed'],
    ...rows,
  ]);
  for (const one of flags.misses ? cases : []) {
    const [own, ...others] = tools.map(([name]) =>
      missedFacts(cutTo(results.get(name).get(one)[at].text, budget), one.facts),
    );
    for (const fact of own) {
      const keepers = tools.slice(1).filter((_, tool) => !others[tool].includes(fact));
      console.log(
        `${one.name}: Weir lost ${JSON.stringify([fact].flat()[0])}; kept by ${keepers.map(([name]) => name).join(', ') || 'none'}`,
      );
    }
  }
});

if (flags.chart) {
  const series = new Map(tools.map(([name]) => [name, budgets.map((_, at) => recallOf(name, cases, at))]));
  writeFileSync(flags.chart, recallChart(budgets, series));
}
