// The plugin for pi, which calls it an extension.
import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import type { Conversation, HostCall } from '../../session/history/conversation.js';
import type { HistoryEntry } from '../../session/history/history.js';
import { type ContentBlock, shortenBlocks, textIn, withOnlyText } from '../common/blocks.js';
import { Conversations, failingOpen, type InstallInfo, setUpPlugin } from '../common/plugin.js';
import { EXIT_NOTICE, PI } from './profile.js';

// The parts of pi's extension interface that Weir uses.

interface Pi {
  on(name: string, hook: (event: never, context: PiContext) => unknown): void;
}

interface PiContext {
  cwd: string;
  sessionManager: { getSessionId(): string };
}

interface PiCallEvent {
  toolName: string;
  toolCallId: string;
  /** Set if a script made the call. */
  parentToolCallId?: string;
  input: unknown;
}

interface PiResultEvent extends PiCallEvent {
  content: ContentBlock[];
  isError?: boolean;
  details?: { fullOutputPath?: string };
  structuredContent?: { exit_code?: unknown };
}

interface PiMessage {
  role: string;
  content?: string | (ContentBlock & { id: string; name: string; arguments?: unknown })[];
  toolName: string;
  toolCallId: string;
  isError?: boolean;
}

/** After a timeout, only this closing notice names the saved output. */
const SAVED_NOTICE =
  /\n\n\[Showing [^\n]{1,100}\. Full output: ([^\n]{1,1000}[/\\]pi-[a-z]{1,20}-[\da-f]{1,64}\.log)\]$/;

const callOf = ({ toolName, toolCallId, input }: PiCallEvent): HostCall => ({
  tool: toolName,
  id: toolCallId,
  args: input,
});
const textOf = ({ content = '' }: PiMessage): string => (typeof content === 'string' ? content : textIn(content));

function entriesOf(message: PiMessage): HistoryEntry[] {
  const { role, content, toolName: tool, toolCallId: id, isError: failed } = message;
  const text = textOf(message);
  if (role === 'toolResult') return [{ type: 'result', id, tool, args: undefined, text, failed }];
  if (role !== 'assistant') return [{ type: role === 'user' ? 'user' : 'system', text }];
  const calls = Array.isArray(content) ? content.filter(({ type }) => type === 'toolCall') : [];
  return [
    { type: 'model', text },
    ...calls.map(({ id, name, arguments: args }) => ({ type: 'call' as const, id, tool: name, args })),
  ];
}

/**
 * The path in pi's notice of saved output. A command can print such a notice too, so only pi's own temp files count.
 */
function savedPathIn(text: string): string | undefined {
  const path = SAVED_NOTICE.exec(text.replace(EXIT_NOTICE, ''))?.[1];
  return path && dirname(path) === tmpdir() ? path : undefined;
}

async function shorten(conversation: Conversation, event: PiResultEvent): Promise<ContentBlock[] | undefined> {
  const { content, isError, details, structuredContent } = event;
  const text = textIn(content);
  const [exitNotice = '', code] = (isError && EXIT_NOTICE.exec(text)) || [];
  const exitCode = Number(structuredContent?.exit_code ?? code);
  const call = { ...callOf(event), failed: isError, exitCode: Number.isInteger(exitCode) ? exitCode : undefined };
  const savedPath = details?.fullOutputPath ?? (exitNotice ? savedPathIn(text) : undefined);
  if (!savedPath) return shortenBlocks(content, (part) => conversation.shorten(call, part));
  const digest = await conversation.shortenSaved(call, savedPath);
  // The header has the exit code, but not a timeout.
  return digest === undefined ? undefined : withOnlyText(content, code ? digest : digest + exitNotice);
}

export function start(pi: Pi, installed: InstallInfo): void {
  const setup = setUpPlugin(PI, installed);
  const conversations = new Conversations(setup);
  const on = <Event>(
    name: string,
    consequence: string,
    hook: (conversation: Conversation, event: Event, context: PiContext) => unknown,
  ): void =>
    pi.on(
      name,
      failingOpen(setup, consequence, (event: Event, context: PiContext) =>
        hook(conversations.of(context.sessionManager.getSessionId()), event, context),
      ),
    );

  on(
    'context',
    'the history of a request was not read',
    (conversation, { messages }: { messages: PiMessage[] }) => void conversation.observe(messages.flatMap(entriesOf)),
  );
  on('message_end', "the model's last message was not read", (conversation, { message }: { message: PiMessage }) => {
    if (message.role === 'assistant') conversation.noteMessages(...entriesOf(message));
  });
  // A script needs the results of its own calls as they are, and may write back what it read whole.
  on('tool_call', 'an edit was not checked', (conversation, event: PiCallEvent, { cwd }) => {
    const reason = event.parentToolCallId ? undefined : conversation.check(callOf(event), cwd);
    return reason ? { block: true, reason } : undefined;
  });
  on('tool_result', 'a result passed unchanged', async (conversation, event: PiResultEvent) => {
    const content = event.parentToolCallId ? undefined : await shorten(conversation, event);
    return content && { content, structuredContent: event.structuredContent };
  });
}
