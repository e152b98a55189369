import { LLM_SETTINGS } from '../../dist/settings/llm.js';

export const METHODS = { none: 'No text', last: 'The last characters', plain: 'Weir', model: 'Weir with the model' };

const count = (items, test) => items.filter(test).length;
const share = (items, test) => `${count(items, test)} of ${items.length}`;
const whole = (number) => Math.round(number).toLocaleString('en-US');
const mean = (numbers) => numbers.reduce((sum, number) => sum + number, 0) / numbers.length;
const table = ([head, ...rows]) =>
  [head, head.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |\n`).join('');

function spread(numbers) {
  const sorted = numbers.filter(Number.isFinite).sort((a, b) => a - b);
  if (sorted.length === 0) return 'not measured';
  return `${whole(sorted[sorted.length >> 1])} (${whole(sorted[0])} to ${whole(sorted.at(-1))})`;
}

function quality(results) {
  const rows = Object.entries(METHODS).map(([method, label]) => {
    const answers = results.flatMap((result) => result[method].answers);
    const right = (about) =>
      share(
        answers.filter((answer) => answer.about === about),
        ({ isRight }) => isRight,
      );
    const size = whole(mean(results.map((result) => result[method].chars)));
    return [label, size, share(answers, ({ isKept }) => isKept), right('main'), right('detail')];
  });
  return table([['Digest', 'Mean size', 'Facts kept', 'Right: main points', 'Right: details'], ...rows]);
}

/** Question by question, so that noise can be told from a gain. */
function changes(results, key) {
  const pairs = results.flatMap(({ plain, model }) =>
    plain.answers.map((one, at) => [one[key], model.answers[at][key]]),
  );
  return `${count(pairs, ([was, is]) => is && !was)} gained, ${count(pairs, ([was, is]) => was && !is)} lost`;
}

function cost(results) {
  const calls = results.map(({ call }) => call);
  const made = calls.filter(({ seconds }) => seconds !== undefined);
  const deadline = LLM_SETTINGS.llmDeadlineSeconds.default;
  const outcomes = [...new Set(calls.map(({ outcome }) => outcome))].sort();
  return table([
    ['The summary', 'Median (range), or count'],
    ...outcomes.map((outcome) => [outcome, share(calls, (call) => call.outcome === outcome)]),
    ['Facts, against Weir alone', changes(results, 'isKept')],
    ['Right answers, against Weir alone', changes(results, 'isRight')],
    ['Added seconds', spread(made.map(({ seconds }) => seconds))],
    ["The server's CPU seconds", spread(made.map(({ cpuSeconds }) => cpuSeconds))],
    [`Replies within the default ${deadline} s`, share(made, ({ seconds }) => seconds <= deadline)],
    ['Tokens sent', spread(made.map(({ usage }) => usage?.prompt_tokens))],
    ['Tokens written', spread(made.map(({ usage }) => usage?.completion_tokens))],
  ]);
}

export const report = (results) => `${quality(results)}\n${cost(results)}`;
