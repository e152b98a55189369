// The plugin for pi, which calls it an extension.
import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import type { Conversation, HostCall } from '../../session/history/conversation.js';
import type { RequestSize } from '../../session/history/pruning.js';
import { type ContentBlock, shortenBlocks, textIn, withOnlyText } from '../common/blocks.js';
import { Conversations, failingOpen, type InstallInfo, setUpPlugin } from '../common/plugin.js';
import { logMissingLimit } from '../common/pruning.js';
import { entriesOf, type PiMessage, usageIn, withRecords, withSentences } from './messages.js';
import { EXIT_NOTICE, PI } from './profile.js';

// The parts of pi's extension interface that Weir uses.

interface Pi {
  on(name: string, hook: (event: never, context: PiContext) => unknown): void;
  getSettings?(): { compaction?: PiReserve & { modelOverrides?: Record<string, PiReserve> } };
  getActiveTools?(): string[];
  getAllTools?(): { name: string; description: string; parameters: unknown }[];
}

interface PiReserve {
  reserveTokens?: number;
}

interface PiContext {
  cwd: string;
  model?: { provider: string; id: string; contextWindow?: number };
  sessionManager: { getSessionId(): string; buildSessionProjection?(): { messages: PiMessage[] } };
  getSystemPrompt?(): string;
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

interface PiCompactionEvent {
  reason?: string;
  preparation: Record<'messagesToSummarize' | 'turnPrefixMessages', PiMessage[]>;
}

/** The tokens that pi keeps free by default. */
const RESERVE = 16_384;
/** After a timeout, only this closing notice names the saved output. */
const SAVED_NOTICE =
  /\n\n\[Showing [^\n]{1,100}\. Full output: ([^\n]{1,1000}[/\\]pi-[a-z]{1,20}-[\da-f]{1,64}\.log)\]$/;

const callOf = ({ toolName, toolCallId, input }: PiCallEvent): HostCall => ({
  tool: toolName,
  id: toolCallId,
  args: input,
});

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

/** The size in tokens at which pi would compact. */
function limitOf(pi: Pi, { model }: PiContext): number | undefined {
  if (!model?.contextWindow) return undefined;
  const { reserveTokens = RESERVE, modelOverrides } = pi.getSettings?.().compaction ?? {};
  return model.contextWindow - (modelOverrides?.[`${model.provider}/${model.id}`]?.reserveTokens ?? reserveTokens);
}

/** The size of the system prompt and of the tools' definitions. */
function otherCharsOf(pi: Pi, context: PiContext): number {
  const active = new Set(pi.getActiveTools?.());
  const tools = (pi.getAllTools?.() ?? []).filter(({ name }) => active.has(name));
  const definitions = tools.map(({ name, description, parameters }) => ({ name, description, parameters }));
  return JSON.stringify([context.getSystemPrompt?.(), definitions]).length;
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

  const sizeOf = (context: PiContext, messages: PiMessage[]): RequestSize => {
    const limit = limitOf(pi, context);
    if (limit === undefined) logMissingLimit(setup, 'pi gives no contextWindow for the model');
    return {
      limit,
      window: context.model?.contextWindow,
      usage: usageIn(messages),
      otherChars: otherCharsOf(pi, context),
    };
  };

  on('context', 'a request was not pruned', (conversation, { messages }: { messages: PiMessage[] }, context) => {
    const pruned = withRecords(messages, (history) => conversation.prune(history, sizeOf(context, messages)));
    // The messages are pi's copies for this request. Given other objects, pi would merge its system messages.
    for (const [at, message] of messages.entries()) Object.assign(message, pruned[at]);
  });
  on('session_before_compact', 'a summary was not pruned', (conversation, event: PiCompactionEvent, context) => {
    const { reason, preparation } = event;
    const stored = context.sessionManager.buildSessionProjection?.().messages ?? [];
    const messages = stored.filter(({ role }) => role !== 'system');
    const size = sizeOf(context, messages);
    // pi checks the size before Weir sees a request, so a large result can take it past the limit between two batches.
    if (reason === 'threshold' && messages.length > 0) {
      const { isNewBatch, fits } = conversation.prune(messages.flatMap(entriesOf), size);
      if (isNewBatch && fits) return { cancel: true };
    }
    for (const part of ['messagesToSummarize', 'turnPrefixMessages'] as const)
      preparation[part] = withRecords(preparation[part], (history) =>
        conversation.prunePart(history, { limit: size.limit }),
      );
    return undefined;
  });
  // A prompt returned from `before_agent_start` would hide the changes that pi and other extensions make after it.
  on('context_with_system', 'the markers were not explained', (_, { messages }: { messages: PiMessage[] }) => ({
    messages: withSentences(messages, setup),
  }));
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
