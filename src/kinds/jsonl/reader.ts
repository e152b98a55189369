import { clip } from '../../digest/markers.js';
import { RecordTokenizer, type Token } from '../../input/json.js';
import type { Line } from '../../input/line.js';
import { lineOf } from '../../input/lines.js';
import { cleanLine } from '../../input/terminal.js';
import { Builder } from '../json/builder.js';
import { fit } from '../json/fit.js';
import { Keeper } from '../json/keeper.js';
import { Nester } from '../json/long-text.js';
import { type Branch, type Leaf, Type } from '../json/nodes.js';
import { rank } from '../json/rank.js';
import { Strings } from '../json/strings.js';
import { LogReader } from '../log/reader.js';
import type { Body } from '../../digest/digest.js';
import type { Hints, LineReader, Reader, View } from '../reader.js';
import { renderRecords } from './records.js';

/** Keys under which a record only carries a line of a program's own output: Docker's logs, and `go test -json`. */
const CARRIER_KEYS = new Set(['log', 'Output']);
/** The key under which a compiler gives a diagnostic as it would print it, as rustc does. */
const RENDERED_KEY = 'rendered';

/** A record that fits is quoted as it stands, so lines up to this length are held. */
const MAX_QUOTED_CHARS = 1200;

interface Carried {
  key: string;
  text: string;
  stderr: boolean;
}

function stringAfter(tokens: Token[], at: number): string | undefined {
  if (tokens[at + 1]?.name !== 'startString') return undefined;
  let text = '';
  for (let next = at + 2, token; (token = tokens[next])?.name === 'stringChunk'; next++) text += token.value;
  return text;
}

function carriedBy(tokens: Token[]): Carried | undefined {
  const at = tokens.findIndex((token) => token.name === 'keyValue' && CARRIER_KEYS.has(token.value));
  const text = at < 0 ? undefined : stringAfter(tokens, at);
  if (!text?.endsWith('\n') || text.indexOf('\n') < text.length - 1) return undefined;
  const stream = tokens.findIndex((token) => token.name === 'keyValue' && token.value === 'stream');
  const { value: key } = tokens[at] as { value: string };
  return { key, text: text.slice(0, -1), stderr: stream >= 0 && stringAfter(tokens, stream) === 'stderr' };
}

function renderedIn({ members }: Branch): Leaf | undefined {
  return members
    .flatMap((member) => member.members ?? member)
    .find((node): node is Leaf => node.key === RENDERED_KEY && node.type === Type.String);
}

const cutTo = (key: string): string => `records with "${key}" cut to that text`;

/** Reduces JSON Lines: records are judged as those of a JSON array are, and other lines as a log's. */
export class JsonLinesReader implements LineReader {
  private readonly tokenizer = new RecordTokenizer();
  private readonly keeper: Keeper;
  private readonly nester: Nester;
  private readonly builder: Builder;
  private readonly log: LogReader;
  private carrierKey: string | undefined;
  private lastLine = 0;

  constructor(
    private readonly hints: Hints,
    nest: (hints: Hints) => Reader,
  ) {
    this.keeper = new Keeper(hints);
    this.nester = new Nester(hints, nest);
    this.builder = new Builder(this.keeper, this.nester);
    this.log = new LogReader(hints);
  }

  push(line: Line): void {
    const { keep, drop } = this.hints;
    const isWanted = (pattern: RegExp): boolean => pattern.test(line.text);
    const isPlain = line.stderr || line.cuts || keep?.some(isWanted) || drop?.some(isWanted);
    this.lastLine = this.builder.line = line.number;
    if (isPlain || !this.builder.takeLine(line.text)) {
      const tokens = isPlain ? undefined : this.tokenizer.read(line.text);
      if (!tokens) return this.log.push(line);
      const carried = carriedBy(tokens);
      if (carried) {
        this.carrierKey = carried.key;
        return this.log.push(lineOf(line.number, carried.text, carried.stderr));
      }
      this.builder.take(tokens);
    }
    this.log.skip(line);
    if (line.text.length <= MAX_QUOTED_CHARS) (this.builder.root.members.at(-1) as Branch).source = line.text;
  }

  render(view: View): Body {
    const { keeper, log, hints, carrierKey } = this;
    const strings = new Strings(this.nester, { ...view, exitCode: undefined, measure: undefined });
    const remarks = new Set(carrierKey && [cutTo(carrierKey)]);
    const show = (record: Branch, chars: number): { text: string } => {
      const rendered = renderedIn(record);
      if (rendered) {
        remarks.add(cutTo(rendered.key));
        const text = rendered.text.trimEnd().split('\n').map(cleanLine).join('\n');
        return { text: clip({ text, cuts: rendered.overflow?.cuts }, chars) };
      }
      if (record.source !== undefined && record.source.length <= chars) return { text: record.source };
      return { text: fit(record, rank(record, chars, true), strings, { chars }).text };
    };
    const lastLine = view.unfinished?.at(-1)?.number ?? this.lastLine;
    const lines = { list: this.builder.root, keeper, log, focus: hints.focus, noun: 'record', lastLine, show, remarks };
    return renderRecords({ ...lines, isBookkeeping: carrierKey !== undefined }, view);
  }
}
