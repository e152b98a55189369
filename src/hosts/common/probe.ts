// Runs inside a host that `doctor` has started, once the host has loaded the plugin. It starts a second copy of the
// plugin, and sends a large result through that one's hook, so no model is needed.

import { writeFileSync } from 'node:fs';
import { type ContentBlock, textIn } from './blocks.js';

export interface Probe {
  inputChars: number;
  /** Null unless the result was shortened and kept its error. */
  outputChars: number | null;
}

type Hooks = Record<string, ((...args: unknown[]) => Promise<unknown>) | undefined>;
type Start = (host: object) => Promise<unknown>;

const FAILURE = 'ERROR db: connection refused';
const ROUTINE_LINES = 5000;
const input = { command: 'make' };

/** By host and entry. Each gives the text that the model would get. */
const CALLERS: Record<string, (start: Start, text: string) => Promise<string>> = {
  async 'opencode start'(start, output) {
    const result = { output, metadata: { exit: 1 } };
    const hooks = (await start({ directory: '.' })) as Hooks;
    await hooks['tool.execute.after']?.({ tool: 'bash', sessionID: 'probe', callID: 'probe', args: input }, result);
    return result.output;
  },
  async 'opencode setup'(start, text) {
    const hooks: Hooks = {};
    const domain = { hook: (name: string, hook: Hooks[string]) => (hooks[name] = hook) };
    await start({ tool: domain, session: domain, event: { subscribe: () => [] } });
    const result = { content: [{ type: 'text', text }], metadata: { exit: 1 } };
    const event = { tool: 'shell', sessionID: 'probe', messageID: 'probe', id: 'probe', input, result };
    await hooks['execute.after']?.(event);
    return textIn(event.result.content);
  },
  async 'pi start'(start, text) {
    const hooks: Hooks = {};
    await start({ on: (name: string, hook: Hooks[string]) => (hooks[name] = hook) });
    const event = { toolName: 'bash', toolCallId: 'probe', input, content: [{ type: 'text', text }] };
    const changed = await hooks.tool_result?.(event, { sessionManager: { getSessionId: () => 'probe' } });
    return textIn(((changed ?? event) as { content: ContentBlock[] }).content);
  },
};

/** Writes a `Probe` to the file `report`. */
export async function probe(caller: string, start: Start, report: string): Promise<void> {
  const routine = Array.from({ length: ROUTINE_LINES }, (_, job) => `INFO handled job ${job}\n`).join('');
  const result = `${routine}${FAILURE}\n${routine}`;
  const output = await CALLERS[caller]!(start, result);
  const isShortened = output.length < result.length && output.includes(FAILURE);
  const found: Probe = { inputChars: result.length, outputChars: isShortened ? output.length : null };
  writeFileSync(report, JSON.stringify(found));
}
