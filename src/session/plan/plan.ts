import { posix } from 'node:path';
import { Recent } from '../../bounded/recent.js';
import { Args, type TextCall } from '../call.js';
import { hashOf } from '../hash.js';
import { countLines } from '../lines.js';
import { MIN_BUDGET, type Policy, resolvePolicy, readToolPolicy, type ToolPolicy } from '../policy.js';
import type { Profile } from '../profile.js';
import { type Envelope, exitCodeOf, hasFailed, hasErrorPrefix, parseEnvelope, longestString } from './envelope.js';
import { type HostFrame, findFrame } from './notices.js';
import { filesPrinted, type ReadRequest, readingOf } from './reading.js';

/** The layers of a result. */
interface Layers {
  envelope: Envelope | undefined;
  /** The host's text around a result that has no envelope. */
  frame: HostFrame;
  /** The payload: the envelope's, or what is inside the frame. */
  text: string;
}

/** What is known about a call before its result is touched. */
export interface CallPlan extends ToolPolicy, Layers {
  profile: Profile;
  call: TextCall;
  args: Args;
  /** The size of the whole result. */
  chars: number;
  exitCode: number | undefined;
  failed: boolean;
  read: ReadRequest | undefined;
  /** The files whose lines are in the result, also where it holds more than a reading. */
  files: string[];
  /** Set if the lines were asked for by number, so that they are shown as they are or not at all. */
  isVerbatim: boolean;
  /** For a page of a process's log, the offset that asks for its first line. */
  logOffset: number | undefined;
}

const NO_FRAME: HostFrame = { before: '', after: '' };
const MAX_EXACT_LINES = 400;
const EXACT_BUDGET = 24_000;
/** Hosts cut a command's output at about this size themselves. */
const HOST_LIMIT_CHARS = 50_000;
const MAX_OUTLINED_FILES = 256;

const INSTRUCTIONS = [
  /(?:^|\/)(?:(?:AGENTS|CLAUDE|GEMINI|HERMES|SKILL|SOUL)(?:\.\w{1,20})?\.md|\.hermes\.md|\.cursorrules)$/i,
  /(?:^|\/)(?:skills|\.cursor\/rules)\/.{1,500}\.mdc?$/,
  /(?:^|\/)copilot-instructions\.md$/,
];

const slashed = (path: string): string => path.replaceAll('\\', '/');

/** By its name alone, as the same file goes by many paths. To take two files for one costs only a longer read. */
const fileKey = (path: string): string => hashOf(posix.basename(slashed(path)));

function layersOf(result: string, tool: ToolPolicy, profile: Profile): Layers {
  const envelope = parseEnvelope(result, profile);
  const { fields = new Map() } = envelope ?? {};
  const named = Object.keys(tool.payload ?? {}).map((key) => fields.get(key));
  const payload = named.find((value) => typeof value === 'string');
  // A tool that reads or runs may give a JSON file bare, which is no envelope.
  const hasOutputs = fields.has('error') || fields.has('stdout') || exitCodeOf(fields) !== undefined;
  const isBare =
    (tool.role === 'read' || tool.role === 'shell') && (!tool.payload || (payload === undefined && !hasOutputs));
  if (envelope && !isBare) return { envelope, frame: NO_FRAME, text: payload ?? longestString(fields) };
  const frame = findFrame(result, tool);
  return { envelope: undefined, frame, text: result.slice(frame.before.length, result.length - frame.after.length) };
}

/** Decides how much room each call gets. */
export class Planner {
  private readonly outlined = new Recent<string, true>(MAX_OUTLINED_FILES);

  constructor(
    private readonly base: number,
    private readonly policy: Policy,
    private readonly profile: Profile,
  ) {}

  /** Notes a file whose lines some marker names, so that any range of it can be had. */
  noteOutline(path: string): void {
    this.outlined.set(fileKey(path), true);
  }

  /**
   * For text that must not be outlined: it passes whole, or as one unbroken page. On another machine no write of it
   * can be checked, so Weir cuts no more than the host would.
   */
  asPage(plan: CallPlan, isRemote: boolean): CallPlan {
    if (plan.hasUserRule) return { ...plan, isVerbatim: true };
    const readRoom = readToolPolicy(this.base, this.policy, this.profile)?.wholeUpTo ?? 0;
    const room = isRemote ? HOST_LIMIT_CHARS + plan.chars - plan.text.length : readRoom;
    return { ...plan, isVerbatim: true, budget: Math.max(plan.budget, room - (plan.call.noticeChars ?? 0)) };
  }

  plan(call: TextCall): CallPlan {
    const { base, policy, profile } = this;
    const args = new Args(call.args);
    const tool = resolvePolicy(call.tool, base, policy, profile, args);
    const layers = call.streamed
      ? { envelope: undefined, frame: NO_FRAME, text: call.result }
      : layersOf(call.result, tool, profile);
    const { text, frame, envelope: { fields } = {} } = layers;
    const exitCode = call.exitCode ?? exitCodeOf(fields);
    const failed = Boolean(call.failed || exitCode) || hasFailed(fields) || hasErrorPrefix(call.result, profile);
    const page =
      tool.role === 'process' && fields ? profile.processes?.page({ args, fields, text }, countLines(text)) : undefined;
    // There is no other way to the lines of a page, so one of any length counts as a short range.
    const asked: ReadRequest | undefined = page?.isAsked
      ? { paths: [], firstLine: page.offset, askedLines: 0 }
      : undefined;
    const reading = asked ?? readingOf(tool.role, args, text);
    const files = reading?.paths ?? (tool.role === 'shell' ? filesPrinted(args) : []);
    const lines = call.streamed ? undefined : reading?.askedLines;
    const exact =
      lines !== undefined && (lines <= MAX_EXACT_LINES || files.some((path) => this.outlined.has(fileKey(path))));
    const asRead = reading && tool.role === 'shell' ? readToolPolicy(base, policy, profile) : undefined;
    let budget = Math.max(
      tool.budget,
      asRead?.budget ?? 0,
      exact ? EXACT_BUDGET : 0,
      files.some((path) => INSTRUCTIONS.some((pattern) => pattern.test(slashed(path)))) ? Infinity : 0,
    );
    if (call.share) budget = Math.max(MIN_BUDGET, call.share(budget));
    // A frame this long holds instructions, which take no room from the payload.
    const frameChars = frame.before.length + frame.after.length;
    if (frameChars > budget / 2) budget += frameChars;
    budget = Math.max(Math.min(budget, MIN_BUDGET), budget - (call.noticeChars ?? 0));
    const wholeUpTo = call.share ? budget : Math.max(budget, tool.wholeUpTo, asRead?.wholeUpTo ?? 0);
    const facts = { wholeUpTo, exitCode, failed, read: reading, files, isVerbatim: exact, logOffset: page?.offset };
    return {
      ...tool,
      ...layers,
      ...facts,
      profile,
      call,
      args,
      chars: call.streamed?.chars ?? call.result.length,
      budget,
    };
  }
}
