// Handles long strings inside JSON, which may hold a log, a diff, source code or more JSON.
import { withoutKeys } from '../../../input/secrets.js';
import { charBoundary, detach, type Excerpt, shorten } from '../../../input/text.js';
import { KeyRole } from '../../../signals/keys.js';
import { readCommandLine } from '../../command-line.js';
import { importantWordsPattern } from '../../line-feeder.js';
import type { Hints, Reader } from '../../reader.js';
import { type JsonField, JsonType } from './fields.js';
import { EXCERPT_CHARS, MAX_HELD_CHARS, MAX_STREAMING_READERS, MAX_NESTING, EXTRA_ERROR_READERS } from './limits.js';
import { type Branch, Leaf, stringType } from './nodes.js';

/** Hints that also say how many strings deep the text lies. */
type NestedHints = Hints & { nesting?: number };

/** The text of an object's first scalar member whose key matches, unless that is null. */
function textAt({ members }: Branch, key: RegExp): string | undefined {
  return members.find(
    (member): member is Leaf => !member.members && member.type !== JsonType.Null && key.test(member.key),
  )?.text;
}

/** Makes the readers for the text inside strings. Without `nest`, strings are only clipped. */
export class NestedReaders {
  readonly wanted: RegExp;
  private streamingCount = 0;

  constructor(
    readonly hints: NestedHints,
    private readonly nest?: (hints: Hints) => Reader,
  ) {
    this.wanted = importantWordsPattern(hints);
  }

  /** A reader for a string. Sibling keys give its hints: the command that printed it, or the file that it came from. */
  readerFor(field: JsonField, parent: Branch | undefined): Reader | undefined {
    const { budget, terms, keep, drop, nesting = 0 } = this.hints;
    const hints: NestedHints = {
      budget,
      command: readCommandLine(),
      terms: terms?.fresh(),
      keep,
      drop,
      nesting: nesting + 1,
    };
    if (nesting + 1 >= MAX_NESTING || field.role === KeyRole.Error) hints.kind = 'log';
    else if (/^(?:output|stdout)$/i.test(field.key ?? '')) {
      const command = parent && textAt(parent, /^(?:command|cmd)$/i);
      hints.command = command === undefined ? this.hints.command : readCommandLine(command);
    } else if (parent && /^(?:contents?|source|text)$/i.test(field.key ?? '')) {
      hints.path = textAt(parent, /^(?:file_?)?path$|^file(?:_?name)?$/i);
    }
    return this.nest?.(hints);
  }

  /** A reader for a string that is too long to keep. Undefined once there are too many such readers. */
  streamingReaderFor(field: JsonField, parent: Branch | undefined): Reader | undefined {
    const allowed = this.hints.nesting
      ? 1
      : MAX_STREAMING_READERS + (field.role === KeyRole.Error ? EXTRA_ERROR_READERS : 0);
    if (this.streamingCount >= allowed) return undefined;
    this.streamingCount++;
    return this.readerFor(field, parent);
  }
}

/**
 * A string of any length. A short one is kept whole. A long one is kept as an excerpt, and may stream through a reader.
 */
export class LongText {
  private excerpt: Excerpt | undefined;
  private buffer = '';
  private reader: Reader | undefined;
  private isFork = false;

  constructor(
    private readonly wanted: RegExp,
    private readonly makeReader: () => Reader | undefined,
  ) {}

  add(text: string): void {
    this.buffer += text;
    if (this.isFork) return;
    const isFirst = !this.excerpt && this.buffer.length > MAX_HELD_CHARS;
    if (isFirst) this.reader = this.makeReader();
    this.reader?.write(Buffer.from(isFirst ? this.buffer : text), false);
    while (this.buffer.length > MAX_HELD_CHARS) {
      const end = charBoundary(this.buffer, MAX_HELD_CHARS);
      this.excerpt = this.excerptWith(this.buffer.slice(0, end));
      this.buffer = this.buffer.slice(end);
    }
  }

  end(): void {
    if (!this.isFork) this.reader?.end();
  }

  /** A copy that can take a little more text without changing the original. */
  fork(): LongText {
    return Object.assign(new LongText(this.wanted, this.makeReader), this, { isFork: true });
  }

  toLeaf(field: JsonField, key: string): Leaf {
    if (!this.excerpt) return new Leaf(field, key, stringType(this.buffer), this.buffer);
    const { text, cuts } = this.excerptWith(this.buffer);
    return new Leaf(field, key, stringType(text), text, { cuts, reader: this.reader });
  }

  private excerptWith(more: string): Excerpt {
    const whole = { text: withoutKeys((this.excerpt?.text ?? '') + more), cuts: this.excerpt?.cuts };
    const { text, cuts } = shorten(whole, EXCERPT_CHARS, this.wanted);
    return { text: detach(text), cuts };
  }
}
