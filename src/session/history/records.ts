// Decides whether a result may be pruned, and writes the record that takes its place.
import { counted, oneLineLabel } from '../../digest/markers.js';
import { containsHeader, hasLeadingHeader, parseSavedPath } from '../../digest/parse-markers.js';
import { Engine } from '../../engine/engine.js';
import { cleanLine } from '../../input/terminal.js';
import { detach } from '../../input/text.js';
import { readCommandLine } from '../../readers/command-line.js';
import { splitWords } from '../guard/words.js';
import { scalarText, stringify, tryParseJson, wrapJson } from '../json.js';
import type { CopyFolder } from '../keep.js';
import { countLines } from '../lines.js';
import type { Setup } from '../options.js';
import { detectKind } from '../plan/hints.js';
import { findHostCut } from '../plan/notices.js';
import { type CallPlan, isInstructionFile, Planner } from '../plan/plan.js';
import type { ResultEntry } from './history.js';

/** A session's setup, with only what pruning needs of the `keep` folder. */
export interface PruningSetup extends Omit<Setup, 'copyFolder'> {
  copyFolder: Pick<CopyFolder, 'save' | 'renew' | 'saveNote' | 'readNote'> | undefined;
}

/** What pruning needs to know of a result. It holds none of the result's text. */
export interface ResultFacts {
  mayPrune: boolean;
  /** Set if the result may hold the text of a file, and was left whole because no guard checks the host's edits. */
  needsWriteCheck: boolean;
  /** The files that the call read, as it named them. */
  paths: string[];
}

export interface WrittenRecord {
  text: string;
  /** The copy that was saved for the record. It is '' if there is none, or if the result's digest had one. */
  ownCopy: string;
}

const LABEL_CHARS = 100;
const PATH_CHARS = 300;
const SAVED_JSON_LINE_CHARS = 200;
/** A host's text around a result holds instructions if it is longer than this, apart from the file's path. */
const MAX_FRAME_CHARS = 400;
/** A failing line is looked for in this much of a result. */
const SCANNED_CHARS = 100_000;

// Words in the names of tools.
const PLANS_OR_ASKS = /^(?:todo\w*|plan|skills?|question|ask|clarify)$/;
const SEARCHES = /^(?:search|grep|glob|find|ls)$/;
const SEARCH_PROGRAM = /^(?:[ef]?grep|git grep|rg|ag|find|fd|ls|tree|head|tail|sort|uniq|wc)$/;
const ACTING_FLAG = /^-(?:delete|exec\w*|ok\w*|-exec\S*|[xX])$/;

const label = (text: string, width = LABEL_CHARS): string => oneLineLabel(cleanLine(text.slice(0, 4000)), width);
const isFileRead = ({ read, failed }: CallPlan): boolean => Boolean(read?.paths.length) && !failed;

function isSearch({ tool, args }: CallPlan): boolean {
  if (!args.command) return splitWords(tool).some((word) => SEARCHES.test(word));
  const steps = readCommandLine(args.command).pipelines.flat();
  return (
    steps.length > 0 &&
    steps.every((step) => SEARCH_PROGRAM.test(step.program) && !step.args.some((arg) => ACTING_FLAG.test(arg)))
  );
}

function holdsInstructions({ tool, files, frame, call, profile }: CallPlan): boolean {
  return (
    files.some(isInstructionFile) ||
    splitWords(tool).some((word) => PLANS_OR_ASKS.test(word)) ||
    frame.after.length > MAX_FRAME_CHARS ||
    Boolean(profile.instructions?.test(call.result))
  );
}

function describeCall(plan: CallPlan): string {
  const { call, args, read, text, profile } = plan;
  if (args.command) return `$ ${label(args.command)}`;
  const tool = label(call.tool);
  if (!isFileRead(plan)) return `${tool} ${label(args.path ?? JSON.stringify(tryParseJson(call.args)) ?? '')}`.trim();
  const { paths, firstLine = 1, askedLines } = read!;
  const isCounted = askedLines !== undefined && !containsHeader(call.result) && !findHostCut(text, profile);
  const start = firstLine > 1 ? `, from line ${firstLine}` : '';
  const range = isCounted ? `, lines ${firstLine}-${firstLine + Math.min(askedLines, countLines(text)) - 1}` : start;
  return `${tool} ${label(paths.join(', '), PATH_CHARS)}${range}`;
}

