import { linesShown } from './lines.js';
import type { View } from './view.js';

/** A result's text, as the tool gave it and as the model got it. */
export interface Sight {
  id: string;
  /** Unset where only the digest is left, as in a resumed session. */
  printed: string | undefined;
  shown: string;
  isCut: boolean;
  /** The file's own number for the first line, if the result is a known stretch of one file. */
  firstLine?: number | undefined;
}

/** A traceback quotes fewer lines of a file than this, and is no printing of it. */
const ENOUGH_LINES = 10;
const MAX_SIGHTS = 100;
const MAX_CHARS = 2e6;
/** So many lines of a file are looked for in output that named no file, and this share must be there. */
const SAMPLES = 16;
const SAMPLED_SHARE = 0.75;
const TELLING_LINE_CHARS = 8;

/** Marks what a result showed of a file. `isRead` says that the call is known to print it. */
export function learn(view: View, { id, printed, shown, isCut, firstLine }: Sight, isRead: boolean): void {
  const { keys } = view;
  const hadHidden = view.hidden(keys).length > 0;
  const lines = linesShown(keys, shown, firstLine);
  if (isCut) {
    const all = printed === undefined ? lines : linesShown(keys, printed, firstLine);
    const isWhole = printed !== undefined && all.length > 0 && all.length <= lines.length;
    if (!isWhole && (isRead || all.length >= Math.min(ENOUGH_LINES, keys.length / 2))) view.cut();
  } else if (firstLine !== undefined && printed !== undefined) {
    // The host may mask or clip a line. That is all that can be had of it, and none of Weir's doing.
    const rows = shown.replace(/\n$/, '').split('\n');
    const isInPlace = lines.length > 0 ? lines.at(-1)! < firstLine - 1 + rows.length : parseInt(shown) === firstLine;
    if (isInPlace) for (const index of rows.keys()) lines.push(firstLine - 1 + index);
  }
  view.show(lines, id);
  if (hadHidden && view.hidden(keys).length === 0) view.isCut = false;
}

/** JSON is shown without its spacing, and a list's last item without a comma. */
const squeezed = (text: string): string => text.replace(/[\s,]+/g, '');

/** The latest results of a session. */
export class Sights {
  private readonly all: Sight[] = [];
  /** Shortened output that no word of its call traced to a file, as from `find | xargs cat`. */
  private readonly untraced = new Map<Sight, Set<string>>();

  add(sight: Sight, isTraced: boolean): void {
    const isUntraced = sight.isCut && !isTraced && sight.printed !== undefined;
    const kept = { ...sight, printed: isUntraced ? sight.printed!.slice(0, MAX_CHARS / 4) : undefined };
    this.all.push(kept);
    if (isUntraced) this.untraced.set(kept, new Set());
    const chars = (): number => this.all.reduce((sum, one) => sum + one.shown.length + (one.printed?.length ?? 0), 0);
    while (this.all.length > MAX_SIGHTS || chars() > MAX_CHARS) this.untraced.delete(this.all.shift()!);
  }

  find(id: string): Sight | undefined {
    return this.all.findLast((sight) => sight.id === id);
  }

  /** Whether the model was shown each of these texts somewhere: in a search, a diff or a part of a line. */
  showed(texts: string[]): boolean {
    const shown = this.all.map((sight) => squeezed(sight.shown));
    return texts.map(squeezed).every((text) => shown.some((one) => one.includes(text)));
  }

  /** The untraced results that turn out to have printed this file. Each is asked about a file once. */
  printingsOf(path: string, textOf: () => string): Sight[] {
    const unasked = [...this.untraced].filter(([, asked]) => !asked.has(path) && asked.add(path));
    if (unasked.length === 0) return [];
    const lines = textOf()
      .split('\n')
      .map((line) => line.trim())
      .filter((line) => line.length >= TELLING_LINE_CHARS);
    const samples = lines.filter((_, index) => index % Math.ceil(lines.length / SAMPLES) === 0);
    const holds = ({ printed }: Sight): boolean =>
      samples.filter((line) => printed!.includes(line)).length > samples.length * SAMPLED_SHARE;
    return unasked.map(([sight]) => sight).filter(holds);
  }
}
