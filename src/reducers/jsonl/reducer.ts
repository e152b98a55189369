import { RecordTokenizer, type Token } from '../../input/json.js';
import type { Line } from '../../input/line.js';
import { lineOf } from '../../input/lines.js';
import { Builder } from '../json/builder.js';
import { fit } from '../json/fit.js';
import { Keeper } from '../json/keeper.js';
import { Nester } from '../json/long-text.js';
import type { Branch } from '../json/nodes.js';
import { rank } from '../json/rank.js';
import { Strings } from '../json/strings.js';
import { LogReducer } from '../log/reducer.js';
import type { Body, Hints, LineReducer, Reducer, View } from '../reducer.js';
import { renderRecords } from './records.js';

/** Keys under which a record only carries a line of a program's own output: Docker's logs, and `go test -json`. */
const CARRIER_KEYS = new Set(['log', 'Output']);
/** Beside carried lines, the other records are bookkeeping. */
const BOOKKEEPING_WORTH = 3;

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

/** Reduces JSON Lines: records are judged as those of a JSON array are, and other lines as a log's. */
export class JsonLinesReducer implements LineReducer {
  private readonly tokenizer = new RecordTokenizer();
  private readonly keeper: Keeper;
  private readonly nester: Nester;
  private readonly builder: Builder;
  private readonly log: LogReducer;
  private carrierKey: string | undefined;
  private lastLine = 0;

  constructor(
    private readonly hints: Hints,
    nest: (hints: Hints) => Reducer,
  ) {
    this.keeper = new Keeper(hints);
    this.nester = new Nester(hints, nest);
    this.builder = new Builder(this.keeper, this.nester);
    this.log = new LogReducer(hints);
  }

  push(line: Line): void {
    const { keep, drop } = this.hints;
    const isWanted = (pattern: RegExp): boolean => pattern.test(line.text);
    const isPlain = line.stderr || line.cuts || keep?.some(isWanted) || drop?.some(isWanted);
    const tokens = isPlain ? undefined : this.tokenizer.read(line.text);
    this.lastLine = line.number;
    if (!tokens) return this.log.push(line);
    const carried = carriedBy(tokens);
    if (carried) {
      this.carrierKey = carried.key;
      return this.log.push(lineOf(line.number, carried.text, carried.stderr));
    }
    this.log.skip(line);
    this.builder.line = line.number;
    this.builder.take(tokens);
    (this.builder.root.members.at(-1) as Branch).source = line.text.length <= MAX_QUOTED_CHARS ? line.text : undefined;
  }

  render(view: View): Body {
    const { keeper, log, hints, carrierKey } = this;
    const strings = new Strings(this.nester, { ...view, exitCode: undefined, measure: undefined });
    const show = (record: Branch, chars: number): { text: string } => ({
      text:
        record.source !== undefined && record.source.length <= chars
          ? record.source
          : fit(record, rank(record, chars, true), strings, { chars }).text,
    });
    const lastLine = view.unfinished?.at(-1)?.number ?? this.lastLine;
    const carrying = carrierKey && {
      remarks: [`records with "${carrierKey}" cut to that text`],
      endWorth: BOOKKEEPING_WORTH,
    };
    const list = this.builder.root;
    return renderRecords({ list, keeper, log, focus: hints.focus, noun: 'record', lastLine, show, ...carrying }, view);
  }
}
