import { Recent } from '../../bounded/recent.js';
import { hashOf } from '../../session/hash.js';
import type { Setup } from '../../session/options.js';
import { ToolSession } from '../../session/session.js';
import { type Block, textIn } from '../common/blocks.js';
import { intentOf } from '../common/intent.js';
import { isFailure, type Output, shortenOutput } from './outputs.js';

interface Part extends Block {
  toolCallId: string;
  toolName: string;
  input?: unknown;
  output?: Output;
}

export interface Message {
  role: string;
  content: string | Part[];
}

/** A tool's result in a prompt, with all that its digest is made from. */
interface Result {
  part: Part & { output: Output };
  args: unknown;
  intent: string;
  /** Ids alone would not do: one model serves many conversations, and some servers number calls from 0 in each. */
  key: string;
}

/** A conversation. A prompt belongs to the one that shortened its latest known result. */
interface Thread {
  session: ToolSession;
  /** The key of each result that the session may refer to, by its id. */
  keys: Map<string, string>;
  /** Two prompts may share a start, and the session can know only one at a time. */
  turn: Promise<unknown>;
}

interface Decision {
  /** Unset for a result that passes as it is. */
  output: Output | undefined;
  thread: Thread;
  /** The keys of the results that it refers to. */
  needs: string[];
}

const MAX_DECISIONS = 2000;
/** More than a session remembers. */
const MAX_KEYS = 1000;

function resultsIn(prompt: Message[]): Result[] {
  const results: Result[] = [];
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
      const key = hashOf(JSON.stringify([toolCallId, toolName, args, intent, output]));
      results.push({ part: part as Result['part'], args, intent, key });
    }
  }
  return results;
}

/** Shortens each result once, and gives the same text in every later prompt that holds it. */
export class Prompts {
  private readonly decisions = new Recent<string, Decision>(MAX_DECISIONS);

  constructor(
    private readonly setup: Setup,
    private readonly useIntent: boolean,
  ) {}

  async shorten(prompt: Message[]): Promise<Message[]> {
    const results = resultsIn(prompt);
    const known = results.map(({ key }) => this.decisions.get(key)).findLast(Boolean);
    const thread = known?.thread ?? {
      session: new ToolSession(this.setup),
      keys: new Recent(MAX_KEYS),
      turn: Promise.resolve(),
    };
    const work = (): Promise<Map<Part, Part>> => this.replacements(results, thread);
    const replaced = await (thread.turn = thread.turn.then(work, work));
    return prompt.map((message) =>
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
      if (decision.output) replaced.set(result.part, { ...result.part, output: decision.output });
    }
    return replaced;
  }

  private async decide({ part, args, intent, key }: Result, thread: Thread, earlier: Set<string>): Promise<Decision> {
    const { session, keys } = thread;
    const { toolCallId: id, toolName: tool } = part;
    const gone = [...keys].filter(([other, its]) => other === id || !earlier.has(its)).map(([other]) => other);
    session.forget(gone);
    for (const other of gone) keys.delete(other);
    const needs: string[] = [];
    const output = await shortenOutput(part.output, async (result) => {
      const call = {
        tool,
        args,
        id,
        intent: this.useIntent ? intent : undefined,
        result,
        failed: isFailure(part.output),
      };
      const { text, duplicateOf, refersTo = duplicateOf } = await session.compact(call);
      if (refersTo) needs.push(keys.get(refersTo) ?? '');
      return text === result ? undefined : text;
    });
    keys.set(id, key);
    return { output, thread, needs };
  }
}
