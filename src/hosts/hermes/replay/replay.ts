import { estimateTokenCount } from 'tokenx';
import { Ring } from '../../../bounded/ring.js';
import type { Kind } from '../../../digest/digest.js';
import { hasLeadingHeader } from '../../../digest/parse-markers.js';
import { detach } from '../../../input/text.js';
import { type CallEntry, type HistoryEntry, intentAt, lastExchange } from '../../../session/history/history.js';
import { tryParseJson } from '../../../session/json.js';
import { Recent } from '../../../bounded/recent.js';
import { type SessionOptions, setUp } from '../../../session/options.js';
import { ToolSession } from '../../../session/session.js';
import { HERMES } from '../profile.js';
import { Archive } from './archive.js';
import { entriesOf, JSON_MARK, type HermesMessage } from './conversation.js';
import { errorLines, factSet, factsIn, flattenJson, wordsWithoutIds } from './evidence.js';
import type { Ledger } from './totals.js';
import { WindowReplay } from './window.js';

/** A fact counts as taken from a result if it is used within this many results. */
const RECENT_RESULTS = 8;
/** A stub can only point at a result that the session still remembers, which by default is one of 50. */
const MAX_DIGESTS = 200;
const MAX_KNOWN_FACTS = 50_000;
/** In the other kinds, such as source or prose, a line that mentions an error does not report one. */
const REPORTING_KINDS: Kind[] = ['log', 'json', 'jsonl', 'mixed'];
/** Hermes wraps results from external sources in this tag, after plugins have seen them. */
const WRAPPER = /^<untrusted_tool_result [^\n]*\n[^\n]*\n\n(.*)\n<\/untrusted_tool_result>/s;

interface ReplayedResult {
  tool: string;
  isChanged: boolean;
  facts: Set<string>;
  factsKept: Set<string>;
  /** How much was cut, until an extra call has been charged for it. */
  cutChars: number | undefined;
}

/** Takes the messages of one past session in order, and records what Weir would have made of each result. */
export class Replay {
  private readonly session: ToolSession;
  private readonly window: WindowReplay | undefined;
  private pendingCalls: CallEntry[] = [];
  private readonly results = new Ring<ReplayedResult>(RECENT_RESULTS);
  private readonly digests = new Recent<string, string>(MAX_DIGESTS);
  /** Facts that the user or the agent has written, and that the agent therefore needs no result for. */
  private readonly knownFacts = new Recent<string, true>(MAX_KNOWN_FACTS);
  private readonly archive = new Archive();
  private exchange: HistoryEntry[] = [];
  private previous: HermesMessage = {};
  private callCount = 0;

  constructor(
    options: SessionOptions,
    private readonly ledger: Ledger,
    private readonly useIntent: boolean,
  ) {
    this.session = new ToolSession(setUp(HERMES, options));
    this.window = ledger.window && new WindowReplay(this.session.setup, ledger.window);
  }

  async take(message: HermesMessage): Promise<void> {
    const { role, content, active } = message;
    // A stub must not point at a result that a compaction or a rewind has removed from the context.
    if (this.previous.active === 0 && active !== 0) this.session.forget();
    const entries = entriesOf(message);
    this.exchange = lastExchange([...this.exchange, ...entries]);
    if (role === 'assistant' && this.window) this.session.forget(this.window.request());
    if (role !== 'tool') for (const entry of entries) this.window?.add(entry);
    if (role === 'user' && typeof content === 'string') this.addKnownFacts(content);
    else if (role === 'tool') await this.addResult(message);
    else if (role === 'assistant') {
      this.pendingCalls = entries.filter((entry) => entry.type === 'call');
      for (const { args } of this.pendingCalls) this.countUsedFacts(args);
    }
    this.previous = message;
  }

  private addKnownFacts(text: string): void {
    for (const fact of factSet(text)) this.knownFacts.set(detach(fact), true);
  }

  private countUsedFacts(args: unknown): void {
    const values = Object.values(Object(tryParseJson(args)));
    const results = this.results.toArray().reverse();
    for (const spellings of factsIn(flattenJson(JSON.stringify(values)))) {
      // The longest spelling that the agent has seen anywhere decides which result the fact came from.
      const fact = spellings.find(
        (spelling) => this.knownFacts.has(spelling) || results.some(({ facts }) => facts.has(spelling)),
      );
      if (fact !== undefined && !this.knownFacts.has(fact)) {
        const source = results.find(({ facts }) => facts.has(fact))!;
        this.ledger.add(source, { usedFacts: 1, usedFactsKept: Number(source.factsKept.has(fact)) });
        if (!results.some(({ factsKept }) => factsKept.has(fact))) this.chargeExtraCall(source);
      }
      for (const spelling of spellings) this.knownFacts.set(detach(spelling), true);
    }
  }

  /** The agent would have had to fetch what it used. It is taken to fetch all that was cut, once. */
  private chargeExtraCall(source: ReplayedResult): void {
    if (source.cutChars !== undefined) this.ledger.add(source, { extraCalls: 1, extraChars: source.cutChars });
    source.cutChars = undefined;
  }

  private async addResult(message: HermesMessage): Promise<void> {
    const { content, tool_call_id: id, tool_name: name } = message;
    const byId = this.pendingCalls.findIndex((call) => id && call.id === String(id));
    const index = byId >= 0 ? byId : this.pendingCalls.findIndex((call) => !call.id && (!name || call.tool === name));
    const [call] = index < 0 ? [] : this.pendingCalls.splice(index, 1);
    if (this.archive.isCopy(message, call?.args, this.previous)) return this.session.forget();
    // Content with images is a list, or starts with NUL in the database. The plugin never touches it.
    if (typeof content !== 'string' || content.startsWith(JSON_MARK)) return;
    await this.compactAndScore(
      String(call?.tool || name || 'unknown'),
      call?.args,
      WRAPPER.exec(content)?.[1] ?? content,
    );
  }

  private async compactAndScore(tool: string, args: unknown, result: string): Promise<void> {
    const id = `call_${++this.callCount}`;
    const call = { tool, args, result, id, intent: this.useIntent ? intentAt(this.exchange) : undefined };
    const { text, mode, kind, duplicateOf = '' } = await this.session.compact(call);
    const entry = { type: 'result', id, tool, args, text: result } as const;
    this.window?.add(entry, text === result ? entry : { ...entry, text });
    const isChanged = text !== result;
    const before = flattenJson(result);
    // A stub counts as keeping whatever the digest that it points at has kept.
    const after = isChanged ? `${flattenJson(text)}\n${this.digests.get(duplicateOf) ?? ''}` : before;
    if (mode !== 'duplicate') this.digests.set(id, after);
    else if (this.digests.has(duplicateOf)) this.digests.set(duplicateOf, this.digests.get(duplicateOf)!);
    const facts = factSet(before);
    const cutChars = Math.max(0, result.length - text.length);
    const replayed = { tool, isChanged, facts, factsKept: isChanged ? factSet(after) : facts, cutChars };
    this.results.push(replayed);
    const errors = REPORTING_KINDS.includes(kind) ? [...errorLines(before)] : [];
    const digestWords = isChanged && errors.length > 0 ? wordsWithoutIds(after) : undefined;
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
      errorLinesKept: errors.filter((line) => digestWords?.includes(line) ?? true).length,
    });
  }
}
