// The plugin for OpenCode 1.

import { Recent } from '../../bounded/recent.js';
import type { HostCall } from '../../session/history/conversation.js';
import type { HistoryEntry } from '../../session/history/history.js';
import { type ContentBlock, shortenBlocks } from '../common/blocks.js';
import { Conversations, failingOpen, type Installed, setUpPlugin } from '../common/plugin.js';
import { shortenOutput } from './output.js';
import { OPENCODE_1 } from './profile.js';

// So much of its plugin interface is used.

interface CallInput {
  tool: string;
  sessionID: string;
  callID: string;
  args?: unknown;
}

/** A built-in tool has `output`, and an MCP tool `content`. */
interface Result {
  output?: string;
  content?: ContentBlock[];
  metadata?: { exit?: number | null; outputPath?: string };
}

interface ToolPart {
  type: 'tool';
  id: string;
  tool: string;
  callID: string;
  state: { input?: unknown; output?: string; error?: string; time?: { compacted?: number } };
}

interface Message {
  info: { role: string; sessionID: string };
  parts: (ToolPart | { type: 'text'; text: string; synthetic?: boolean })[];
}

const MAX_FAILURES = 1000;
/** The id of a call that a script makes, which needs the result as it is. */
const NESTED_CALL = /\/\d{1,9}$/;

const callOf = ({ tool, callID, args }: CallInput): HostCall => ({ tool, id: callID, args });
const toolParts = (messages: Message[]): ToolPart[] =>
  messages.flatMap(({ parts }) => parts.filter((part) => part.type === 'tool'));

function entriesOf({ info, parts }: Message): HistoryEntry[] {
  const text = parts.map((part) => (part.type === 'text' && !part.synthetic ? part.text : '')).join(' ');
  const entries: HistoryEntry[] = [{ type: info.role === 'user' ? 'user' : 'model', text }];
  for (const { tool, callID: id, state } of parts.filter((part) => part.type === 'tool')) {
    const call = { id, tool, args: state.input };
    entries.push({ type: 'call', ...call });
    if (!state.time?.compacted)
      entries.push({ type: 'result', ...call, text: state.output ?? state.error ?? '', failed: Boolean(state.error) });
  }
  return entries;
}

export function start({ directory }: { directory: string }, installed: Installed): object {
  const setup = setUpPlugin(OPENCODE_1, installed);
  const conversations = new Conversations(setup);
  const failures = new Recent<string, string | undefined>(MAX_FAILURES);

  const check = failingOpen(setup, 'an edit was not checked', (input: CallInput, args: unknown) =>
    conversations.of(input.sessionID).check({ ...callOf(input), args }, directory),
  );

  async function shorten(input: CallInput, result: Result): Promise<void> {
    if (NESTED_CALL.test(input.callID)) return;
    const conversation = conversations.of(input.sessionID);
    const { output, content, metadata: { exit, outputPath } = {} } = result;
    const call = { ...callOf(input), exitCode: exit };
    if (typeof output !== 'string') {
      const shortened = content && (await shortenBlocks(content, (text) => conversation.shorten(call, text)));
      if (shortened) result.content = shortened;
    } else result.output = await shortenOutput(conversation, call, output, outputPath);
  }

  /** A failed tool skips the hook on results, so its error is replaced before each request, by the same text. */
  async function prepare(_: unknown, { messages }: { messages: Message[] }): Promise<void> {
    if (messages.length === 0) return;
    const conversation = conversations.of(messages.at(-1)!.info.sessionID);
    const failed = toolParts(messages).filter(({ state }) => typeof state.error === 'string');
    const replace = ({ id, state }: ToolPart): unknown => (state.error = failures.get(id) ?? state.error);
    failed.forEach(replace);
    conversation.observe(messages.flatMap(entriesOf));
    for (const part of failed.filter(({ id }) => !failures.has(id))) {
      const call = { tool: part.tool, id: part.callID, args: part.state.input, failed: true };
      failures.set(part.id, await conversation.shorten(call, part.state.error!));
      replace(part);
    }
  }

  return {
    'tool.execute.before': async (input: CallInput, output?: { args: unknown }) => {
      const refusal = await check(input, output?.args);
      // This is OpenCode's way to stop a call. The model gets the message as its result.
      if (refusal) throw new Error(refusal);
    },
    'tool.execute.after': failingOpen(setup, 'a result passed unchanged', shorten),
    'experimental.chat.messages.transform': failingOpen(setup, 'a request was not looked at', prepare),
    'experimental.text.complete': failingOpen(
      setup,
      "the model's words were not noted",
      ({ sessionID }: CallInput, { text }: { text: string }) =>
        conversations.of(sessionID).noteMessages({ type: 'model', text }),
    ),
  };
}
