// Finds the entries of a manual: an option, a function or a variable, with the text that is indented under it.
import type { Line } from '../../../input/line.js';
import { detach } from '../../../input/text.js';
import type { Features } from '../../../select/weights.js';
import type { Head, PassageGroup } from '../passage.js';
import { declaredIn } from '../source/syntax.js';
import { ITEM, OPTION } from './syntax.js';

const MAX_DEPTH = 8;
const TAB = '        ';
/** Some manuals draw a bar down the side of a class. */
const MARGIN = /^[\s|]{0,200}/;
/** A function's name before its parameters, or a variable's in capitals. */
const ENTRY_NAME = /^[A-Z_a-z][\w.]{1,60}(?=\((?!\d))|^[A-Z][\dA-Z_]{2,60}(?=$| {2})/;

export interface ManualEntry extends Head {
  owner: Head | undefined;
  /** A function's line gives its parameters, while that of an option or a variable says little without its text. */
  features: Features;
  indent: number;
  isOption: boolean;
  /** An entry is shown whole if it is small. */
  group: PassageGroup;
}

/** How far a line is indented. A line that has only a margin ends no entry. */
export function marginOf(text: string): number {
  const [margin] = MARGIN.exec(text)!;
  return margin.length === text.length ? Infinity : margin.replaceAll('\t', TAB).length;
}

export const canHeadEntry = (text: string): boolean => /\p{L}/u.test(text) && !ITEM.test(text);

function nameIn(text: string): string | undefined {
  const code = text.replace(MARGIN, '');
  return declaredIn(code)?.name ?? ENTRY_NAME.exec(code)?.[0];
}

/** The entries that the next line may belong to. */
export class Entries {
  private readonly open: ManualEntry[] = [];

  get innermost(): ManualEntry | undefined {
    return this.open.at(-1);
  }

  /** Ends the entries that a line with this indentation is outside of, and returns whether there were any. */
  endAt(indent: number): boolean {
    const count = this.open.length;
    while (this.open.length > 0 && this.innermost!.indent >= indent) this.open.pop();
    return this.open.length < count;
  }

  /** Starts an entry with this line, unless entries are nested too deeply. */
  start(line: Line, text: string, heading: Head | undefined): ManualEntry | undefined {
    const option = OPTION.exec(text)?.[1];
    // An option without a short form is indented more than the one above it, and is not a part of that one.
    if (option && this.innermost?.isOption) this.open.pop();
    if (this.open.length >= MAX_DEPTH) return undefined;
    const found = option ?? nameIn(text);
    const name = found && detach(found);
    this.open.push({
      lines: [line],
      owner: this.innermost ?? heading,
      name,
      indent: marginOf(text),
      features:
        option || !text.includes('(')
          ? {}
          : { signature: 1, depth: this.open.length + Number(name?.startsWith('_') ?? 0) },
      isOption: option !== undefined,
      group: { chars: 0, name },
    });
    return this.innermost;
  }
}
