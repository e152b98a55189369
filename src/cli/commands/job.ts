// What `weir run` and `weir run --follow` share: the command, its saved copy, and the notes on how it ended.
import { counted } from '../../digest/markers.js';
import { type CommandOutcome, runCommand, type RunOptions } from '../../live/child.js';
import type { OutputCopy } from '../../live/copy.js';
import { inheritedDescriptors } from '../../live/descriptors.js';
import { EXIT } from '../../live/exit-codes.js';
import { keepLimitsOf } from '../../session/keep.js';
import { OUTPUT_SETTINGS, READING_SETTINGS } from '../../settings/engine.js';
import { RUN_SETTINGS } from '../../settings/live.js';
import { LLM_SETTINGS, llmFrom, type LlmOptions } from '../../settings/llm.js';
import { SESSION_VALUES } from '../../settings/session.js';
import type { Values } from '../../settings/setting.js';
import { openCopy } from '../io/open-copy.js';
import { cannot, causeOf } from '../io/output.js';

const { keepMegabytes, keepDays } = SESSION_VALUES;
export const JOB_SETTINGS = {
  ...RUN_SETTINGS,
  keepMegabytes,
  keepDays,
  ...READING_SETTINGS,
  ...LLM_SETTINGS,
  ...OUTPUT_SETTINGS,
};

interface JobOptions extends Omit<Values<typeof JOB_SETTINGS>, 'llm'> {
  /** The whole command line, as a hint. It is never shown, since the shell may have put a secret in it. */
  command: string;
  /** The program alone, for the header. */
  label: string;
  llm: LlmOptions | undefined;
}

interface JobSummary {
  /** For the header. */
  status: { exitCode: number; notes: string[] };
  /** The notes that are worth printing even where there is no header. */
  importantNotes: string[];
  /** For JSON. */
  facts: object;
}

/** The words as they would be typed in a shell. The result is never executed. */
function commandLine(words: string[]): string {
  return words.map((word) => (/^[\w%+,./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(' ');
}

function copyFor(values: Values<typeof JOB_SETTINGS>): OutputCopy | undefined {
  const { keep } = values;
  try {
    return keep === undefined ? undefined : openCopy(keep, keepLimitsOf(values));
  } catch (error) {
    throw cannot(`write ${keep}`, error);
  }
}

export class Job {
  readonly options: JobOptions;
  readonly copy: OutputCopy | undefined;
  private readonly descriptors: number[];

  constructor(
    private readonly words: string[],
    values: Values<typeof JOB_SETTINGS>,
  ) {
    // Updates never have a summary.
    const llm = values.follow ? undefined : llmFrom(values);
    this.options = { ...values, command: commandLine(words), label: commandLine(words.slice(0, 1)), llm };
    this.descriptors = inheritedDescriptors(words);
    this.copy = copyFor(values);
  }

  run(take: RunOptions['take'], stop?: AbortSignal): Promise<CommandOutcome> {
    return runCommand(this.words, { take, stop, timeout: this.options.timeout, descriptors: this.descriptors });
  }

  copyNotes(): string[] {
    const { copy } = this;
    if (!copy) return [];
    if (!copy.error) return [`all output in ${copy.path}`];
    return [`partial copy (${counted(copy.bytes, 'byte')}, then ${causeOf(copy.error)}) in ${copy.path}`];
  }

  /** Ends the copy, and says how the command ended. */
  finish({ exitCode, signal, timedOut, leftOpen, mayHoldOutput }: CommandOutcome): JobSummary {
    const { copy, options } = this;
    copy?.end();
    const ending = timedOut ? [`timed out after ${options.timeout} s`] : signal ? [`ended by ${signal}`] : [];
    const code = timedOut ? EXIT.timedOut : exitCode;
    const keep = copy && { path: copy.path, partial: copy.error !== undefined };
    const leftover = leftOpen
      ? [`a process that it started still runs${mayHoldOutput ? ', and may hold more output' : ''}`]
      : [];
    return {
      status: { exitCode: code, notes: [...ending, ...this.copyNotes(), ...leftover] },
      // After a failure, what that process has yet to print may be the reason.
      importantNotes: [
        ...ending,
        ...(keep?.partial ? this.copyNotes() : []),
        ...(code !== 0 || mayHoldOutput ? leftover : []),
      ],
      facts: { running: false, exitCode: code, signal, timedOut, keep },
    };
  }
}