/** The first line that reads as a failure. Weir's own lines do not count. */
function firstFailure(text: string): string {
  const engine = new Engine({ kind: 'log' });
  let found = '';
  engine.hints.watch = (line, { level }) => {
    if (level === 'failure') found ||= line.text;
  };
  engine.write(text.slice(0, SCANNED_CHARS).replace(/^\[(?:weir:|…) .*\n/gm, ''));
  engine.end();
  return found;
}

function describeOutcome(plan: CallPlan): string[] {
  const { text, envelope, frame, role } = plan;
  if (isFileRead(plan)) return [];
  const exitCode = plan.exitCode ?? /^\[weir: [^\n]{0,200}?[,·] exit (\d{1,3})\b/.exec(text)?.[1];
  const failed = plan.failed || Number(exitCode ?? 0) !== 0;
  // A pipe hides a command's exit code, so the output of any run may hold a failure.
  const isRun = role === 'shell' && !plan.read && !isSearch(plan) && detectKind(plan) === 'log';
  const error = failed ? scalarText(envelope?.fields.get('error')) : '';
  const failure = label((failed || isRun ? firstFailure(text) : '') || error || '');
  const status = exitCode === undefined ? failed && (label(frame.after) || 'failed') : `exit ${exitCode}`;
  return [status || '', failure && `failing line: ${failure}`];
}

/** A result in lines that a tool for reading files can show: an envelope's payload, and then its other fields. */
function readableText({ call, envelope, text }: CallPlan): string {
  if (!envelope || !text.includes('\n')) {
    const isOneLineJson = countLines(call.result) === 1 && typeof tryParseJson(call.result) === 'object';
    return isOneLineJson ? wrapJson(call.result, SAVED_JSON_LINE_CHARS) : call.result;
  }
  const others = new Map([...envelope.fields].filter(([, value]) => value !== text));
  return `${text}\n${wrapJson(stringify(others), SAVED_JSON_LINE_CHARS)}${envelope.trailer}`;
}

/** The copy that a digest's header names. A result with several digests has no one copy. */
function existingCopy({ call, text }: CallPlan): string | undefined {
  const hasOneCopy = call.result.split('saved as ').length === 2;
  return hasOneCopy && hasLeadingHeader(text) ? parseSavedPath(text.split('\n', 1)[0]!) : undefined;
}

/** Both answers depend only on the result and the settings, so that a resumed session gets the same bytes. */
export class RecordWriter {
  private readonly planner: Planner;

  constructor(private readonly setup: PruningSetup) {
    this.planner = new Planner(setup.budget, setup.policy, setup.profile);
  }

  factsOf(result: ResultEntry): ResultFacts {
    const plan = this.planOf(result);
    const isWhole = plan.budget === Infinity;
    const needsWriteCheck = plan.files.length > 0 && (isWhole || Boolean(plan.passesSource));
    const isUnnamedSource = plan.passesSource && plan.files.length === 0 && detectKind(plan) === 'source';
    const stays = (isWhole && (plan.hasUserRule || !needsWriteCheck)) || isUnnamedSource || holdsInstructions(plan);
    const mayPrune = !stays && (this.canSave(result) || isFileRead(plan) || isSearch(plan));
    return { mayPrune, needsWriteCheck, paths: plan.files.map(detach) };
  }

  /** Saves the text first. For a stub, `source` is the result that it refers to. Undefined if the text was not saved. */
  write(result: ResultEntry, source = result): WrittenRecord | undefined {
    const plan = this.planOf(result);
    const sourcePlan = source === result ? plan : this.planOf(source);
    const needsCopy = this.canSave(source) && !(isFileRead(plan) && plan.read!.firstLine !== undefined);
    const digestCopy = existingCopy(sourcePlan);
    const ownCopy = needsCopy && !digestCopy ? this.setup.copyFolder!.save(readableText(sourcePlan)) : '';
    if (ownCopy === undefined) return undefined;
    const copy = digestCopy ?? ownCopy;
    const facts = [
      `pruned an old result of ${counted(result.text.length, 'char')}`,
      describeCall(plan),
      ...describeOutcome(source === result ? plan : { ...sourcePlan, failed: plan.failed }),
      copy && `saved as ${copy}`,
    ];
    return { text: detach(`[weir: ${facts.filter(Boolean).join(' · ')}]`), ownCopy };
  }

  private canSave({ isPrivate }: ResultEntry): boolean {
    return this.setup.copyFolder !== undefined && !isPrivate;
  }

  private planOf({ tool, args, text, failed, exitCode }: ResultEntry): CallPlan {
    return this.planner.plan({
      tool,
      args,
      result: text,
      failed,
      exitCode,
      ...this.setup.profile.unwrap?.(tool, args),
    });
  }
}
