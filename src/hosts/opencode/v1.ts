// The plugin for OpenCode 1.

import { Recent } from '../../bounded/recent.js';
import type { HostCall } from '../../session/history/conversation.js';
import type { HistoryEntry } from '../../session/history/history.js';
import { type ContentBlock, shortenBlocks } from '../common/blocks.js';
import { Conversations, failingOpen, type InstallInfo, setUpPlugin } from '../common/plugin.js';
import { shortenOutput } from './output.js';
import { OPENCODE_1 } from './profile.js';

// The parts of OpenCode's plugin interface that Weir uses.

interface CallInput {
  tool: string;
  sessionID: string;
  callID: string;
  args?: unknown;
}

/** A built-in tool has `output`, and an MCP tool `content`. */
interface V1Result {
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

interface V1Message {
  info: { role: string; sessionID: string };
  parts: (ToolPart | { type: 'text'; text: string; synthetic?: boolean })[];
}

const MAX_ERROR_DIGESTS = 1000;
/** Matches the id of a call made by a script. A script needs its results unchanged. */
const NESTED_CALL = /\/\d{1,9}$/;

const callOf = ({ tool, callID, args }: CallInput): HostCall => ({ tool, id: callID, args });
const toolParts = (messages: V1Message[]): ToolPart[] =>
  messages.flatMap(({ parts }) => parts.filter((part) => part.type === 'tool'));

function entriesOf({ info, parts }: V1Message): HistoryEntry[] {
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

export function start({ directory }: { directory: string }, installed: InstallInfo): object {
  const setup = setUpPlugin(OPENCODE_1, installed);
  const conversations = new Conversations(setup);
  const errorDigests = new Recent<string, string | undefined>(MAX_ERROR_DIGESTS);

  const check = failingOpen(setup, 'an edit was not checked', (input: CallInput, args: unknown) =>
    conversations.of(input.sessionID).check({ ...callOf(input), args }, directory),
  );

  async function shorten(input: CallInput, result: V1Result): Promise<void> {
    if (NESTED_CALL.test(input.callID)) return;
    const conversation = conversations.of(input.sessionID);
    const { output, content, metadata: { exit, outputPath } = {} } = result;
    const call = { ...callOf(input), exitCode: exit };
    if (typeof output !== 'string') {
      const shortened = content && (await shortenBlocks(content, (text) => conversation.shorten(call, text)));
      if (shortened) result.content = shortened;
    } else result.output = await shortenOutput(conversation, call, output, outputPath);
  }

  /**
   * Runs before each request to the model. OpenCode skips the result hook for a failed tool, so errors are shortened
   * here. Each digest is cached, so that every request has the same text.
   */
  async function beforeRequest(_: unknown, { messages }: { messages: V1Message[] }): Promise<void> {
    if (messages.length === 0) return;
    const conversation = conversations.of(messages.at(-1)!.info.sessionID);
    const failed = toolParts(messages).filter(({ state }) => typeof state.error === 'string');
    const applyDigest = ({ id, state }: ToolPart): void => {
      state.error = errorDigests.get(id) ?? state.error!;
    };
    failed.forEach(applyDigest);
    conversation.observe(messages.flatMap(entriesOf));
    for (const part of failed.filter(({ id }) => !errorDigests.has(id))) {
      const call = { tool: part.tool, id: part.callID, args: part.state.input, failed: true };
      errorDigests.set(part.id, await conversation.shorten(call, part.state.error!));
      applyDigest(part);
    }
  }

  return {
    'tool.execute.before': async (input: CallInput, output?: { args: unknown }) => {
      const refusal = await check(input, output?.args);
      // This is OpenCode's way to stop a call. The model gets the message as its result.
      if (refusal) throw new Error(refusal);
    },
    'tool.execute.after': failingOpen(setup, 'a result passed unchanged', shorten),
    'experimental.chat.messages.transform': failingOpen(setup, 'the history of a request was not read', beforeRequest),
    'experimental.text.complete': failingOpen(
      setup,
      "the model's last message was not read",
      ({ sessionID }: CallInput, { text }: { text: string }) =>
        conversations.of(sessionID).noteMessages({ type: 'model', text }),
    ),
  };
}
