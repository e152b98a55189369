import { readCommandLine } from '../command-line.js';

const MAX_NAMES = 16;
/** A package, a service or a target. A path names where to work, and most lines would hold it. */
const NAME = /^[a-z][\w-]{2,60}(?=$|[=@])/i;

/** The things that a command is asked to work on, as in `brew install a b c`. Its first operand says what to do. */
export function commandTargets(command: string | undefined): string[] {
  const operands = readCommandLine(command).pipelines.flatMap(([step]) =>
    step!.args.filter((arg, at) => at > 0 && !step!.args[at - 1]!.startsWith('-')),
  );
  return [...new Set(operands.flatMap((operand) => NAME.exec(operand) ?? []))].slice(0, MAX_NAMES);
}

export function patternFor(names: string[]): RegExp | undefined {
  return names.length > 0 ? new RegExp(`(?<![a-z])(?:${names.join('|')})(?![a-z])`) : undefined;
}
