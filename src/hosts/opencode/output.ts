import type { Conversation, HostCall } from '../../session/history/conversation.js';
import { TIMEOUT_NOTICE } from './profile.js';

/**
 * Returns the text that the model should get. `savedPath` is the file with the full output, if OpenCode truncated it.
 */
export async function shortenOutput(
  conversation: Conversation,
  call: HostCall,
  output: string,
  savedPath: string | undefined,
): Promise<string> {
  if (!savedPath) return (await conversation.shorten(call, output)) ?? output;
  const digest = await conversation.shortenSaved(call, savedPath);
  // The saved file lacks the notice of a timeout, so it is copied from the truncated output.
  return digest === undefined ? output : digest + (TIMEOUT_NOTICE.exec(output)?.[0] ?? '');
}
