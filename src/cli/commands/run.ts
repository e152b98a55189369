// `weir run`: runs a command, and prints a digest of its output.
import { isatty } from 'node:tty';
import { toDigest } from '../../digest/digest.js';
import { Engine, MAX_BYTES_PER_CHAR } from '../../engine/engine.js';
import { StartError } from '../../live/child.js';
import { EXIT } from '../../live/exit-codes.js';
import { UsageError } from '../../settings/setting.js';
import { defineCommand } from '../command.js';
import { limitHeapGrowth } from '../v8-flags.js';
import { Job, JOB_SETTINGS } from './job.js';
import { causeOf, printErrorLine, print, printError } from '../io/output.js';
import { PromptDisplay } from '../io/prompts.js';
import { finishReport } from '../result.js';
import { keepStoppable } from '../stop.js';
import { endLineOnInterrupt, printDigest } from '../io/digest.js';

async function runToEnd(job: Job): Promise<number> {
  const { budget, json } = job.options;
  const engine = new Engine(job.options);
  /** The output, for as long as it may still fit the budget and be printed unchanged. */
  const held: { bytes: Buffer; stderr: boolean }[] = [];
  let remainingBytes = budget * MAX_BYTES_PER_CHAR;
  const printHeld = (): void => {
    for (const { bytes, stderr } of held.splice(0)) (stderr ? printError : print)(bytes);
  };
  const prompts = new PromptDisplay(() => {
    const mayPrint = !json && isatty(1) && engine.inputChars <= budget;
    if (mayPrint) printHeld();
    return mayPrint;
  });
  engine.onBytes = (bytes, stderr) => {
    job.copy?.write(bytes, stderr);
    prompts.write(bytes);
    remainingBytes -= bytes.length;
    if (remainingBytes >= 0) held.push({ bytes: Buffer.from(bytes), stderr });
    else void limitHeapGrowth();
  };
  const outcome = await job.run((bytes, stderr) => engine.write(bytes, stderr));
  engine.end();
  prompts.end();
  const { status, importantNotes, facts } = job.finish(outcome);
  const { report, notice } = await finishReport(engine, job.options, status, json ? [] : importantNotes);
  if (json || report.mode !== 'unchanged') printDigest(toDigest(report), json, facts);
  else {
    printHeld();
    // Output that was printed whole needs no copy, unless the notice names it.
    if (!job.copy?.error) job.copy?.remove();
  }
  printError(notice);
  return status.exitCode;
}

export const command = defineCommand({
  settings: JOB_SETTINGS,
  wraps: true,
  maxOperands: Infinity,
  async run(values, words) {
    if (!words[0]) throw new UsageError('run needs a command');
    const job = new Job(words, values);
    const wrap = values.follow ? (await import('./run-follow.js')).follow : runToEnd;
    keepStoppable(values.timeout);
    endLineOnInterrupt();
    try {
      return await wrap(job);
    } catch (error) {
      if (!(error instanceof StartError)) throw error;
      const isMissing = (error.cause as NodeJS.ErrnoException).code === 'ENOENT';
      printErrorLine(`cannot run ${words[0]}: ${isMissing ? 'command not found' : causeOf(error.cause)}`);
      return isMissing ? EXIT.notFound : EXIT.notExecutable;
    }
  },
});
