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
import { tryParseJson } from '../../session/json.js';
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
  /** The file's path as the read gave it, and as the write does. */
  paths: string[];
  label: string;
}

const LABEL_CHARS = 300;

/** An answer up to this size may be the tool's own words in place of a file's text. */
const MAX_NOTICE_CHARS = 400;
const NO_SUCH_FILE = /no such file|ENOENT|(?:does not|doesn't) exist|not found/i;
const READ_ERROR = /\b(?:error|failed|denied|cannot|unchanged|no such file|not (?:exist|found))\b/i;

const normalized = (path: string): string => posix.normalize(path.replaceAll('\\', '/'));

/** The agent's folder is not known, so a relative path may be any absolute one that ends in it. */
function mayBeSameFile(one: string, other: string): boolean {
  const [a, b] = [normalized(one), normalized(other)];
  const endsIn = (absolute: string, relative: string): boolean =>
    /^(?:[/~]|\w:)/.test(absolute) && absolute.endsWith(`/${relative.replace(/^(?:~\/|(?:\.\.\/)+)/, '')}`);
  return a === b || endsIn(a, b) || endsIn(b, a);
}

/** An agent may repair the arguments of a call that was cut off, and run it. */
const completed = (args: unknown): unknown =>
  tryParseJson(args) ?? tryParseJson(`${args}"}`) ?? tryParseJson(`${args}}`) ?? args;

/** Whether a later read gave the lines of an earlier one: it is the same call, or it runs from line 1 to past them. */
function covers(later: CallPlan, earlier: CallPlan): boolean {
  if (later.call.tool === earlier.call.tool && argumentText(later.call.args) === argumentText(earlier.call.args))
    return true;
  if (later.read?.firstLine !== 1 || isPartial(later)) return false;
  const firstLine = earlier.read?.firstLine;
  if (firstLine === undefined) return later.read.askedLines === undefined;
  return countLines(later.text) >= firstLine - 1 + countLines(earlier.text);
}

/** Whether the model needs an earlier read no more after a later one, which gave its lines or found the file gone. */
function replaces(later: CallPlan, hasFailed: boolean, earlier: CallPlan): boolean {
  if (later.text.length > MAX_NOTICE_CHARS) return covers(later, earlier);
  const isError = hasFailed || (countLines(later.text) === 1 && READ_ERROR.test(later.text));
  if (!isError) return covers(later, earlier);
  return later.files.length === 1 && NO_SUCH_FILE.test(later.text);
}

/** A path that only may be the same file is enough to stop a write, but not to allow one. */
const isAbout = (files: string[], { paths }: PrunedRead): boolean =>
  files.some((file) => paths.some((path) => normalized(file) === normalized(path)));

export class WriteCheck {
  private readonly planner: Planner;

  constructor(private readonly setup: Setup) {
    this.planner = new Planner(setup.budget, setup.policy, setup.profile);
  }

  /** Whether the agent has a tool that is recognised as the one that writes files, or has only shells. */
  knowsWriter(tools: ToolDefinition[]): boolean {
    const actions = tools.map(({ name, inputSchema }) => {
      const args = Object.fromEntries(Object.keys(inputSchema?.properties ?? {}).map((key) => [key, key]));
      return this.actionOf(name, args);
    });
    const hasOnlyShells = actions.length > 0 && actions.every(({ code }) => code !== undefined);
    const isDescribed = tools.some(({ name }) => {
      const { patch, newText } = this.planOf(name, {}).fileArguments ?? {};
      return patch ?? newText;
    });
    return (
      hasOnlyShells || isDescribed || actions.some(({ edits }) => edits.some(({ content }) => content !== undefined))
    );
  }

  /** The reason to stop a call in the reply to a prompt with these results. A fault in Weir stops nothing. */
  check(tool: string, given: unknown, results: SentResult[]): string | undefined {
    try {
      const args = completed(given);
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
    const writesFile = action.edits.length > 0 || action.addsText;
    if (!writesFile && storesNothing(tool)) return undefined;
    // A marker that a tool itself gave is real text. A model also makes up its own, in place of a file's text.
    const marker = markersInCall(args, action).find(
      (candidate) =>
        !results.some(({ text }) => containsMarker(text, candidate)) &&
        (writesFile || results.some(({ record, digest }) => containsMarker(record ?? digest ?? '', candidate))),
    );
    return marker && markerReason(marker);
  }

  /** The reads of a file that were pruned, and whose text the model has not had again. */
  private lostReads(path: string, results: SentResult[]): PrunedRead[] {
    let lost: PrunedRead[] = [];
    for (const result of results) {
      const { tool, args, failed, record } = result;
      // A notice that a file is unchanged gives the model no text, unless Weir has put the text in its place.
      const [text, digest] = isWithheld(result, this.setup.profile) ? [result.digest] : [result.text, result.digest];
      if (text === undefined) continue;
      const plan = this.planOf(tool, args, text);
      const hasFailed = Boolean(failed) || plan.failed;
      const written = this.actionOf(tool, args).edits.flatMap((edit) => (edit.content === undefined ? [] : edit.path));
      // The model has all of a text that it wrote itself.
      if (!hasFailed) lost = lost.filter((earlier) => !isAbout(written, earlier));
      const paths = plan.files.filter((file) => mayBeSameFile(file, path) && !written.includes(file));
      if (paths.length === 0) continue;
      if (record !== undefined) lost.push({ plan, paths: [path, ...paths], label: `${tool} ${argumentText(args)}` });
      else if (digest === undefined)
        lost = lost.filter((earlier) => !(isAbout(paths, earlier) && replaces(plan, hasFailed, earlier.plan)));
    }
    return lost;
  }

  private checkWrite(path: string, results: SentResult[]): string | undefined {
    const lost = this.lostReads(path, results);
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
