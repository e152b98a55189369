// The plugin for OpenCode 2.

import { Recent } from '../../bounded/recent.js';
import type { Conversation, HostCall } from '../../session/history/conversation.js';
import { withMarkerSentences } from '../../session/system-prompt.js';
import { type ContentBlock, shortenBlocks, textIn } from '../common/blocks.js';
import { Conversations, failingOpen, type InstallInfo, setUpPlugin } from '../common/plugin.js';
import { recordsInOrder } from '../common/pruning.js';
import { shortenOutput } from './output.js';
import { OPENCODE_2, SCRIPT_TOOL, TIMEOUT_NOTICE } from './profile.js';
import { type V2Client, type V2Request, V2Sizer } from './size.js';
import { entriesOf, type V2Message, withPrunedCheckpoint, withRecords } from './v2-messages.js';

// The parts of OpenCode's plugin interface that Weir uses.

interface HookRegistry {
  hook(name: string, callback: (event: never) => unknown): Promise<unknown>;
}

interface OpenCode extends V2Client {
  location: { directory: string };
  tool: HookRegistry;
  session: HookRegistry & V2Client['session'];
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

interface V2RequestEvent extends V2Request {
  messages: V2Message[];
  options?: { maxTokens?: number };
}

/** The hooks of the requests that carry the history. A summary and a side question are no part of the conversation. */
const REQUEST_HOOKS = { context: 'prune', compaction: 'prunePart', generate: 'prunePart' } as const;
const MAX_SCRIPTS = 1000;
/** Only this closing notice names the file with a command's whole output. */
const SAVED_NOTICE = /\n\n\[showing lines \d{1,12}-\d{1,12} of \d{1,12}; full output saved to ([^\n]{1,4096})\]$/;

const callOf = ({ tool, id, input }: V2CallEvent): HostCall => ({ tool, id, args: input });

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
export async function setup(opencode: OpenCode, installed: InstallInfo): Promise<(() => void) | undefined> {
  // Version 1 calls this entry too, without the hooks of tools.
  if (!opencode.tool) return undefined;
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

  const sizer = new V2Sizer(plugin, opencode);
  const sizeOf = failingOpen(plugin, 'the size of a request is unknown', (event: V2Request) => sizer.sizeOf(event));
  for (const [name, method] of Object.entries(REQUEST_HOOKS)) {
    const beforeRequest = async (event: V2RequestEvent): Promise<void> => {
      const conversation = conversations.of(event.sessionID);
      const size = await sizeOf(event);
      const messages = withPrunedCheckpoint(event.messages, conversation, size?.limit);
      const history = messages.flatMap(entriesOf);
      const pruned = conversation[method](history, size);
      const sent = pruned.records.size > 0 ? withRecords(messages, recordsInOrder(history, pruned)) : messages;
      // Without usage, OpenCode has left the reply only the room that the stored history leaves.
      if (sent !== event.messages && pruned.fits && !size?.usage && event.options?.maxTokens)
        event.options.maxTokens = Math.max(event.options.maxTokens, size?.replyTokens ?? 0);
      event.messages = sent;
      event.system = event.system.map((part, at) =>
        at ? part : { ...part, text: withMarkerSentences(part.text, plugin) },
      );
    };
    await opencode.session.hook(name, failingOpen(plugin, 'the history of a request was not read', beforeRequest));
  }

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
