import { Recent } from '../../bounded/recent.js';
import { detach } from '../../input/text.js';
import type { TextCall } from '../../session/call.js';
import { hashOf } from '../../session/hash.js';
import type { Setup } from '../../session/options.js';
import { ToolSession } from '../../session/session.js';
import { type Block, textIn } from '../common/blocks.js';
import { intentOf } from '../common/intent.js';
import { isFailure, type Output, shortenOutput, type TextFacts, type ToolResult } from './outputs.js';

interface Part extends Block {
  toolCallId: string;
  toolName: string;
  input?: unknown;
  output?: Output;
}

interface Message {
  role: string;
  content: string | Part[];
}

export interface Request {
  prompt: Message[];
  tools?: { type: string; name: string; id?: string }[];
}

/** A tool's result in a prompt, with all that its digest is made from. */
interface Result extends ToolResult {
  part: Part;
  intent: string;
  /** Whether the same tool gave the same output earlier in the prompt. */
  isRepeat: boolean;
  /** Ids alone would not do: one model serves many conversations, and some servers number calls from 0 in each. */
  key: string;
}

/** A conversation. A prompt belongs to the one that shortened its latest known result. */
interface Thread {
  session: ToolSession;
  /** The key of each result that the session may refer to, by its id. */
  keys: Map<string, string>;
  /** Two prompts may share a start, and the session can know only one at a time. */
  turn: Promise<void>;
}

/** It holds no part of the result itself, which may be large. */
interface Decision {
  /** One for each text of the result, in order. It is unset for a text that passes as it is. */
  digests: (string | undefined)[];
  thread: Thread;
  /** The keys of the results that it refers to. */
  needs: string[];
}

const MAX_DECISIONS = 2000;
/** More than a session remembers. */
const MAX_KEYS = 1000;

const ignore = (): void => {};

function resultsIn({ prompt, tools = [] }: Request): Result[] {
  const results: Result[] = [];
  const providerTools = new Map(
    tools.filter(({ type }) => type !== 'function').map(({ name, id }) => [name, id ?? name]),
  );
  const outputs = new Set<string>();
  const inputs = new Map<string, unknown>();
  let [request, words] = ['', ''];
  for (const { role, content } of prompt) {
    if (typeof content === 'string') continue;
    if (role === 'user') [request, words] = [textIn(content), ''];
    if (role === 'assistant') words = textIn(content) || words;
    for (const part of content) {
      if (part.type === 'tool-call') inputs.set(part.toolCallId, part.input);
      // A result within the model's own message is the provider's, which may insist on its shape.
      if (role !== 'tool' || !part.output) continue;
      const [args, intent] = [inputs.get(part.toolCallId), intentOf(request, words)];
      const { toolCallId, toolName, output } = part;
      const providerTool = providerTools.get(toolName);
      const hash = hashOf(JSON.stringify([toolName, output]));
      const key = hashOf(JSON.stringify([toolCallId, providerTool, args, intent, hash]));
      results.push({ part, output, args, providerTool, intent, isRepeat: outputs.has(hash), key });
      outputs.add(hash);
    }
  }
  return results;
}

/** The output as it was decided, made anew from the original and its digests. */
function outputOf(result: Result, { digests }: Decision): Promise<Output | undefined> | undefined {
  const left = digests.values();
  return digests.some(Boolean) ? shortenOutput(result, async () => left.next().value) : undefined;
}

/** Shortens each result once, and gives the same text in every later prompt that holds it. */
export class Prompts {
  private readonly decisions = new Recent<string, Decision>(MAX_DECISIONS);

  constructor(
    private readonly setup: Setup,
    private readonly useIntent: boolean,
  ) {}

  async shorten(request: Request): Promise<Message[]> {
    const results = resultsIn(request);
    const known = results.map(({ key }) => this.decisions.get(key)).findLast(Boolean);
    const thread = known?.thread ?? {
      session: new ToolSession(this.setup),
      keys: new Recent(MAX_KEYS),
      turn: Promise.resolve(),
    };
    const work = thread.turn.then(() => this.replacements(results, thread));
    // The thread outlives the prompt, so it must not keep the work's value.
    thread.turn = work.then(ignore, ignore);
    const replaced = await work;
    return request.prompt.map((message) =>
      message.role === 'tool' && Array.isArray(message.content)
        ? { ...message, content: message.content.map((part) => replaced.get(part) ?? part) }
        : message,
    );
  }

  private async replacements(results: Result[], thread: Thread): Promise<Map<Part, Part>> {
    const replaced = new Map<Part, Part>();
    const earlier = new Set<string>();
    for (const result of results) {
      const known = this.decisions.get(result.key);
      const holds = known?.needs.every((key) => earlier.has(key));
      const decision = holds ? known! : await this.decide(result, thread, earlier);
      this.decisions.set(result.key, decision);
      earlier.add(result.key);
      const output = await outputOf(result, decision);
      if (output) replaced.set(result.part, { ...result.part, output });
    }
    return replaced;
  }

  private async decide(result: Result, thread: Thread, earlier: Set<string>): Promise<Decision> {
    const { session, keys } = thread;
    const id = result.part.toolCallId;
    const gone = [...keys].filter(([other, its]) => other === id || !earlier.has(its)).map(([other]) => other);
    session.forget(gone);
    for (const other of gone) keys.delete(other);
    const decision: Decision = { digests: [], thread, needs: [] };
    await shortenOutput(result, async (whole, facts) => {
      const { text, duplicateOf, refersTo = duplicateOf } = await session.compact(this.callOf(result, whole, facts));
      if (refersTo) decision.needs.push(keys.get(refersTo) ?? '');
      decision.digests.push(text === whole ? undefined : detach(text));
      return undefined;
    });
    keys.set(id, result.key);
    return decision;
  }

  private callOf(result: Result, text: string, facts: TextFacts): TextCall {
    const { part, output, args, intent, isRepeat, providerTool } = result;
    // One of a provider's many strings may have no room in which to name its copy.
    const namesCopy = this.setup.keeper && !(providerTool && facts.share);
    // Without a copy, asking again is the only way to what was cut.
    const isWhole = isRepeat && !namesCopy;
    return {
      tool: part.toolName,
      id: part.toolCallId,
      args,
      intent: this.useIntent ? intent : undefined,
      result: text,
      failed: isFailure(output),
      // One of several texts is not the whole run, so it cannot be set against an earlier one.
      dedupe: facts.share === undefined,
      ...facts,
      ...(isWhole && { share: () => Infinity }),
    };
  }
}
