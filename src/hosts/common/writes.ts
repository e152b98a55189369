// The middleware and the model proxy cannot see the agent's files. So they decide from the prompt alone whether a call
// would replace a file whose read was pruned, or would write one of Weir's markers.
import { posix } from 'node:path';
import { oneLineLabel } from '../../digest/markers.js';
import { type FileAction, parseAction } from '../../session/guard/actions.js';
import { containsMarker, markersInCall, storesNothing } from '../../session/guard/markers.js';
import { markerReason, refusal } from '../../session/guard/messages.js';
import type { ResultEntry } from '../../session/history/history.js';
import { argumentText } from '../../session/history/pruning.js';
import { isWithheld } from '../../session/history/withheld-reads.js';
import { countLines } from '../../session/lines.js';
import type { Setup } from '../../session/options.js';
import { isPartial } from '../../session/plan/hints.js';
import { type CallPlan, Planner } from '../../session/plan/plan.js';

/** A result as the application has it, and the text that the model got if that differs. */
export interface SentResult extends ResultEntry {
  digest: string | undefined;
  record: string | undefined;
}

export interface ToolDefinition {
  name: string;
  inputSchema?: { properties?: object } | undefined;
}

/** A read, and the words that name its call to the model. */
interface PrunedRead {
  plan: CallPlan;
  label: string;
}

const LABEL_CHARS = 300;

const normalized = (path: string): string => posix.normalize(`/${path.replaceAll('\\', '/')}`);

/** The agent's folder is not known, so a relative path matches any longer path that ends in it. */
function isSameFile(one: string, other: string): boolean {
  const [a, b] = [normalized(one), normalized(other)];
  return a.endsWith(b) || b.endsWith(a);
}

/** Whether a later read gave the lines of an earlier one: it is the same call, or it runs from line 1 to past them. */
function covers(later: CallPlan, earlier: CallPlan): boolean {
  if (later.call.tool === earlier.call.tool && argumentText(later.call.args) === argumentText(earlier.call.args))
    return true;
  if (later.read?.firstLine !== 1 || isPartial(later)) return false;
  const firstLine = earlier.read?.firstLine;
  if (firstLine === undefined) return later.read.askedLines === undefined;
  return countLines(later.text) >= firstLine - 1 + countLines(earlier.text);
}

export class WriteCheck {
  private readonly planner: Planner;

  constructor(private readonly setup: Setup) {
    this.planner = new Planner(setup.budget, setup.policy, setup.profile);
  }

  /** Whether the agent has a tool that is recognised as one that writes a whole file, or has only shells. */
  knowsWriter(tools: ToolDefinition[]): boolean {
    const actions = tools.map(({ name, inputSchema }) => {
      const args = Object.fromEntries(Object.keys(inputSchema?.properties ?? {}).map((key) => [key, key]));
      return this.actionOf(name, args);
    });
    const hasOnlyShells = actions.length > 0 && actions.every(({ code }) => code !== undefined);
    return hasOnlyShells || actions.some(({ edits }) => edits.some(({ content }) => content !== undefined));
  }

  /** The reason to stop a call in the reply to a prompt with these results. A fault in Weir stops nothing. */
  check(tool: string, args: unknown, results: SentResult[]): string | undefined {
    try {
      const action = this.actionOf(tool, args);
      let reason = this.checkMarkers(tool, args, action, results);
      for (const { path, content } of action.edits)
        if (content !== undefined) reason ??= this.checkWrite(path, results);
      return reason && refusal(reason, action.code !== undefined);
    } catch (error) {
      this.setup.logFault('a call was not checked', error);
      return undefined;
    }
  }

  private checkMarkers(tool: string, args: unknown, action: FileAction, results: SentResult[]): string | undefined {
    if (action.edits.length === 0 && storesNothing(tool)) return undefined;
    // A marker that a tool itself gave is real text. A model also makes up its own, in place of a file's text.
    const marker = markersInCall(args, action).find(
      (candidate) =>
        !results.some(({ text }) => containsMarker(text, candidate)) &&
        (action.edits.length > 0 ||
          results.some(({ record, digest }) => containsMarker(record ?? digest ?? '', candidate))),
    );
    return marker && markerReason(marker);
  }

  private checkWrite(path: string, results: SentResult[]): string | undefined {
    let lost: PrunedRead[] = [];
    for (const result of results) {
      const { tool, args, failed, record } = result;
      // A notice that a file is unchanged gives the model no text, unless Weir has put the text in its place.
      const [text, digest] = isWithheld(result, this.setup.profile) ? [result.digest] : [result.text, result.digest];
      if (failed || text === undefined) continue;
      const plan = this.planOf(tool, args, text);
      const { edits } = this.actionOf(tool, args);
      // The model has all of a text that it wrote itself.
      if (edits.some((edit) => edit.content !== undefined && isSameFile(edit.path, path))) lost = [];
      else if (!plan.files.some((file) => isSameFile(file, path))) continue;
      else if (record !== undefined) lost.push({ plan, label: `${tool} ${argumentText(args)}` });
      else if (digest === undefined) lost = lost.filter((earlier) => !covers(plan, earlier.plan));
    }
    if (!lost[0]) return undefined;
    const [file, read] = [path, lost[0].label].map((text) => oneLineLabel(text, LABEL_CHARS));
    return (
      `This would replace ${file}, whose text was pruned from the context (${read}). ` +
      'Read it again first, or change only a part of it.'
    );
  }

  private planOf(tool: string, args: unknown, result = ''): CallPlan {
    return this.planner.plan({ tool, args, result, ...this.setup.profile.unwrap?.(tool, args) });
  }

  private actionOf(tool: string, args: unknown): FileAction {
    const plan = this.planOf(tool, args);
    return parseAction(plan.tool, plan.call.args, plan.fileArguments);
  }
}
