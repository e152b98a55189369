import type { Kind } from '../../digest/digest.js';
import type { EngineOptions } from '../../engine/options.js';
import { detect, SAMPLE_BYTES } from '../../kinds/detect.js';
import type { Plan } from './plan.js';

/** What a call tells the engine about its payload. */
export function hintsOf({ tool, like = tool, args, reading, exitCode, role, call }: Plan): EngineOptions {
  const path = reading?.paths.length === 1 ? reading.paths[0] : undefined;
  const focus = args.text('query', 'question');
  const command = role === 'process' ? undefined : args.command;
  return {
    tool: like,
    command,
    path,
    firstLine: reading?.firstLine || undefined,
    focus,
    intent: call.intent,
    exitCode,
  };
}

/** The kind that the engine would take a text for. */
export function kindOf(plan: Plan, text = plan.text || plan.call.result): Kind {
  const { tool, command, path } = hintsOf(plan);
  return detect(Buffer.from(text.slice(0, SAMPLE_BYTES)), { budget: 0, tool, command, path }).kind;
}
