import { Recent } from '../../../bounded/recent.js';
import type { EngineOptions } from '../../../engine/options.js';
import { type Methods, ParamsError } from '../../../serve/rpc.js';
import type { Sessions } from '../../../serve/sessions.js';
import { type Look, type Piece, Tap } from './tap.js';

/** Hermes tracks 64 processes at most. Past this many, the tap that was used longest ago goes. */
const MAX_TAPS = 80;
/** As in plugin/settings.py. It changes whenever an installed plugin would no longer be safe with this engine. */
const PLUGIN_PROTOCOL = '3';
/** Every plugin sets all of these, also the first, which named no protocol. */
const PLUGIN_VARIABLES = ['WEIR_TAP', 'WEIR_DEADLINE_SECONDS', 'WEIR_LLM_DEADLINE_SECONDS'];

interface Call {
  session: string;
  tool: string;
}

type Options = EngineOptions & { enabled?: boolean | undefined };

/** The plugin logs this, and passes every result unchanged. */
function refuseOtherPlugin(env: NodeJS.ProcessEnv): void {
  if (PLUGIN_VARIABLES.every((name) => env[name]) && env.WEIR_PLUGIN_PROTOCOL !== PLUGIN_PROTOCOL)
    throw new Error('the Hermes plugin is from another version of Weir; run `weir hermes install` again');
}

/**
 * What the Hermes plugin calls on `weir serve` to follow a process. These methods are private to the plugin.
 * They take only the options that say how to read, so a stream reaches no summarizer.
 */
export function tapMethods(sessions: Sessions, options: Options = {}): Methods {
  refuseOtherPlugin(process.env);
  const { enabled = true, budget, focus, keepPatterns, dropPatterns } = options;
  const taps = new Recent<unknown, Tap>(MAX_TAPS);
  return {
    'tap.write'(params) {
      const {
        tap: id,
        command,
        intent,
        ...piece
      } = params as unknown as Piece & Record<'tap' | 'command' | 'intent', string>;
      if (typeof piece.text !== 'string' || ![piece.at, piece.chars].every(Number.isSafeInteger))
        throw new ParamsError('tap.write needs text, at and chars');
      if (!enabled) return {};
      const tap =
        taps.get(id) ??
        new Tap({ budget, focus, keepPatterns, dropPatterns, command, intent }, sessions.setup.copyFolder);
      taps.set(id, tap);
      tap.write(piece);
      return {};
    },
    /** Gives no text for a tap that is not known, as after a restart, or for a tool whose results are never changed. */
    'tap.look'(params) {
      const { session, tool } = params as unknown as Call;
      const room = sessions.use(session).budgetOf(tool);
      return (room < Infinity && taps.get(params.tap)?.look(params as Look, room)) || {};
    },
    /** The result that a look has become, once the plugin has checked it. The session counts it and has the last word. */
    'tap.shown'(params) {
      const started = performance.now();
      const { session: name, text: look, ...call } = params as unknown as Call & { result: string; text: string };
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
