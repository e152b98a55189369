// The plugin for OpenCode 1.

import { Recent } from '../../bounded/recent.js';
import { parseTotals } from '../../engine/comparison/totals.js';
import { cleanLine } from '../../input/terminal.js';
import type { Conversation, HostCall } from '../../session/history/conversation.js';
import { type HistoryEntry, intentAt } from '../../session/history/history.js';
import { withMarkerSentences } from '../../session/system-prompt.js';
import { partsOf } from '../../signals/identity.js';
import { type ContentBlock, shortenBlocks } from '../common/blocks.js';
import { Conversations, failingOpen, type InstallInfo, setUpPlugin } from '../common/plugin.js';
import { recordsInOrder } from '../common/pruning.js';
import { shortenOutput } from './output.js';
import { OPENCODE_1 } from './profile.js';
import { type V1Client, type V1Config, type V1MessageInfo, V1Sizer } from './size.js';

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
  state: {
    input?: unknown;
    output?: string;
    error?: string;
    metadata?: V1Result['metadata'];
    attachments?: unknown[];
    time?: { compacted?: number };
  };
}

interface V1Message {
  info: V1MessageInfo;
  parts: (ToolPart | { type: 'text'; text: string; synthetic?: boolean })[];
}

const MAX_ERROR_DIGESTS = 1000;
/** Matches the id of a call made by a script. A script needs its results unchanged. */
const NESTED_CALL = /\/\d{1,9}$/;

/** Test runners print a few lines of timing below their totals. */
const LINES_FROM_TOTALS = 6;
/** The end of JSON, of markup or of the notice of a timeout. */
const CLOSING_BRACKET = /(?:[>\]}]|\n(?:[\]}]|<\/\w{1,40}>)\n)$/;

/**
 * When a command exits, OpenCode drops the output that it has not read yet, from its result and its saved file alike.
 * That leaves no sign, so a long output counts as whole only if it ends in a closing bracket or a tool's totals.
 */
function showsItsEnd(output: string): boolean {
  if (CLOSING_BRACKET.test(output)) return true;
  const lastLines = output.trimEnd().split('\n').slice(-LINES_FROM_TOTALS);
  return output.endsWith('\n') && lastLines.some((line) => parseTotals(partsOf(cleanLine(line)).body));
}

const callOf = ({ tool, callID, args }: CallInput): HostCall => ({ tool, id: callID, args });
const toolParts = (messages: V1Message[]): ToolPart[] =>
  messages.flatMap(({ parts }) => parts.filter((part) => part.type === 'tool'));

/** OpenCode's own pruning blanks a result, and marks it with a time. */
const hasResult = ({ state }: ToolPart): boolean => !state.time?.compacted;

function entriesOf({ info, parts }: V1Message): HistoryEntry[] {
  const textOf = (isSynthetic: boolean): string =>
    parts.map((part) => (part.type === 'text' && Boolean(part.synthetic) === isSynthetic ? part.text : '')).join(' ');
  const entries: HistoryEntry[] = [
    { type: info.role === 'user' ? 'user' : 'model', text: textOf(false) },
    { type: 'system', text: textOf(true) },
  ];
  for (const part of parts.filter((part) => part.type === 'tool')) {
    const { input, output, error, metadata, attachments } = part.state;
    const call = { id: part.callID, tool: part.tool, args: input };
    const facts = {
      failed: Boolean(error),
      exitCode: metadata?.exit ?? undefined,
      isPinned: Boolean(attachments?.length),
    };
    entries.push({ type: 'call', ...call });
    if (hasResult(part)) entries.push({ type: 'result', ...call, text: output ?? error ?? '', ...facts });
  }
  return entries;
}

export function start({ directory, client }: { directory: string; client?: V1Client }, installed: InstallInfo): object {
  const setup = setUpPlugin(OPENCODE_1, installed);
  const conversations = new Conversations(setup);
  const errorDigests = new Recent<string, string | undefined>(MAX_ERROR_DIGESTS);
  const sizer = new V1Sizer(setup, client);
  const sizeOf = failingOpen(setup, 'the size of a request is unknown', (infos: V1MessageInfo[]) =>
    sizer.sizeOf(infos),
  );
  /** The sessions whose next request is for a summary, and holds only a part of the history. */
  const summarizing = new Set<string>();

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
    } else {
      const mayLackEnd = exit !== undefined && outputPath !== undefined && !showsItsEnd(output);
      result.output = await shortenOutput(conversation, { ...call, mayLackEnd }, output, outputPath);
    }
  }

  /**
   * OpenCode skips the result hook for a failed tool, so errors are shortened in each request. A digest depends only on
   * its error and on the history before it, so that a resumed session gets the same text.
   */
  async function shortenErrors(conversation: Conversation, messages: V1Message[]): Promise<void> {
    for (const [at, message] of messages.entries()) {
      for (const { id, tool, callID, state } of toolParts([message])) {
        if (typeof state.error !== 'string') continue;
        if (!errorDigests.has(id)) {
          const intent = setup.useIntent ? intentAt(messages.slice(0, at + 1).flatMap(entriesOf)) : undefined;
          const call = { tool, id: callID, args: state.input, failed: true, intent, dedupe: false };
          const { text } = await conversation.compact({ ...call, result: state.error });
          errorDigests.set(id, text === state.error ? undefined : text);
        }
        state.error = errorDigests.get(id) ?? state.error;
      }
    }
  }

  /** Runs before each request to the model, on OpenCode's copy of the history. */
  async function beforeRequest(_: unknown, { messages }: { messages: V1Message[] }): Promise<void> {
    // Only a summary can have no messages, and then nothing names its session.
    if (messages.length === 0) return summarizing.clear();
    const { sessionID } = messages.at(-1)!.info;
    const isSummary = summarizing.delete(sessionID);
    const conversation = conversations.of(sessionID);
    const size = await sizeOf(messages.map(({ info }) => info));
    // The budget of an error's digest follows from the window, in the first request of a resumed session too.
    conversation.setWindow(size?.window);
    await shortenErrors(conversation, messages);
    const history = messages.flatMap(entriesOf);
    const pruned = isSummary ? conversation.prunePart(history, size) : conversation.prune(history, size);
    const records = recordsInOrder(history, pruned);
    for (const { state } of toolParts(messages).filter(hasResult)) {
      const record = records.shift();
      if (record) state[state.output === undefined ? 'error' : 'output'] = record;
    }
  }

  return {
    config: failingOpen(setup, "OpenCode's settings were not read", (config: V1Config) => sizer.configure(config)),
    'tool.execute.before': async (input: CallInput, output?: { args: unknown }) => {
      const refusal = await check(input, output?.args);
      // This is OpenCode's way to stop a call. The model gets the message as its result.
      if (refusal) throw new Error(refusal);
    },
    'tool.execute.after': failingOpen(setup, 'a result passed unchanged', shorten),
    'experimental.chat.messages.transform': failingOpen(setup, 'the history of a request was not read', beforeRequest),
    'experimental.session.compacting': async ({ sessionID }: CallInput) => void summarizing.add(sessionID),
    'experimental.chat.system.transform': failingOpen(
      setup,
      'the markers were not explained',
      (_: unknown, { system }: { system: string[] }) => {
        if (system[0]) system[0] = withMarkerSentences(system[0], setup);
      },
    ),
    'experimental.text.complete': failingOpen(
      setup,
      "the model's last message was not read",
      ({ sessionID }: CallInput, { text }: { text: string }) =>
        conversations.of(sessionID).noteMessages({ type: 'model', text }),
    ),
  };
}
