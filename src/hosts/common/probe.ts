// Run by `doctor`: loads an installed plugin as its host would, and sends a large result through its hook.

import { readFileSync } from 'node:fs';

export interface Probe {
  inputChars: number;
  /** Unset unless the result was shortened and kept its error. */
  outputChars: number | undefined;
  messages: string[];
}

type Hooks = Record<string, ((...args: unknown[]) => Promise<unknown>) | undefined>;
type Load = (host: object) => Promise<Hooks>;

const FAILURE = 'ERROR db: connection refused';
const args = { command: 'make' };

/** Each gives the text that the model would get. */
const HOSTS: Record<string, (load: Load, text: string) => Promise<string>> = {
  async opencode(load, output) {
    const result = { output, metadata: { exit: 1 } };
    const hooks = await load({ directory: '.' });
    await hooks['tool.execute.after']?.({ tool: 'bash', sessionID: 'probe', callID: 'probe', args }, result);
    return result.output;
  },
  async pi(load, text) {
    const hooks: Hooks = {};
    await load({ on: (name: string, hook: Hooks[string]) => (hooks[name] = hook) });
    const event = { toolName: 'bash', toolCallId: 'probe', input: args, content: [{ type: 'text', text }] };
    const changed = await hooks.tool_result?.(event, { sessionManager: { getSessionId: () => 'probe' } });
    return ((changed ?? event) as typeof event).content[0]!.text;
  },
};

const [name = '', loader = ''] = process.argv.slice(2);
// Node would not take a lone .js file for a module, as the hosts do.
const { default: weir } = await import(`data:text/javascript;base64,${readFileSync(loader, 'base64')}`);
const messages: string[] = [];
const weirLog = (message: string): unknown => messages.push(message.replace(/^weir: /, ''));
const routine = Array.from({ length: 5000 }, (_, job) => `INFO handled job ${job}\n`).join('');
const input = `${routine}${FAILURE}\n${routine}`;
const output = await HOSTS[name]!((host) => weir(host, { weirLog }), input);
const isShortened = output.length < input.length && output.includes(FAILURE);
const probe: Probe = { inputChars: input.length, outputChars: isShortened ? output.length : undefined, messages };
console.log(JSON.stringify(probe));
