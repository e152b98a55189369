// Switches each feature of the selector off in turn, and prints the change in recall for each corpus and budget.
//
//   node perf/ablation.js [--budgets 1000,2000,4000] [--only FEATURE,...] [CORPUS...]
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { parseArgs } from 'node:util';
import { Engine } from '../dist/engine/engine.js';
import { WEIGHTS } from '../dist/select/weights.js';
import { casesIn, mean, OWN_CORPORA, printTable } from './support/measure.js';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { budgets: { type: 'string', default: '1000,2000,4000' }, only: { type: 'string' } },
});
const corpora = positionals.length > 0 ? positionals : OWN_CORPORA;
const budgets = flags.budgets.split(',').map(Number);

// Only the cases that read a feature's weight need to be tried without it.
let usedFeatures = new Set();
let switchedOff;
for (const [name, rule] of Object.entries(WEIGHTS)) {
  const { weight } = rule;
  Object.defineProperty(rule, 'weight', {
    get() {
      usedFeatures.add(name);
      return name === switchedOff ? 0 : weight;
    },
  });
}

function read({ file, command, exit_code: exitCode, task = '', intent = '' }) {
  const engine = new Engine({
    command: command || undefined,
    exitCode,
    intent: `${task}\n${intent}`.trim() || undefined,
  });
  engine.write(readFileSync(file));
  engine.end();
  return engine;
}

const plain = (text) => text.replace(/\s+/g, ' ').trim();

function recallsOf({ facts }, engine) {
  return budgets.map((budget) => {
    const text = plain(engine.report({ budget }).text);
    const holds = (fact) => text.includes(plain(fact)) || text.includes(plain(JSON.stringify(fact).slice(1, -1)));
    return mean(facts.map((fact) => Number([fact].flat().some(holds))));
  });
}

function runCase(spec) {
  usedFeatures = new Set();
  const engine = read(spec);
  const whileReading = new Set(usedFeatures);
  return { spec, engine, whileReading, recalls: recallsOf(spec, engine), features: new Set(usedFeatures) };
}

/** How much recall changes at each budget, with one feature off. */
function changesIn({ spec, engine, whileReading, recalls, features }) {
  if (!features.has(switchedOff)) return budgets.map(() => 0);
  const without = recallsOf(spec, whileReading.has(switchedOff) ? read(spec) : engine);
  return without.map((recall, at) => recall - recalls[at]);
}

const sets = corpora.map((corpus) => ({ name: basename(corpus), cases: casesIn(corpus).map(runCase) }));
const byBudget = (rows) => budgets.map((_, at) => mean(rows.map((row) => row[at])));
const signed = (change) => (Math.abs(change) < 0.0005 ? '0' : `${change > 0 ? '+' : ''}${change.toFixed(3)}`);
const rows = [
  [`Off, at ${budgets.join(' / ')}`, ...sets.map(({ name }) => name)],
  [
    'nothing',
    ...sets.map(({ cases }) =>
      byBudget(cases.map(({ recalls }) => recalls))
        .map((recall) => recall.toFixed(3))
        .join(' / '),
    ),
  ],
];
for (switchedOff of flags.only?.split(',') ?? Object.keys(WEIGHTS)) {
  const cells = sets.map(({ cases }) => byBudget(cases.map(changesIn)).map(signed));
  rows.push([switchedOff, ...cells.map((cell) => (cell.every((change) => change === '0') ? '' : cell.join(' / ')))]);
}
printTable(rows);
