import { finish } from '../engine/compact.js';
import { type Report, toDigest } from '../digest/digest.js';
import { counted } from '../digest/markers.js';
import { Engine, MAX_BYTES_A_CHAR } from '../engine/engine.js';
import { type Outcome, runCommand, StartError } from '../live/child.js';
import { Copy } from '../live/copy.js';
import { Feed } from '../live/feed.js';
import type { Chunk } from '../kinds/auto.js';
import { OUTPUT_SETTINGS, READING_SETTINGS } from '../settings/engine.js';
import { RUN_SETTINGS } from '../settings/live.js';
import { LLM_SETTINGS, llmFrom, type LlmOptions } from '../settings/llm.js';
import { UsageError, type Values } from '../settings/setting.js';
import { briefHeader } from '../engine/small-update.js';
import { defineCommand } from './command.js';
import { limitHeapGrowth } from './heap.js';
import { cannot, causeOf, print, printError } from './output.js';
import { endLineOnInterrupt, onStopSignal, printDigest, updateOrNotice } from './updates.js';

const SETTINGS = { ...RUN_SETTINGS, ...READING_SETTINGS, ...LLM_SETTINGS, ...OUTPUT_SETTINGS };
/** As timeout(1) and the shells have them. */
const EXIT = { timedOut: 124, notExecutable: 126, notFound: 127 };

type Options = Omit<Values<typeof SETTINGS>, 'llm'> & { command: string; llm: LlmOptions | undefined };

/** As it would be typed. It is only ever shown. */
function commandLine(words: string[]): string {
  return words.map((word) => (/^[\w%+,./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(' ');
}

function openCopy(path: string | undefined): Copy | undefined {
  try {
    return path === undefined ? undefined : new Copy(path);
  } catch (error) {
    throw cannot(`write ${path}`, error);
  }
}

function copyNotes(copy: Copy | undefined): string[] {
  if (!copy) return [];
  if (!copy.fault) return [`all output in ${copy.path}`];
  return [`partial copy (${counted(copy.bytes, 'byte')}, then ${causeOf(copy.fault)}) in ${copy.path}`];
}

interface Conclusion {
  /** For the header. */
  status: { exitCode: number; notes: string[] };
  /** The notes that are worth printing even where there is no header. */
  unusual: string[];
  /** For JSON. */
  facts: object;
}

function conclusion(
  { exitCode, signal, timedOut, leftOpen }: Outcome,
  { timeout }: Options,
  copy: Copy | undefined,
): Conclusion {
  copy?.end();
  const ending = timedOut ? [`timed out after ${timeout} s`] : signal ? [`ended by ${signal}`] : [];
  const code = timedOut ? EXIT.timedOut : exitCode;
  const keep = copy && { path: copy.path, partial: copy.fault !== undefined };
  const notes = [...ending, ...copyNotes(copy), ...(leftOpen ? ['a process that it started still runs'] : [])];
  return {
    status: { exitCode: code, notes },
    unusual: [...ending, ...(keep?.partial ? copyNotes(copy) : [])],
    facts: { running: false, exitCode: code, signal, timedOut, keep },
  };
}

/** A signal ends the wait for a summary, and leaves the plain digest. */
async function lastReport(engine: Engine, options: Options, status: Conclusion['status']): Promise<Report> {
  if (!options.llm) return engine.report(status);
  const stop = new AbortController();
  onStopSignal(() => stop.abort());
  return finish(engine, { ...options, signal: stop.signal }, status).catch(() => engine.report(status));
}

async function runToEnd(words: string[], options: Options, copy: Copy | undefined): Promise<number> {
  const { budget, json, timeout } = options;
  const engine = new Engine(options);
  const chunks: Chunk[] = [];
  let room = budget * MAX_BYTES_A_CHAR;
  engine.onBytes = (bytes, stderr) => {
    copy?.write(bytes, stderr);
    if ((room -= bytes.length) >= 0) chunks.push({ bytes: Buffer.from(bytes), stderr });
    else void limitHeapGrowth();
  };
  const outcome = await runCommand(words, { timeout, take: (bytes, stderr) => engine.write(bytes, stderr) });
  engine.end();
  const { status, unusual, facts } = conclusion(outcome, options, copy);
  let report = await lastReport(engine, options, status);
  const notice = unusual.length > 0 && !json ? briefHeader({ notes: unusual, budget: budget / 2 }) : '';
  if (report.mode === 'unchanged' && report.outputChars + notice.length > budget)
    report = engine.report({ ...status, budget: report.outputChars - 1 });
  if (json || report.mode !== 'unchanged') printDigest(toDigest(report), json, facts);
  else {
    for (const { bytes, stderr } of chunks) (stderr ? printError : print)(bytes);
    if (notice) printError(/[^\n]$/.test(report.text) ? `\n${notice}` : notice);
  }
  return status.exitCode;
}

async function follow(words: string[], options: Options, copy: Copy | undefined): Promise<number> {
  const { budget, command, json, timeout } = options;
  const readerGone = new AbortController();
  let isFirst = true;
  const feed = new Feed(options, () => {
    const notes = ['still running', ...(isFirst || copy?.fault ? copyNotes(copy) : [])];
    const update = feed.updates.next({ notes, command: isFirst ? command : undefined });
    if (update.text === '') return false;
    isFirst = false;
    if (!printDigest(update, json, { running: true })) readerGone.abort();
    return true;
  });
  feed.onBytes = (bytes, stderr) => copy?.write(bytes, stderr);
  await limitHeapGrowth();
  const take = (bytes: Buffer, stderr: boolean): void => feed.write(bytes, stderr);
  const outcome = await runCommand(words, { timeout, take, stop: readerGone.signal }).finally(() => feed.end());
  const { status, facts } = conclusion(outcome, options, copy);
  printDigest(updateOrNotice(feed.updates, { ...status, command, budget }), json, facts);
  return status.exitCode;
}

export const command = defineCommand({
  settings: SETTINGS,
  wraps: true,
  maxOperands: Infinity,
  async run(values, words) {
    if (!words[0]) throw new UsageError('run needs a command');
    // Updates never have a summary.
    const options = { ...values, command: commandLine(words), llm: values.follow ? undefined : llmFrom(values) };
    endLineOnInterrupt();
    try {
      return await (values.follow ? follow : runToEnd)(words, options, openCopy(values.keep));
    } catch (error) {
      if (!(error instanceof StartError)) throw error;
      const isMissing = (error.cause as NodeJS.ErrnoException).code === 'ENOENT';
      printError(`weir: cannot run ${words[0]}: ${isMissing ? 'command not found' : causeOf(error.cause)}\n`);
      return isMissing ? EXIT.notFound : EXIT.notExecutable;
    }
  },
});
