// Plans a call: splits its result into the host's wrapping and the payload, and chooses its budget.
import { posix } from 'node:path';
import { Recent } from '../../bounded/recent.js';
import { Args, type TextCall } from '../call.js';
import { hashOf } from '../hash.js';
import { countLines } from '../lines.js';
import {
  defaultSizes,
  MIN_BUDGET,
  type Policy,
  resolvePolicy,
  readToolPolicy,
  type ResultClass,
  type Sizes,
  type ToolPolicy,
} from '../policy.js';
import type { Profile } from '../profile.js';
import type { CallPlan, ResultLayers } from './call-plan.js';
import { exitCodeOf, hasFailed, hasErrorPrefix, parseEnvelope, longestString } from './envelope.js';
import { detectKind } from './hints.js';
import { type HostFrame, findFrame } from './notices.js';
import { parseRead } from './reading.js';

export type { CallPlan };

const NO_FRAME: HostFrame = { before: '', after: '' };
/** A requested range of up to this many lines is never outlined, and gets the larger budget below. */
const MAX_VERBATIM_LINES = 400;
const VERBATIM_BUDGET_CHARS = 24_000;
/** Hosts cut a command's output at about this size themselves. */
const HOST_LIMIT_CHARS = 50_000;
/** For a read, `minSaving` counts from this many budgets, so that a small value does not have small files cut. */
const READ_BUDGETS_BEFORE_MIN_SAVING = 3;
const MAX_OUTLINED_FILES = 256;

/** Instructions for the agent are never cut. */
const INSTRUCTION_FILES = [
  /(?:^|\/)(?:(?:AGENTS|CLAUDE|GEMINI|HERMES|SKILL|SOUL)(?:\.\w{1,20})?\.md|\.hermes\.md|\.cursorrules)$/i,
  /(?:^|\/)(?:skills|\.cursor\/rules)\/.{1,500}\.mdc?$/,
  /(?:^|\/)copilot-instructions\.md$/,
];

const withForwardSlashes = (path: string): string => path.replaceAll('\\', '/');

export const isInstructionFile = (path: string): boolean =>
  INSTRUCTION_FILES.some((pattern) => pattern.test(withForwardSlashes(path)));

/** Only the base name counts, since one file has many paths. Confusing two files costs only a longer read. */
const fileKey = (path: string): string => hashOf(posix.basename(withForwardSlashes(path)));

function splitLayers(result: string, tool: ToolPolicy, profile: Profile): ResultLayers {
  const envelope = parseEnvelope(result, profile);
  const { fields = new Map() } = envelope ?? {};
  const key = Object.keys(tool.payload ?? {}).find((name) => typeof fields.get(name) === 'string');
  if (key && tool.trimPayload) fields.set(key, tool.trimPayload(fields.get(key), fields));
  const payload: string | undefined = key && fields.get(key);
  // A tool that reads or runs may return the plain text of a JSON file, which is no envelope.
  const hasStatus = fields.has('error') || fields.has('stdout') || exitCodeOf(fields) !== undefined;
  const isJsonFile =
    (tool.role === 'read' || tool.role === 'shell') && (!tool.payload || (payload === undefined && !hasStatus));
  if (envelope && !isJsonFile) return { envelope, frame: NO_FRAME, text: payload ?? longestString(fields) };
  const frame = findFrame(result, tool);
  return { envelope: undefined, frame, text: result.slice(frame.before.length, result.length - frame.after.length) };
}

const isSqlQuery = (text: string): boolean => /\bselect\s/i.test(text) && /\sfrom\s/i.test(text);

/** Sorts a result that is no read by its content. A failed call or an edit is a run, whatever it printed. */
function classOf(plan: CallPlan): ResultClass {
  const kind = detectKind(plan);
  const isEdit = plan.fileArguments?.path !== undefined;
  if (plan.failed || isEdit || plan.role === 'process' || kind === 'log' || kind === 'mixed') return 'run';
  if (kind === 'diff' && plan.role === 'shell') return 'file';
  return isSqlQuery(plan.args.command ?? plan.args.text('sql', 'query') ?? '') ? 'query' : 'answer';
}

export class Planner {
  private readonly outlined = new Recent<string, true>(MAX_OUTLINED_FILES);

  constructor(
    public baseBudget: number,
    private readonly policy: Policy,
    private readonly profile: Profile,
    private readonly minSaving = 0,
  ) {}

  /** Notes a file whose lines a marker names. Any range of that file is shown verbatim from now on. */
  noteOutline(path: string): void {
    this.outlined.set(fileKey(path), true);
  }

