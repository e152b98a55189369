import { estimateTokenCount } from 'tokenx';
import { Ring } from '../../../bounded/ring.js';
import type { Kind } from '../../../digest/digest.js';
import { hasLeadingHeader } from '../../../digest/parse-markers.js';
import { detach } from '../../../input/text.js';
import { type CallEntry, type HistoryEntry, intentAt, lastExchange } from '../../../session/history/history.js';
import { tryParseJson } from '../../../session/json.js';
import { Recent } from '../../../bounded/recent.js';
import type { Session } from '../../../session/session.js';
import { createSession, type SessionOptions } from '../../profiles.js';
import { Archive } from './archive.js';
import { entriesOf, JSON_MARK, type Message } from './conversation.js';
import { errorLines, factSet, factsIn, plainText, wording } from './evidence.js';
import type { Ledger } from './totals.js';

/** A fact counts as taken from a result if it is used within this many results. */
const RECENT_RESULTS = 8;
/** A stub can only point at a result that the session still remembers, which by default is one of 50. */
const MAX_DIGESTS = 200;
const MAX_KNOWN = 50_000;
/** In other kinds, a line that speaks of an error does not report one. */
const REPORTING_KINDS: Kind[] = ['log', 'json', 'jsonl', 'mixed'];
/** Hermes puts this around results from outside, after a plugin has seen them. */
const WRAPPER = /^<untrusted_tool_result [^\n]*\n[^\n]*\n\n(.*)\n<\/untrusted_tool_result>/s;

interface Replayed {
  tool: string;
  isChanged: boolean;
  facts: Set<string>;
  factsKept: Set<string>;
}

/** Takes the messages of one past session in order, and notes what Weir would have made of each result. */
export class Replay {
  private readonly session: Session;
  private pending: CallEntry[] = [];
  private readonly results = new Ring<Replayed>(RECENT_RESULTS);
  private readonly digests = new Recent<string, string>(MAX_DIGESTS);
  /** Facts that the user or the agent has written, and that the agent therefore needs no result for. */
  private readonly known = new Recent<string, true>(MAX_KNOWN);
  private readonly archive = new Archive();
  private exchange: HistoryEntry[] = [];
  private previous: Message = {};
  private count = 0;

  constructor(
    options: SessionOptions,
    private readonly ledger: Ledger,
    private readonly useIntent: boolean,
  ) {
    this.session = createSession(options);
  }

  async take(message: Message): Promise<void> {
    const { role, content, active } = message;
    // What a compaction or a rewind has taken out of the context cannot be referred to.
    if (this.previous.active === 0 && active !== 0) this.session.forget();
    const entries = entriesOf(message);
    this.exchange = lastExchange([...this.exchange, ...entries]);
    if (role === 'user' && typeof content === 'string') this.learn(content);
    else if (role === 'tool') await this.takeResult(message);
    else if (role === 'assistant') {
      this.pending = entries.filter((entry) => entry.type === 'call');
      for (const { args } of this.pending) this.takeArguments(args);
    }
    this.previous = message;
  }

  private learn(text: string): void {
    for (const fact of factSet(text)) this.known.set(detach(fact), true);
  }

  private takeArguments(args: unknown): void {
    const values = Object.values(Object(tryParseJson(args)));
    const results = this.results.toArray().reverse();
    for (const spellings of factsIn(plainText(JSON.stringify(values)))) {
      // The fullest spelling that the agent can have had from anywhere decides where it had it from.
      const fact = spellings.find((one) => this.known.has(one) || results.some(({ facts }) => facts.has(one)));
      if (fact !== undefined && !this.known.has(fact)) {
        const source = results.find(({ facts }) => facts.has(fact))!;
        this.ledger.add(source, { usedFacts: 1, usedFactsKept: Number(source.factsKept.has(fact)) });
      }
      for (const spelling of spellings) this.known.set(detach(spelling), true);
    }
  }

  private async takeResult(message: Message): Promise<void> {
    const { content, tool_call_id: id, tool_name: name } = message;
    const byId = this.pending.findIndex((call) => id && call.id === String(id));
    const at = byId >= 0 ? byId : this.pending.findIndex((call) => !call.id && (!name || call.tool === name));
    const [call] = at < 0 ? [] : this.pending.splice(at, 1);
    if (this.archive.isCopy(message, call?.args, this.previous)) return this.session.forget();
    // Content with images is a list, or starts with NUL in the database. The plugin never touches it.
    if (typeof content !== 'string' || content.startsWith(JSON_MARK)) return;
    await this.judge(String(call?.tool || name || 'unknown'), call?.args, WRAPPER.exec(content)?.[1] ?? content);
  }

  private async judge(tool: string, args: unknown, result: string): Promise<void> {
    const id = `call_${++this.count}`;
    const call = { tool, args, result, id, intent: this.useIntent ? intentAt(this.exchange) : undefined };
    const { text, mode, kind, duplicateOf = '' } = await this.session.compact(call);
    const isChanged = text !== result;
    const before = plainText(result);
    // A stub stands for the digest that it points at.
    const after = isChanged ? `${plainText(text)}\n${this.digests.get(duplicateOf) ?? ''}` : before;
    if (mode !== 'duplicate') this.digests.set(id, after);
    else if (this.digests.has(duplicateOf)) this.digests.set(duplicateOf, this.digests.get(duplicateOf)!);
    const facts = factSet(before);
    const replayed = { tool, isChanged, facts, factsKept: isChanged ? factSet(after) : facts };
    this.results.push(replayed);
    const errors = REPORTING_KINDS.includes(kind) ? [...errorLines(before)] : [];
    const shown = isChanged && errors.length > 0 ? wording(after) : undefined;
    const inputTokens = estimateTokenCount(result);
    this.ledger.add(replayed, {
      calls: 1,
      duplicates: Number(mode === 'duplicate'),
      alreadyShortened: Number(hasLeadingHeader(result)),
      inputChars: result.length,
      outputChars: text.length,
      inputTokens,
      outputTokens: isChanged ? estimateTokenCount(text) : inputTokens,
      errorLines: errors.length,
      errorLinesKept: errors.filter((line) => shown?.includes(line) ?? true).length,
    });
  }
}
