// The requests that the Hermes plugin sends about a tap, which follows the whole output of one process. `tap.write`
// adds output, and `tap.look` asks for a digest of it.
import { Recent } from '../../../bounded/recent.js';
import type { EngineOptions } from '../../../engine/options.js';
import { type Methods, ParamsError } from '../../../serve/rpc.js';
import type { Sessions } from '../../../serve/sessions.js';
import { withMarkerSentences } from '../../../session/system-prompt.js';
import { type LookRequest, type TapChunk, Tap } from './tap.js';

/** Hermes tracks 64 processes at most. Beyond this many taps, the least recently used one is dropped. */
const MAX_TAPS = 80;
/** As in plugin/settings.py. It changes whenever an installed plugin would no longer be safe with this engine. */
const PLUGIN_PROTOCOL = '3';
/** Every version of the plugin sets all of these, so they show that a plugin has started this server. */
const PLUGIN_VARIABLES = ['WEIR_TAP', 'WEIR_DEADLINE_SECONDS', 'WEIR_LLM_DEADLINE_SECONDS'];

interface TapCall {
  session: string;
  tool: string;
}

type TapOptions = EngineOptions & { enabled?: boolean | undefined };

/** The plugin logs the error, and passes every result unchanged. */
function checkPluginProtocol(env: NodeJS.ProcessEnv): void {
  if (PLUGIN_VARIABLES.every((name) => env[name]) && env.WEIR_PLUGIN_PROTOCOL !== PLUGIN_PROTOCOL)
    throw new Error('the Hermes plugin is from another version of Weir; run `weir hermes install` again');
}

/**
 * The methods of `weir serve` with which the Hermes plugin follows a process. They are private to the plugin. Only the
 * reading options are passed on, so a process's output never reaches the summarizer.
 */
export function tapMethods(sessions: Sessions, options: TapOptions = {}): Methods {
  checkPluginProtocol(process.env);
  const { enabled = true, budget, focus, keepPatterns, dropPatterns } = options;
  const taps = new Recent<unknown, Tap>(MAX_TAPS);
  return {
    /** What the plugin needs to know before it rewrites a request to the model. */
    'request.settings': () => ({
      sentences: withMarkerSentences('', sessions.setup),
      prunes: sessions.setup.enabled && sessions.setup.prune,
    }),
    'tap.write'(params) {
      const {
        tap: id,
        command,
        intent,
        foreground = false,
        ...chunk
      } = params as unknown as TapChunk & Record<'tap' | 'command' | 'intent', string> & { foreground?: boolean };
      if (typeof chunk.text !== 'string' || ![chunk.at, chunk.chars].every(Number.isSafeInteger))
        throw new ParamsError('tap.write needs text, at and chars');
      if (!enabled) return {};
      const tap =
        taps.get(id) ??
        new Tap({ budget, focus, keepPatterns, dropPatterns, command, intent }, sessions.setup.copyFolder, foreground);
      taps.set(id, tap);
      tap.write(chunk);
      return {};
    },
    /** Returns no text for an unknown tap, as after a restart, or for a tool whose results are never changed. */
    'tap.look'(params) {
      const { session, tool } = params as unknown as TapCall;
      const toolBudget = sessions.use(session).budgetOf(tool);
      return (toolBudget < Infinity && taps.get(params.tap)?.look(params as LookRequest, toolBudget)) || {};
    },
    /**
     * Takes the finished result, after the plugin has checked it for secrets. The session records it and may still
     * change it.
     */
    'tap.shown'(params) {
      const started = performance.now();
      const { session: name, text: look, ...call } = params as unknown as TapCall & { result: string; text: string };
      const session = sessions.use(name);
      const text = session.noteShown(call, look);
      const facts = { mode: 'compacted', kind: 'log', reason: 'from the process tap' } as const;
      session.record(call.tool, { ...facts, inputChars: call.result.length, outputChars: text.length }, started);
      return { text };
    },
    'tap.close'(params) {
      taps.delete(params.tap);
      return {};
    },
  };
}
