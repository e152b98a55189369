// `git diff --color-words` tells old words from new ones by colour alone. Without it, "30" and "90" would read as "3090".

export const COLOURS_WORDS = / --(?:color-words|word-diff=color)\b/;

/** The marks of `--word-diff`, by the code of git's colour. */
const MARKS: Record<string, [open: string, close: string]> = { 31: ['[-', '-]'], 32: ['{+', '+}'] };
const COLOUR = /\x1b\[([\d;]{0,12})m/g;
const UNFINISHED_COLOUR = /\x1b(?:\[[\d;]{0,12})?$/;

/** Replaces the colours of changed words with marks, in a stream of bytes. */
export class WordColours {
  private unfinished = '';
  private close = '';

  toMarks(bytes: Buffer): Buffer {
    const text = this.unfinished + bytes.toString('latin1');
    this.unfinished = UNFINISHED_COLOUR.exec(text)?.[0] ?? '';
    const whole = text.slice(0, text.length - this.unfinished.length);
    const marked = whole.replace(COLOUR, (_, code: string) => {
      const closed = this.close;
      const [open, close] = MARKS[code] ?? ['', ''];
      this.close = close;
      return closed + open;
    });
    return Buffer.from(marked, 'latin1');
  }
}
