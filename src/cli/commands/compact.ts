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
import { resultOf } from '../result.js';
import { dieOfStopSignals, onStopSignal } from '../stop.js';

function explanation({ kind, kindReason, mode, reason, shown }: Report): string {
  const width = shown.reduce((widest, { why }) => Math.max(widest, why.length), 0);
  const lines = shown.map(
    ({ line, why, text }) => `${String(line || '').padStart(7)}  ${why.padEnd(width)}  ${oneLineLabel(text, 70)}\n`,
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
    let fault: Error | undefined;
    await readInput(input, (bytes) => engine.write(bytes), stop.signal).catch((error: unknown) => {
      fault = cannot('read all of the input', error);
    });
    const cutShort = stop.signal.aborted ? [`input cut short by ${stop.signal.reason}`] : [];
    const notes = fault ? ['input ended early'] : cutShort;
    // Part of the input is not worth the wait for a summary.
    if (notes.length > 0) options.llm = undefined;
    const { report, notice } = await resultOf(engine, options, { notes }, cutShort);
    // A full pipe may block the writes, and then no signal listener could run.
    dieOfStopSignals();
    print(json ? `${JSON.stringify({ ...toDigest(report), inputLines: report.inputLines })}\n` : report.text);
    printError(notice + (explain ? explanation(report) : ''));
    if (fault) throw fault;
    return stop.signal.aborted ? exitCodeOf(stop.signal.reason) : 0;
  },
});
