import type { ParsedCommand, CommandStep } from '../../readers/command-line.js';

/** What `head` and `tail` print above each of several files. */
export const FILE_BANNER = /^==> \S.{0,500} <==$/;
/** What is printed up to a variable, and whether there is one. */
const LITERAL = /^([^$`%]*)(.?)/;

function echoedBy({ program, args }: CommandStep): string {
  if (program === 'do' || program === 'then') return echoedBy({ program: args[0] ?? '', args: args.slice(1) });
  if (program === 'printf') return args[0] ?? '';
  return program === 'echo' ? args.filter((arg) => !/^-[neE]{1,3}$/.test(arg)).join(' ') : '';
}

/** Tells the lines that a command prints between its parts, such as those of its own `echo`s. */
export function dividerIn({ pipelines }: ParsedCommand): (line: string) => boolean {
  const echoes = pipelines
    .map((steps) => (steps.length === 1 ? echoedBy(steps[0]!) : ''))
    .map((text) => LITERAL.exec(text.replaceAll('\\n', '').trim())!)
    .filter(([, start]) => start!.length >= 2);
  return (line) =>
    FILE_BANNER.test(line) ||
    echoes.some(([, start, more]) => (more ? line.startsWith(start!) : line.trim() === start));
}
