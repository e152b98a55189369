// What a command line shows of the work that each of its runs does.
import { anyOf } from '../../signals/patterns.js';

const REPEATS = /\b(?:while|until|entr|nodemon|ptw|dev|serve)\b(?!\/)|watch|\s-w\b/;
/** A variable, a pipe of arguments or a list may give each run other work. */
const VARIES = /\$(?!\?)|\b(?:for|foreach|xargs|parallel)\b|\s-exec\b/;
const SCRIPT = anyOf(
  '',
  /\.sh\b|(?<![\w.])\.\/\w|\b(?:python3?|node|ruby|bash|sh) [\w.][\w.-]{0,99}[./]/,
  /\b(?:g?make|just|task|tox|nox|turbo|lerna|nx|rake|mvn|gradle|pre-commit)\b/,
);
/** A package's script that watches or serves is taken for one tool. */
const PACKAGE_SCRIPT = /\b(?:p?npm|yarn|bun) (?!.{0,200}(?:\b(?:dev|serve|start)\b|watch))/;
const SEPARATOR = /&&|\|\||[;\n]/;
/** A step that checks nothing. */
const IDLE_STEP = /^[\s(]{0,99}(?:do )?(?:$|\. |(?:while|until|done|cd|echo|sleep|clear|export|source|set)\b)/;

/** Whether the same work is run again and again, as by a watcher or a `while` loop. */
export const repeatsSameWork = (command: string): boolean => REPEATS.test(command) && !VARIES.test(command);

/** Whether one run may have several parts, such as a linter in two folders, of which a failure may skip the rest. */
export const mayHaveParts = (command: string): boolean =>
  SCRIPT.test(command) ||
  PACKAGE_SCRIPT.test(command) ||
  command.split(SEPARATOR).filter((step) => !IDLE_STEP.test(step)).length > 1;
