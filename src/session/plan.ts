import { posix } from 'node:path';
import { Args, type ToolCall } from './call.js';
import { type Envelope, exitCodeOf, FAILURE_WORD, hasFailed, openEnvelope, payloadOf } from './envelope.js';
import { hashOf } from './hash.js';
import { type Policy, policyOf, type ToolPolicy } from './policy.js';
import { filesPrinted, type Reading, readingOf } from './reading.js';
import { Recent } from '../bounded/recent.js';

/** What is known about a call before its result is touched. */
export interface Plan extends ToolPolicy {
  call: ToolCall;
  args: Args;
  envelope: Envelope | undefined;
  /** The payload, or the whole result if it has no envelope. */
  text: string;
  exitCode: number | undefined;
  failed: boolean;
  reading: Reading | undefined;
  /** The files whose lines are in the result, also where it holds more than a reading. */
  files: string[];
  /** Set if the lines were asked for by number, so that they are shown as they are or not at all. */
  exact: boolean;
}

const MAX_EXACT_LINES = 400;
const EXACT_BUDGET = 24_000;
const MAX_OUTLINED_FILES = 256;

const INSTRUCTIONS = [
  /(?:^|\/)(?:(?:AGENTS|CLAUDE|GEMINI|HERMES|SKILL|SOUL)(?:\.\w{1,20})?\.md|\.hermes\.md|\.cursorrules)$/i,
  /(?:^|\/)(?:skills|\.cursor\/rules)\/.{1,500}\.mdc?$/,
  /(?:^|\/)copilot-instructions\.md$/,
];

const slashed = (path: string): string => path.replaceAll('\\', '/');

/** By its name alone, as the same file goes by many paths. To take two files for one costs only a longer read. */
const fileKey = (path: string): string => hashOf(posix.basename(slashed(path)));

/** Decides how much room each call gets. */
export class Planner {
  private readonly outlined = new Recent<string, true>(MAX_OUTLINED_FILES);

  constructor(
    private readonly base: number,
    private readonly policy: Policy,
  ) {}

  /** Notes a file whose lines some marker names, so that any range of it can be had. */
  noteOutline(path: string): void {
    this.outlined.set(fileKey(path), true);
  }

  plan(call: ToolCall): Plan {
    const policy = policyOf(call.tool, this.base, this.policy);
    const args = new Args(call.args);
    const envelope = openEnvelope(call.result);
    const named = Object.keys(policy.payload ?? {}).map((key) => envelope?.fields.get(key));
    const payload = named.find((value) => typeof value === 'string');
    // A tool that reads may give a JSON file bare, which is no envelope.
    const isBare = payload === undefined && (policy.role === 'read' || policy.role === 'shell');
    const fields = isBare && !envelope?.fields.has('error') && !hasOutputs(envelope) ? undefined : envelope?.fields;
    const text = payload ?? (fields ? payloadOf(fields) : call.result);
    const failed = hasFailed(fields) || call.result.startsWith(FAILURE_WORD);
    const reading = readingOf(policy.role, args, text);
    const files = reading?.paths ?? (policy.role === 'shell' ? filesPrinted(args) : []);
    const lines = reading?.askedLines;
    const exact =
      lines !== undefined && (lines <= MAX_EXACT_LINES || files.some((path) => this.outlined.has(fileKey(path))));
    const budgets = [
      policy.budget,
      reading && policy.role === 'shell' ? policyOf('read_file', this.base, this.policy).budget : 0,
      exact ? EXACT_BUDGET : 0,
      files.some((path) => INSTRUCTIONS.some((pattern) => pattern.test(slashed(path)))) ? Infinity : 0,
    ];
    const facts = { envelope: fields && envelope, text, exitCode: exitCodeOf(fields), failed, reading, files, exact };
    return { ...policy, ...facts, call, args, budget: Math.max(...budgets) };
  }
}

const hasOutputs = (envelope: Envelope | undefined): boolean =>
  envelope?.fields.has('stdout') === true || exitCodeOf(envelope?.fields) !== undefined;
