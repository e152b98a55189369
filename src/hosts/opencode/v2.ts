// The plugin for OpenCode 2.

import { Recent } from '../../bounded/recent.js';
import type { Conversation, HostCall } from '../../session/history/conversation.js';
import type { HistoryEntry } from '../../session/history/history.js';
import { type ContentBlock, shortenBlocks, textIn } from '../common/blocks.js';
import { Conversations, failingOpen, type InstallInfo, setUpPlugin } from '../common/plugin.js';
import { shortenOutput } from './output.js';
import { OPENCODE_2, SCRIPT_TOOL, TIMEOUT_NOTICE } from './profile.js';

// The parts of OpenCode's plugin interface that Weir uses.

interface HookRegistry {
  hook(name: string, callback: (event: never) => unknown): Promise<unknown>;
}

interface OpenCode {
  location: { directory: string };
  tool: HookRegistry;
  session: HookRegistry;
  event: {
    subscribe(options: {
      types: string[];
      signal: AbortSignal;
    }): AsyncIterable<{ data: { sessionID: string; text: string } }>;
  };
}

interface V2CallEvent {
  tool: string;
  sessionID: string;
  messageID: string;
  id: string;
  input: unknown;
}

interface V2Result {
  content: ContentBlock[];
  metadata?: { exit?: number; truncated?: boolean; error?: boolean };
}

interface V2ResultEvent extends V2CallEvent {
  result?: V2Result;
  /** If the error has a nested `error` as its cause, the model gets the message of that cause instead. */
  error?: { message: string; error?: unknown };
}

type StoredResult =
  | { type: 'text'; value: string }
  | { type: 'content'; value: ContentBlock[] }
  | { type: 'error'; value: { error?: { message?: string } } }
  | { type: 'json'; value: unknown };

interface V2Message {
  role: string;
  /** Missing on a message that OpenCode itself wrote in the user's role. */
  metadata?: object;
  content: (ContentBlock & { id: string; name: string; input?: unknown; result?: StoredResult })[];
}

const MAX_SCRIPTS = 1000;
/** Only this closing notice names the file with a command's whole output. */
const SAVED_NOTICE = /\n\n\[showing lines \d{1,12}-\d{1,12} of \d{1,12}; full output saved to ([^\n]{1,4096})\]$/;

const callOf = ({ tool, id, input }: V2CallEvent): HostCall => ({ tool, id, args: input });

function textOf({ type, value }: StoredResult): string {
  if (type === 'text') return value;
  if (type === 'content') return textIn(value);
  return (type === 'error' && value?.error?.message) || JSON.stringify(value);
}

function entriesOf({ role, metadata, content }: V2Message): HistoryEntry[] {
  const speaker = role === 'assistant' ? 'model' : role === 'user' && metadata ? 'user' : 'system';
  const entries: HistoryEntry[] = [{ type: speaker, text: textIn(content) }];
  for (const { type, id, name: tool, input: args, result } of content) {
    if (type === 'tool-call') entries.push({ type: 'call', id, tool, args });
    else if (result)
      entries.push({ type: 'result', id, tool, args, text: textOf(result), failed: result.type === 'error' });
  }
  return entries;
}

/** A command's output is the first block. The other blocks are OpenCode's notices, such as how the command ended. */
async function shortenCommand(
  conversation: Conversation,
  call: HostCall,
  { content, metadata }: V2Result,
): Promise<ContentBlock[]> {
  const output = textIn(content.slice(0, 1));
  // A command can print such a notice too, but after a cut the last one is OpenCode's.
  const savedPath = metadata?.truncated ? SAVED_NOTICE.exec(output.replace(TIMEOUT_NOTICE, ''))?.[1] : undefined;
  const text = await shortenOutput(conversation, { ...call, exitCode: metadata?.exit }, output, savedPath);
  return [{ type: 'text', text }, ...content.slice(1)];
}

async function shorten(conversation: Conversation, event: V2ResultEvent): Promise<void> {
  const { result, error } = event;
  const call = { ...callOf(event), failed: error ? true : result?.metadata?.error };
  if (error && !error.error) error.message = (await conversation.shorten(call, error.message)) ?? error.message;
  if (!result) return;
  const content =
    call.tool === 'shell'
      ? await shortenCommand(conversation, call, result)
      : await shortenBlocks(result.content, (text) => conversation.shorten(call, text));
  if (content) event.result = { ...result, content };
}

/** Returns the function that OpenCode calls to stop the plugin. */
export async function setup(opencode: OpenCode, installed: InstallInfo): Promise<() => void> {
  const plugin = setUpPlugin(OPENCODE_2, installed);
  const conversations = new Conversations(plugin);

  // A script's calls carry the script's own id, or one made from the message's if the script runs on a schedule.
  const scripts = new Recent<string, true>(MAX_SCRIPTS);
  const isFromScript = ({ tool, messageID, id }: V2CallEvent): boolean =>
    tool !== SCRIPT_TOOL && (scripts.has(messageID + id) || id.startsWith(`call_${messageID}_`));

  const check = failingOpen(plugin, 'an edit was not checked', (event: V2CallEvent) => {
    if (event.tool === SCRIPT_TOOL) scripts.set(event.messageID + event.id, true);
    const id = isFromScript(event) ? `${event.id}/script` : event.id;
    return conversations.of(event.sessionID).check({ ...callOf(event), id }, opencode.location.directory);
  });
  await opencode.tool.hook('execute.before', async (event: V2CallEvent) => {
    const refusal = await check(event);
    // This is OpenCode's way to stop a call. The model gets the message as its result.
    if (refusal) throw new Error(refusal);
  });
  await opencode.tool.hook(
    'execute.after',
    failingOpen(plugin, 'a result passed unchanged', async (event: V2ResultEvent) => {
      // A script needs the results of its calls as they are.
      if (!isFromScript(event)) await shorten(conversations.of(event.sessionID), event);
    }),
  );
  await opencode.session.hook(
    'context',
    failingOpen(
      plugin,
      'the history of a request was not read',
      (event: { sessionID: string; messages: V2Message[] }) =>
        void conversations.of(event.sessionID).observe(event.messages.flatMap(entriesOf)),
    ),
  );

  const stopping = new AbortController();
  const readModelText = failingOpen(plugin, "the model's last message was not read", async () => {
    for await (const { data } of opencode.event.subscribe({ types: ['session.text.ended'], signal: stopping.signal })) {
      // Events come from the sessions of other folders too.
      conversations.get(data.sessionID)?.noteMessages({ type: 'model', text: data.text });
    }
  });
  void readModelText();
  return () => stopping.abort();
}
