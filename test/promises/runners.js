// The output of test runners for results that are known. Each result has `file`, `name`, `state` and `reason`, and what
// differs from run to run: its place in the order, its time and its worker.
const having = (results, state) => results.filter((result) => result.state === state);
const each = (results, print) => results.map((result, at) => `${print(result, at + 1)}\n`).join('');
const counts = (results, separator = ', ') =>
  ['failed', 'passed', 'skipped']
    .filter((state) => having(results, state).length > 0)
    .map((state) => `${having(results, state).length} ${state}`)
    .join(separator);
const by = ({ state }, passed, failed, skipped) => ({ passed, failed, skipped })[state];

const pytestEnd = (results) =>
  each(
    having(results, 'failed'),
    ({ file, name, reason }) =>
      `________ ${name} ________\n\n    def ${name}():\n>       check()\nE       ${reason}\n_ _ _ _ _ _ _ _\n\n${file}.py:7: AssertionError`,
  ) +
  each(having(results, 'failed'), ({ file, name }) => `FAILED ${file}.py::${name} - Asser...`) +
  `======== ${counts(results)} in 0.${results[0].ms}s ========\n`;

export const RUNNERS = {
  pytest: (results) =>
    `======== test session starts ========\n${results.map((one) => by(one, '.', 'F', 's')).join('')}\n${pytestEnd(results)}`,
  xdist: (results) =>
    each(results, ({ file, name, state, worker }, at) => {
      const percent = String(Math.floor((100 * at) / results.length)).padStart(3);
      return `[gw${worker}] [${percent}%] ${state.toUpperCase()} ${file}.py::${name} `;
    }) + pytestEnd(results),
  playwright: (results) =>
    each(
      results,
      (one, at) =>
        `  ${by(one, '✓', '✘', '-')}  ${at} [chromium] › ${one.file}.spec.ts:${one.ms}:5 › ${one.name} (${one.ms / 10}s)`,
    ) + `\n  ${counts(results, '\n  ')}\n`,
  nextest: (results) =>
    each(
      results,
      (one, at) =>
        `        ${by(one, 'PASS', 'FAIL', 'SKIP')} [   0.0${one.ms}s] (${at}/${results.length}) shop tests::${one.name}`,
    ) + `     Summary [   0.${results[0].ms}s] ${results.length} tests run: ${counts(results)}\n`,
  ctest: (results) =>
    each(
      results,
      (one, at) =>
        `${String(at).padStart(2)}/${results.length} Test  #${one.id}: ${one.name} ........${by(one, '   Passed', '***Failed', '***Skipped')}    0.${one.ms} sec`,
    ) + `\n50% tests passed, ${having(results, 'failed').length} tests failed out of ${results.length}\n`,
  tap: (results) =>
    each(
      results,
      (one, at) =>
        `${by(one, 'ok', 'not ok', 'ok')} ${at} - ${one.name} # ${one.state === 'skipped' ? 'SKIP' : `time=${one.ms}.5ms`}`,
    ) + `# pass ${having(results, 'passed').length}\n# fail ${having(results, 'failed').length}\n`,
  dotnet: (results) =>
    'A total of 1 test files matched the specified pattern.\n' +
    each(having(results, 'failed'), ({ name, ms }) => `[xUnit.net 00:00:00.${ms}]     ${name} [FAIL]`) +
    each(having(results, 'failed'), ({ name, ms }) => `  Failed ${name} [${ms} ms]`) +
    `${having(results, 'failed').length > 0 ? 'Failed' : 'Passed'}!  - Failed: ${having(results, 'failed').length}, Passed: ${having(results, 'passed').length}, Duration: 9 ms\n`,
  jest: (results) =>
    each([...new Set(results.map(({ file }) => file))], (file) => {
      const failed = having(results, 'failed').filter((result) => result.file === file);
      const details = each(failed, ({ name, reason }) => `  ● shop › ${name}\n\n    ${reason}\n`);
      return `${failed.length > 0 ? 'FAIL' : 'PASS'} ${file}.test.js\n${details}`;
    }) + `Tests:       ${counts(results)}, ${results.length} total\nTime:        0.${results[0].ms} s\n`,
  mocha: (results) => {
    const failed = having(results, 'failed');
    const mark = (one) => by(one, '✔', `${failed.indexOf(one) + 1})`, '-');
    return (
      `\n  shop\n${each(results, (one) => `    ${mark(one)} ${one.name}`)}\n  ${having(results, 'passed').length} passing (9ms)\n` +
      (failed.length > 0 ? `  ${failed.length} failing\n\n` : '') +
      each(
        failed,
        ({ file, name, reason }, at) =>
          `  ${at}) shop\n       ${name}:\n     ${reason}\n      at Context.<anonymous> (${file}.js:3:7)\n`,
      )
    );
  },
};
