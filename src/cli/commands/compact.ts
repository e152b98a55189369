// `weir [FILE]`: prints a digest of a file or of standard input.
import { type Report, toDigest } from '../../digest/digest.js';
import { oneLineLabel } from '../../digest/markers.js';
import { Engine } from '../../engine/engine.js';
import { exitCodeOf } from '../../live/exit-codes.js';
import { ENGINE_SETTINGS, OUTPUT_SETTINGS } from '../../settings/engine.js';
import { LLM_SETTINGS, llmFrom } from '../../settings/llm.js';
import { defineCommand } from '../command.js';
import { openInput, readInput } from '../io/input.js';
import { cannot, print, printError } from '../io/output.js';
import { finishReport } from '../result.js';
import { restoreStopSignals, onStopSignal } from '../stop.js';

const LINE_NUMBER_COLUMNS = 7;
const EXPLAINED_LINE_CHARS = 70;

/** The text of `--explain`. */
function explanation({ kind, kindReason, mode, reason, shown }: Report): string {
  const width = shown.reduce((widest, { why }) => Math.max(widest, why.length), 0);
  const lines = shown.map(
    ({ line, why, text }) =>
      `${String(line || '').padStart(LINE_NUMBER_COLUMNS)}  ${why.padEnd(width)}  ${oneLineLabel(text, EXPLAINED_LINE_CHARS)}\n`,
  );
  return `kind: ${kind}, because ${kindReason}\nmode: ${mode} (${reason})\n${lines.join('')}`;
}

export const command = defineCommand({
  settings: {
    ...ENGINE_SETTINGS,
    ...LLM_SETTINGS,
    ...OUTPUT_SETTINGS,
    explain: {
      type: 'switch',
      hasVariable: false,
      help: 'Say on stderr which kind was chosen, and why each line is shown',
    },
  },
  maxOperands: 1,
  async run({ json, explain, ...values }, [file]) {
    const options = { ...values, path: values.path ?? file, llm: llmFrom(values) };
    const engine = new Engine(options);
    const input = openInput(file);
    const stop = new AbortController();
    onStopSignal((signal) => stop.abort(signal));
    let readError: Error | undefined;
    await readInput(input, (bytes) => engine.write(bytes), stop.signal).catch((error: unknown) => {
      readError = cannot('read all of the input', error);
    });
    const cutShort = stop.signal.aborted ? [`input cut short by ${stop.signal.reason}`] : [];
    const notes = readError ? ['input ended early'] : cutShort;
    // Part of the input is not worth the wait for a summary.
    if (notes.length > 0) options.llm = undefined;
    const { report, notice } = await finishReport(engine, options, { notes }, cutShort);
    // A full pipe may block the writes, and then no signal listener could run.
    restoreStopSignals();
    print(json ? `${JSON.stringify({ ...toDigest(report), inputLines: report.inputLines })}\n` : report.text);
    printError(notice + (explain ? explanation(report) : ''));
    if (readError) throw readError;
    return stop.signal.aborted ? exitCodeOf(stop.signal.reason) : 0;
  },
});
