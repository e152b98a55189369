// htmlparser2's parser holds a comment, an attribute or the open elements whole, however large they grow. Its tokenizer
// holds nothing and gives only offsets, so it is used alone, over a window of the text.
import type { Tokenizer } from 'htmlparser2';
import { load } from '../../../packages/load.js';

export type Attributes = Partial<Record<'class' | 'id' | 'role' | 'hidden', string>>;

export interface MarkupSink {
  open(name: string, attributes: Attributes): void;
  close(name: string): void;
  /** A text may come in any number of parts. */
  text(text: string): void;
  /** Whether the open element is in SVG or MathML, where no element holds raw text and any may close itself. */
  readonly isForeign: boolean;
}

const USED_ATTRIBUTES = new Set(['class', 'id', 'role', 'hidden']);
/** Only this much of a name or an attribute's value is read. */
const MAX_TOKEN_CHARS = 200;
/** The most text that one write may have. Strings of this size are the cheapest for the garbage collector. */
export const SLICE_CHARS = 16 << 10;
/**
 * The most text that is kept from earlier writes. Text that ends in half an entity is reported only with the next
 * write.
 */
const MAX_OVERLAP_CHARS = SLICE_CHARS + 1024;

export class MarkupTokenizer {
  private readonly tokenizer: Tokenizer;
  private window = '';
  private offset = 0;
  /** Where the last token that was reported ends. */
  private reportedEnd = 0;
  private name = '';
  private attributes: Attributes = {};
  private attribute: keyof Attributes | undefined;

  constructor(sink: MarkupSink) {
    const ignore = (): void => {};
    this.tokenizer = new (load('htmlparser2').Tokenizer)(
      {},
      {
        ontext: (start, end) => sink.text(this.slice(start, end)),
        ontextentity: (code) => sink.text(String.fromCodePoint(code)),
        onopentagname: (start, end) => {
          this.name = this.nameAt(start, end);
          this.attributes = {};
        },
        onattribname: (start, end) => {
          const name = this.nameAt(start, end);
          this.attribute = USED_ATTRIBUTES.has(name) ? (name as keyof Attributes) : undefined;
          if (this.attribute) this.attributes[this.attribute] = '';
        },
        onattribdata: (start, end) => {
          const { attribute, attributes } = this;
          if (attribute)
            attributes[attribute] = (attributes[attribute] + this.slice(start, end)).slice(0, MAX_TOKEN_CHARS);
        },
        onopentagend: () => sink.open(this.name, this.attributes),
        onselfclosingtag: () => {
          // In HTML, what follows `<script/>` is still script, to a browser and to the tokenizer.
          const staysOpen = !sink.isForeign && (this.name === 'script' || this.name === 'style');
          sink.open(this.name, this.attributes);
          if (!staysOpen) sink.close(this.name);
        },
        isInForeignContext: () => sink.isForeign,
        onclosetag: (start, end) => sink.close(this.nameAt(start, end)),
        onattribentity: ignore,
        onattribend: ignore,
        oncdata: ignore,
        oncomment: ignore,
        ondeclaration: ignore,
        onprocessinginstruction: ignore,
        onend: ignore,
      },
    );
  }

  write(text: string): void {
    const overlap = this.window.slice(Math.max(0, this.reportedEnd - this.offset)).slice(-MAX_OVERLAP_CHARS);
    this.offset += this.window.length - overlap.length;
    this.window = overlap + text;
    this.tokenizer.write(text);
  }

  end(): void {
    this.tokenizer.end();
  }

  private slice(start: number, end: number): string {
    this.reportedEnd = end;
    return this.window.slice(Math.max(0, start - this.offset), Math.max(0, end - this.offset));
  }

  private nameAt(start: number, end: number): string {
    return end - start > MAX_TOKEN_CHARS ? '' : this.slice(start, end).toLowerCase();
  }
}
