import type { Kind } from '../../digest/digest.js';
import type { EngineOptions } from '../../engine/options.js';
import { detect, SAMPLE_BYTES } from '../../detect/detect.js';
import { readCommandLine } from '../../readers/command-line.js';
import type { CallPlan } from './plan.js';

/** What a call tells the engine about any part of its result. */
export function sharedHints({ tool, similarProgram: like = tool, args, call }: CallPlan): EngineOptions {
  return { tool: like, focus: args.text('query', 'question'), intent: call.intent };
}

/** What it tells about its payload. */
export function payloadHints(plan: CallPlan): EngineOptions {
  const { args, read: reading, exitCode, role } = plan;
  const path = reading?.paths.length === 1 ? reading.paths[0] : undefined;
  const command = role === 'process' ? undefined : args.command;
  // A process's log counts its lines from 0.
  return { ...sharedHints(plan), command, path, firstLine: reading?.firstLine || undefined, exitCode };
}

/** The kind that the engine would take a text for. */
export function detectKind(plan: CallPlan, text = plan.text || plan.call.result): Kind {
  const { tool, command, path } = payloadHints(plan);
  const hints = { budget: 0, tool, command: readCommandLine(command), path };
  return detect(Buffer.from(text.slice(0, SAMPLE_BYTES)), hints).kind;
}