  /**
   * For text that must not be outlined: it passes whole, or as one unbroken page. On another machine the guard cannot
   * check writes to the file, so Weir cuts no more than the host would.
   */
  asPage(plan: CallPlan, isRemote: boolean): CallPlan {
    if (plan.hasUserRule) return { ...plan, isVerbatim: true };
    const readBudget = readToolPolicy(this.baseBudget, this.policy, this.profile)?.wholeUpTo ?? 0;
    const pageBudget = isRemote ? HOST_LIMIT_CHARS + plan.chars - plan.text.length : readBudget;
    return { ...plan, isVerbatim: true, budget: Math.max(plan.budget, pageBudget - (plan.call.noticeChars ?? 0)) };
  }

  plan(call: TextCall): CallPlan {
    const { baseBudget, policy, profile } = this;
    const args = new Args(call.args);
    const tool = resolvePolicy(call.tool, baseBudget, policy, profile, args);
    const layers = call.streamed
      ? { envelope: undefined, frame: NO_FRAME, text: call.result }
      : splitLayers(call.result, tool, profile);
    const { text, envelope: { fields } = {} } = layers;
    const exitCode = call.exitCode ?? exitCodeOf(fields) ?? layers.frame.exitCode;
    const failed = Boolean(call.failed || exitCode) || hasFailed(fields) || hasErrorPrefix(call.result, profile);

    const logPage =
      tool.role === 'process' && fields ? profile.processes?.page({ args, fields, text }, countLines(text)) : undefined;
    // A page is the only way to the lines of a process's log, so a page of any length counts as a short range.
    const { read, files } = logPage?.isAsked
      ? { read: { paths: [], firstLine: logPage.offset, askedLines: 0 }, files: [] }
      : parseRead(tool.role, args, text);
    const askedLines = call.streamed ? undefined : read?.askedLines;
    const isVerbatim =
      askedLines !== undefined &&
      (askedLines <= MAX_VERBATIM_LINES || files.some((path) => this.outlined.has(fileKey(path))));

    const chars = call.streamed?.chars ?? call.result.length;
    const facts = { chars, exitCode, failed, read, files, isVerbatim, logOffset: logPage?.offset };
    return this.withSizes({ ...tool, ...layers, ...facts, profile, call, args });
  }

  /** The sizes that a result gets for what it holds, where those are larger than its tool's. */
  private sizesByContent(plan: CallPlan): Sizes | undefined {
    const { baseBudget, policy, profile } = this;
    if (plan.read) {
      if (plan.role !== 'shell') return undefined;
      const isDocument = plan.files.length === 0 && !plan.hasUserRule;
      return readToolPolicy(baseBudget, policy, profile) ?? (isDocument ? defaultSizes('file', baseBudget) : undefined);
    }
    if (plan.hasUserRule || plan.chars <= plan.budget || plan.call.streamed) return undefined;
    return defaultSizes(classOf(plan), baseBudget);
  }

  /** Replaces the tool's sizes in a plan with those of this result. */
  private withSizes(plan: CallPlan): CallPlan {
    const { call, frame, files, isVerbatim } = plan;
    const byContent = this.sizesByContent(plan);
    let budget = Math.max(plan.budget, byContent?.budget ?? 0, isVerbatim ? VERBATIM_BUDGET_CHARS : 0);
    if (files.some(isInstructionFile)) budget = Infinity;
    if (call.share) budget = Math.max(MIN_BUDGET, call.share(budget));
    // A frame this long holds instructions, which must not take room from the payload.
    const frameChars = frame.before.length + frame.after.length;
    if (frameChars > budget / 2) budget += frameChars;
    budget = Math.max(Math.min(budget, MIN_BUDGET), budget - (call.noticeChars ?? 0));
    const byDefault = call.share ? 0 : Math.max(plan.wholeUpTo, byContent?.wholeUpTo ?? 0);
    return { ...plan, budget, wholeUpTo: Math.max(budget, this.withinMinSaving(byDefault, plan)) };
  }

  /** The user's own `minSaving` replaces the default margin over the budget. */
  private withinMinSaving(wholeUpTo: number, { read, hasUserRule }: CallPlan): number {
    if (this.minSaving === 0) return wholeUpTo;
    const hasRule = hasUserRule || readToolPolicy(this.baseBudget, this.policy, this.profile)?.hasUserRule;
    if (!read || hasRule) return 0;
    return READ_BUDGETS_BEFORE_MIN_SAVING * this.baseBudget + this.minSaving - 1;
  }
}
