import { repeatMarker } from '../../digest/markers.js';
import { detach } from '../../input/text.js';

/** Lines that are alike. */
export interface Alike {
  count: number;
  lastLine: number;
}

/** A tally tells this many forms apart. Each later one counts as new every time. */
const MAX_FORMS = 10_000;
const KEY_CHARS = 160;

/** Counts lines by a key, in bounded memory. */
export class Tally {
  private readonly forms = new Map<string, Alike>();

  add(key: string, line: number): Alike {
    const short = key.slice(0, KEY_CHARS);
    const alike = this.forms.get(short) ?? { count: 0, lastLine: line };
    if (alike.count === 0 && this.forms.size < MAX_FORMS) this.forms.set(detach(short), alike);
    alike.count++;
    alike.lastLine = line;
    return alike;
  }
}

export function repeatsOf(alike: Alike | undefined): string | undefined {
  return alike && alike.count > 1 ? repeatMarker(alike.count, alike.lastLine) : undefined;
}

/** A line of code without its strings and numbers. */
export function formOf(code: string): string {
  return code.slice(0, KEY_CHARS).replace(/"[^"]{0,160}"|'[^']{0,160}'|\d+/g, '"');
}
