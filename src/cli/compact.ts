import { compactToReport, SourceError } from '../engine/compact.js';
import { type Digest, type Report, toDigest } from '../digest/digest.js';
import { abridge } from '../digest/markers.js';
import { ENGINE_SETTINGS, OUTPUT_SETTINGS } from '../settings/engine.js';
import { LLM_SETTINGS, llmFrom } from '../settings/llm.js';
import { defineCommand } from './command.js';
import { chunksOf, openInput } from './input.js';
import { print, printError } from './output.js';

function explanation({ kind, kindReason, mode, reason, shown }: Report): string {
  const lines = shown.map(
    ({ line, why, text }) => `${String(line || '').padStart(7)}  ${why.padEnd(36)}  ${abridge(text, 70)}\n`,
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
    const show = (digest: Digest): boolean => print(json ? `${JSON.stringify(digest)}\n` : digest.text);
    try {
      const report = await compactToReport(chunksOf(openInput(file)), options);
      show({ ...toDigest(report), ...{ inputLines: report.inputLines } });
      if (explain) printError(explanation(report));
      return 0;
    } catch (error) {
      if (error instanceof SourceError) show(error.digest);
      throw error;
    }
  },
});
