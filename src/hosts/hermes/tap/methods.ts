import type { EngineOptions } from '../../../engine/options.js';
import { Recent } from '../../../bounded/recent.js';
import { type Methods, ParamsError } from '../../../serve/rpc.js';
import type { Sessions } from '../../../serve/sessions.js';
import { type Look, Tap } from './tap.js';

/** Hermes tracks 64 processes at most. Past this many, the tap that was used longest ago goes. */
const MAX_TAPS = 80;

interface Write {
  tap: string;
  command?: string;
  text: string;
  at: number;
  chars: number;
}

/** The tool call whose result a look replaces. */
interface Replaced {
  session: string;
  tool: string;
  inputChars: number;
}

type Options = EngineOptions & { enabled?: boolean | undefined };

/**
 * What the Hermes plugin calls on `weir serve` to follow a process. These methods are private to the plugin.
 * They take only the options that say how to read, so tapped text reaches no summarizer or kept file.
 */
export function tapMethods(sessions: Sessions, options: Options = {}): Methods {
  const { enabled = true, budget, focus, keepPatterns, dropPatterns } = options;
  const taps = new Recent<unknown, Tap>(MAX_TAPS);
  return {
    'tap.write'(params) {
      const { tap: id, command, text, at, chars } = params as unknown as Write;
      if (typeof text !== 'string' || !Number.isSafeInteger(at) || !Number.isSafeInteger(chars))
        throw new ParamsError('tap.write needs text, at and chars');
      if (!enabled) return {};
      const tap = taps.get(id) ?? new Tap({ budget, focus, keepPatterns, dropPatterns, command });
      taps.set(id, tap);
      tap.write(text, at, chars);
      return {};
    },
    'tap.look'(params) {
      const started = performance.now();
      const tap = taps.get(params.tap);
      // A tap that is not known gives no text, as after a restart.
      if (!tap) return {};
      const { chars: outputChars, ...view } = tap.look(params as Look);
      if (params.replaces) {
        const { session, tool, inputChars } = params.replaces as Replaced;
        const facts = { mode: 'compacted', kind: 'log', reason: 'from the process tap' } as const;
        sessions.use(session).record(tool, { ...facts, inputChars, outputChars }, started);
      }
      return view;
    },
    'tap.close'(params) {
      taps.delete(params.tap);
      return {};
    },
  };
}
