import type { Conversation, HostCall } from '../../session/history/conversation.js';
import { SHELL_NOTE } from './profile.js';

/** What the model should get for a tool's output. `saved` is the file with the whole, if OpenCode has cut it. */
export async function shortenOutput(
  conversation: Conversation,
  call: HostCall,
  output: string,
  saved: string | undefined,
): Promise<string> {
  if (!saved) return (await conversation.shorten(call, output)) ?? output;
  const digest = await conversation.shortenSaved(call, saved);
  // The file does not tell of a timeout.
  return digest === undefined ? output : digest + (SHELL_NOTE.exec(output)?.[0] ?? '');
}
