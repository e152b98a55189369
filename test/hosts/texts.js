import { lines, routine } from '../support/index.js';

export const FAILURE = 'ERROR db: connection refused by billing-7:5432';

/** A log with one failure in its middle. */
export const logOf = (count) => `${routine(count / 2)}${FAILURE}\n${routine(count / 2)}`;

export const TWENTY_MEGABYTES = 520_000;

const STEPS = ['round', 'convert', 'discount', 'tax', 'clamp', 'audit', 'record'];
const bodyOf = (n) => lines(STEPS.length, (step) => `    order = ${STEPS[step]}(order, ${n}, ${step})`);

/** Source that is too long for one read's budget. */
export const sourceOf = (count = 80) =>
  Array.from({ length: count }, (_, n) => `def rule_${n}(order):\n${bodyOf(n)}    return order\n\n`).join('');

/** A test run in which these tests fail. */
export const runOf = (...failing) =>
  lines(300, (n) => `tests/test_shop.py::test_case_${n} PASSED`) +
  lines(failing.length, (n) => `FAILED tests/test_shop.py::${failing[n]} - AssertionError: ${failing[n]} is off`) +
  `===== ${failing.length} failed, 300 passed in 2.1s =====\n`;

const WORDS = 'river stone market window garden letter bridge winter harbor candle meadow signal'.split(' ');
const sentenceOf = (n) =>
  `The ${[1, 5, 7].map((k) => WORDS[(n * k + (n >> k)) % 12]).join(' by the ')} was seen again.`;

/** Prose with two facts, which only an intent would pick out. */
export const FACTS = ['The zeppelin was moored at Cardington.', 'The marmalade was shipped from Dundee.'];
export const ARTICLE = lines(200, (n) => {
  const fact = { 77: FACTS[0], 133: FACTS[1] }[n] ?? sentenceOf(n + 3);
  return `${sentenceOf(n)} ${sentenceOf(n + 1)} ${fact} ${sentenceOf(n + 2)}\n`;
});
