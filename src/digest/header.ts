import { HEADER_SEPARATOR } from './digest.js';
import { oneLineLabel, counted, withCommas } from './markers.js';

export interface HeaderFacts {
  /** What the digest is, if not a shortened view of everything. */
  title?: string | undefined;
  inputChars: number;
  inputLines: number;
  exitCode?: number | undefined;
  /** More facts from the caller, such as the signal that ended a command. */
  notes?: readonly string[] | undefined;
  command?: string | undefined;
}

export const MAX_COMMAND_CHARS = 120;
/** The header's share of a small budget. */
const MAX_HEADER_SHARE = 0.55;
/** With less room than this, a further fact would be cut to nothing useful. */
const MIN_FACT_CHARS = 12;

/** The facts about a digest, in one line without its brackets. `remarks` say what the reader dropped throughout. */
export function headerText(facts: HeaderFacts, budget: number, outputChars: number, remarks: string[] = []): string {
  const { title = 'shortened view', inputChars, inputLines, exitCode, notes = [], command } = facts;
  const sizes = (output: number): string =>
    `${title}, ${withCommas(inputChars)} → ${withCommas(output)} chars, ${counted(inputLines, 'line')}`;
  // The budget stands in for the output size here, so that the actual size does not affect which facts fit.
  let room = Math.floor(budget * MAX_HEADER_SHARE) - sizes(budget).length;
  let header = sizes(outputChars);
  const parts = [exitCode === undefined ? '' : `exit ${exitCode}`, ...notes, remarks.join(', ')];
  for (const part of [...parts, command ? `$ ${oneLineLabel(command, MAX_COMMAND_CHARS)}` : '']) {
    if (part === '' || room < MIN_FACT_CHARS) continue;
    const shown = HEADER_SEPARATOR + oneLineLabel(part, room - HEADER_SEPARATOR.length);
    header += shown;
    room -= shown.length;
  }
  return header;
}

/** Builds a text that states its own length. */
export function withOwnLength(budget: number, build: (length: number) => string): string {
  let length = budget;
  let text = build(length);
  // The length can only fall, by a digit or a comma at a time.
  while (text.length < length) {
    length = text.length;
    text = build(length);
  }
  return text;
}
