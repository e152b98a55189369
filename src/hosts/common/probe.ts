// Runs inside a host that `doctor` has started, once the host has loaded the plugin. It starts a second instance of the
// plugin and sends a large result through that instance's hook, so no model is needed.

import { writeFileSync } from 'node:fs';
import { type ContentBlock, textIn } from './blocks.js';

export interface ProbeResult {
  inputChars: number;
  /** Null unless the result was shortened and kept its error. */
  outputChars: number | null;
}

type HookTable = Record<string, ((...args: unknown[]) => Promise<unknown>) | undefined>;
type StartPlugin = (host: object) => Promise<unknown>;

const FAILURE = 'ERROR db: connection refused';
const ROUTINE_LINES = 5000;
const input = { command: 'make' };

/** Mock hosts, keyed by host name and entry point. Each returns the text that the model would get. */
const MOCK_HOSTS: Record<string, (start: StartPlugin, text: string) => Promise<string>> = {
  async 'opencode start'(start, output) {
    const result = { output, metadata: { exit: 1 } };
    const hooks = (await start({ directory: '.', client: { config: { providers: () => {} } } })) as HookTable;
    await hooks['tool.execute.after']?.({ tool: 'bash', sessionID: 'probe', callID: 'probe', args: input }, result);
    return result.output;
  },
  async 'opencode setup'(start, text) {
    const hooks: HookTable = {};
    const domain = { hook: (name: string, hook: HookTable[string]) => (hooks[name] = hook) };
    await start({ tool: domain, session: domain, model: { list: () => {} }, event: { subscribe: () => [] } });
    const result = { content: [{ type: 'text', text }], metadata: { exit: 1 } };
    const event = { tool: 'shell', sessionID: 'probe', messageID: 'probe', id: 'probe', input, result };
    await hooks['execute.after']?.(event);
    return textIn(event.result.content);
  },
  async 'pi start'(start, text) {
    const hooks: HookTable = {};
    await start({ on: (name: string, hook: HookTable[string]) => (hooks[name] = hook) });
    const event = { toolName: 'bash', toolCallId: 'probe', input, content: [{ type: 'text', text }] };
    const changed = await hooks.tool_result?.(event, { sessionManager: { getSessionId: () => 'probe' } });
    return textIn(((changed ?? event) as { content: ContentBlock[] }).content);
  },
};

/** Writes a `ProbeResult` to the file `report`. */
export async function probe(hostAndEntry: string, start: StartPlugin, report: string): Promise<void> {
  const routine = Array.from({ length: ROUTINE_LINES }, (_, job) => `INFO handled job ${job}\n`).join('');
  const result = `${routine}${FAILURE}\n${routine}`;
  const output = await MOCK_HOSTS[hostAndEntry]!(start, result);
  const isShortened = output.length < result.length && output.includes(FAILURE);
  const probeResult: ProbeResult = { inputChars: result.length, outputChars: isShortened ? output.length : null };
  writeFileSync(report, JSON.stringify(probeResult));
}
