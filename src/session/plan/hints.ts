// What a call's plan tells the engine about the result.
import type { Kind } from '../../digest/digest.js';
import type { EngineOptions } from '../../engine/options.js';
import { detect, SAMPLE_BYTES } from '../../detect/detect.js';
import { readCommandLine } from '../../readers/command-line.js';
import { scalarText } from '../json.js';
import { findHostCut, splitSavedFileNotice } from './notices.js';
import type { CallPlan } from './call-plan.js';

/** Hints for any part of a result. */
export function sharedHints({ tool, similarProgram = tool, args, call }: CallPlan): EngineOptions {
  return { tool: similarProgram, focus: args.text('query', 'question'), intent: call.intent };
}

/** Hints for the payload. */
export function payloadHints(plan: CallPlan): EngineOptions {
  const { args, read, exitCode, role } = plan;
  const path = read?.paths.length === 1 ? read.paths[0] : undefined;
  const command = role === 'process' ? undefined : args.command;
  // A page of a process's log may start at line 0, which the engine does not accept.
  return { ...sharedHints(plan), command, path, firstLine: read?.firstLine || undefined, exitCode };
}

/** The kind that the engine would detect for a text. */
export function detectKind(plan: CallPlan, text = plan.text || plan.call.result): Kind {
  const { tool, command, path } = payloadHints(plan);
  const hints = { budget: 0, tool, command: readCommandLine(command), path };
  return detect(Buffer.from(text.slice(0, SAMPLE_BYTES)), hints).kind;
}

/** How hosts word the notice that there are more lines or matches than they gave. */
const MORE_AVAILABLE = /^\s{0,4}[[(](?:Showing|Results|Output capped|[^\n]{1,40} (?:more lines|limit)\b)/;

/** Whether a result is a page of a file, or output that the host cut. Totals over it are not those of the whole. */
export function isPartial(plan: CallPlan): boolean {
  const { text, read, logOffset, envelope, frame, profile, call } = plan;
  const isFlagged =
    profile.truncatedKey !== undefined && scalarText(envelope?.fields.get(profile.truncatedKey)) === 'true';
  return (
    isFlagged ||
    Boolean(call.mayLackEnd) ||
    (read?.firstLine ?? 1) > 1 ||
    Boolean(logOffset) ||
    MORE_AVAILABLE.test(frame.after) ||
    findHostCut(text, profile) !== undefined ||
    splitSavedFileNotice(text, plan).text !== text
  );
}
