import type { EngineOptions } from '../../options.js';
import { Recent } from '../../session/recent.js';
import { type Methods, ParamsError } from '../../session/rpc.js';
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

type Options = EngineOptions & { enabled?: boolean | undefined };

/**
 * What the Hermes plugin calls on `weir serve` to follow a process. These methods are private to the plugin.
 * They take only the options that say how to read, so tapped text reaches no summarizer, audit log or kept file.
 */
export function tapMethods(options: Options = {}): Methods {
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
    // A tap that is not known gives no text, as after a restart.
    'tap.look': (params) => taps.get(params.tap)?.look(params as Look) ?? {},
    'tap.close'(params) {
      taps.delete(params.tap);
      return {};
    },
  };
}
