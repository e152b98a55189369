import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import type { Conversation, HostCall } from '../../session/history/conversation.js';
import type { HistoryEntry } from '../../session/history/history.js';
import { type ContentBlock, shortenBlocks, textIn, withOnlyText } from '../common/blocks.js';
import { Conversations, failingOpen, type Installed, setUpPlugin } from '../common/plugin.js';
import { ENDING, PI } from './profile.js';

// So much of pi's extension interface is used.

interface Pi {
  on(name: string, hook: (event: never, scene: Scene) => unknown): void;
}

interface Scene {
  cwd: string;
  sessionManager: { getSessionId(): string };
}

interface CallEvent {
  toolName: string;
  toolCallId: string;
  /** Set if a script made the call. */
  parentToolCallId?: string;
  input: unknown;
}

interface ResultEvent extends CallEvent {
  content: ContentBlock[];
  isError?: boolean;
  details?: { fullOutputPath?: string };
  structuredContent?: { exit_code?: unknown };
}

interface Message {
  role: string;
  content?: string | (ContentBlock & { id: string; name: string; arguments?: unknown })[];
  toolName: string;
  toolCallId: string;
  isError?: boolean;
}

/** After a timeout, only this closing notice names the saved output. */
const SAVED = /\n\n\[Showing [^\n]{1,100}\. Full output: ([^\n]{1,1000}[/\\]pi-[a-z]{1,20}-[\da-f]{1,64}\.log)\]$/;

const callOf = ({ toolName, toolCallId, input }: CallEvent): HostCall => ({
  tool: toolName,
  id: toolCallId,
  args: input,
});
const textOf = ({ content = '' }: Message): string => (typeof content === 'string' ? content : textIn(content));

function entriesOf(message: Message): HistoryEntry[] {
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

/** A command can print such a notice too, so it counts only for a file of pi's own. */
function savedBy(text: string): string | undefined {
  const path = SAVED.exec(text.replace(ENDING, ''))?.[1];
  return path && dirname(path) === tmpdir() ? path : undefined;
}

async function shorten(conversation: Conversation, event: ResultEvent): Promise<ContentBlock[] | undefined> {
  const { content, isError, details, structuredContent } = event;
  const text = textIn(content);
  const [ending = '', code] = (isError && ENDING.exec(text)) || [];
  const exitCode = Number(structuredContent?.exit_code ?? code);
  const call = { ...callOf(event), failed: isError, exitCode: Number.isInteger(exitCode) ? exitCode : undefined };
  const saved = details?.fullOutputPath ?? (ending ? savedBy(text) : undefined);
  if (!saved) return shortenBlocks(content, (part) => conversation.shorten(call, part));
  const digest = await conversation.shortenSaved(call, saved);
  // The header has the exit code, but not a timeout.
  return digest === undefined ? undefined : withOnlyText(content, code ? digest : digest + ending);
}

export function start(pi: Pi, installed: Installed): void {
  const setup = setUpPlugin(PI, installed);
  const conversations = new Conversations(setup);
  const on = <Event>(
    name: string,
    consequence: string,
    hook: (conversation: Conversation, event: Event, scene: Scene) => unknown,
  ): void =>
    pi.on(
      name,
      failingOpen(setup, consequence, (event: Event, scene: Scene) =>
        hook(conversations.of(scene.sessionManager.getSessionId()), event, scene),
      ),
    );

  on(
    'context',
    'a request was not looked at',
    (conversation, { messages }: { messages: Message[] }) => void conversation.observe(messages.flatMap(entriesOf)),
  );
  on('message_end', "the model's words were not noted", (conversation, { message }: { message: Message }) => {
    if (message.role === 'assistant') conversation.noteMessages(...entriesOf(message));
  });
  // A script needs the results of its own calls as they are, and may write back what it read whole.
  on('tool_call', 'an edit was not checked', (conversation, event: CallEvent, { cwd }) => {
    const reason = event.parentToolCallId ? undefined : conversation.check(callOf(event), cwd);
    return reason ? { block: true, reason } : undefined;
  });
  on('tool_result', 'a result passed unchanged', async (conversation, event: ResultEvent) => {
    const content = event.parentToolCallId ? undefined : await shorten(conversation, event);
    return content && { content, structuredContent: event.structuredContent };
  });
}
