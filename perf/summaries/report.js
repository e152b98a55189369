import { mean, median } from '../support/measure.js';

const Z_95 = 1.96;

const count = (items, test) => items.filter(test).length;
const table = ([head, ...rows]) =>
  [head, head.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |\n`).join('');

/** Wilson's score interval, which holds for few cases and for shares near 0 or 1. */
export function interval(right, cases) {
  const spread = Z_95 * Math.sqrt((right * (cases - right)) / cases + Z_95 ** 2 / 4);
  return [-spread, spread].map((side) => (right + Z_95 ** 2 / 2 + side) / (cases + Z_95 ** 2));
}

function row(results, view, baseline) {
  const answers = results.map(({ views }) => views[view]);
  const right = count(answers, ({ isRight }) => isRight);
  const only = (a, b) => count(results, ({ views }) => views[a].isRight && !views[b].isRight);
  const [low, high] = interval(right, answers.length).map((share) => Math.abs(share).toFixed(2));
  return [
    view,
    count(answers, ({ isHeld }) => isHeld),
    `${right} of ${answers.length}`,
    `${low} to ${high}`,
    view === baseline ? '' : `+${only(view, baseline)} −${only(baseline, view)}`,
    Math.round(mean(answers.map(({ promptTokens }) => promptTokens))) || 'not told',
    median(answers.map(({ seconds }) => seconds)).toFixed(1),
  ];
}

/** Markdown tables: each view over all cases, its right answers in each set, and what came of the summaries. */
export function report(results) {
  const views = Object.keys(results[0].views);
  const head = ['View', 'Holds the answer', 'Right', '95% interval', 'Against the first', 'Prompt tokens', 'Seconds'];
  const sets = [...new Set(results.map(({ set }) => set))].map((name) => {
    const cases = results.filter(({ set }) => set === name);
    return [`${name} (${cases.length})`, ...views.map((view) => count(cases, (one) => one.views[view].isRight))];
  });
  const outcomes = results.flatMap((one) => Object.values(one.views).flatMap(({ summary }) => summary ?? []));
  const summaries = [...new Set(outcomes)].map((outcome) => [outcome, count(outcomes, (one) => one === outcome)]);
  return [
    table([head, ...views.map((view) => row(results, view, views[0]))]),
    table([['Right, by set', ...views], ...sets]),
    ...(summaries.length > 0 ? [table([['The summary was', 'Cases'], ...summaries])] : []),
  ].join('\n');
}

/** The cases in which a view held the answer and the model missed it, to find out whether the view misled it. */
export function misses(results) {
  const missed = ({ set, name, question, answers, views }) =>
    Object.entries(views)
      .filter(([, { isHeld, isRight }]) => isHeld && !isRight)
      .map(([label, { view, said }]) => {
        return `== ${set}/${name}, ${label}\n${view.trimEnd()}\nAsked: ${question}\nRight: ${answers[0]}\nSaid: ${said}\n\n`;
      });
  return results.flatMap(missed).join('');
}
