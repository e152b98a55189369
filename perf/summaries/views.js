import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { compact } from '../../dist/index.js';
import { BIN } from '../support/measure.js';
import { Refused } from './model.js';

/** A first guess. A view that the server refuses is made smaller until it fits. */
const CHARS_A_TOKEN = 3;
const SHRINK = 0.8;
/** These say that the server is in trouble, and not what the model can do. */
const SERVER_FAULT = /no summary: the (?:request failed|server)/;

function headAndTail(text, chars) {
  if (text.length <= chars) return text;
  const gap = '\n[… truncated …]\n';
  const half = Math.floor((chars - gap.length) / 2);
  return (text.slice(0, half) + gap + text.slice(-half)).toWellFormed();
}

const digestOf = async ({ text, command, exitCode }, options) =>
  (await compact(text, { command, exitCode, ...options })).text;

async function answerFrom(model, one, view) {
  return { view, ...(await model.ask(one, view)) };
}

async function rawAnswer(one, { model, window, budget }) {
  for (let chars = window * CHARS_A_TOKEN; ; chars *= SHRINK) {
    try {
      return await answerFrom(model, one, headAndTail(one.text, chars));
    } catch (error) {
      if (!(error instanceof Refused) || chars < budget) throw error;
    }
  }
}

/** A process for each case keeps refusals from pausing later calls. The long deadline lets a slow reply be judged. */
async function summarize({ text, command, exitCode }, { model, budget }) {
  const given = { budget, command, 'exit-code': exitCode, 'llm-base-url': model.url, 'llm-model': model.model };
  const args = Object.entries(given).flatMap(([name, value]) => (value === undefined ? [] : [`--${name}=${value}`]));
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(?:WEIR_(?!LLM_)|TOOL_SLIM_)/.test(name)),
  );
  const run = promisify(execFile)(process.execPath, [BIN, '--llm', '--llm-deadline-seconds=3600', '--json', ...args], {
    env,
  });
  run.child.stdin.end(text);
  const digest = JSON.parse((await run).stdout);
  if (SERVER_FAULT.test(digest.reason)) throw new Error(digest.reason);
  return digest;
}

async function summaryAnswer(one, setup) {
  const { WEIR_LLM_INPUT_CHARS, WEIR_LLM_MAX_TOKENS } = process.env;
  const key = [await digestOf(one, { budget: setup.budget }), WEIR_LLM_INPUT_CHARS, WEIR_LLM_MAX_TOKENS];
  const { text, mode, reason, seconds } = await setup.model.once(key, () => summarize(one, setup));
  const answer = await answerFrom(setup.model, one, text);
  const summary = mode === 'summarized' ? 'used' : `not used: ${reason.split('no summary: ').at(-1)}`;
  return { ...answer, seconds: answer.seconds + seconds, summary };
}

/** Each way to show a case to the model. The first is what the others are compared with. */
export const VIEWS = {
  'Head and tail': (one, { model, budget }) => answerFrom(model, one, headAndTail(one.text, budget)),
  Weir: async (one, { model, budget }) => answerFrom(model, one, await digestOf(one, { budget })),
  'Weir with intent': async (one, { model, budget }) =>
    answerFrom(model, one, await digestOf(one, { budget, intent: one.question })),
};

export const COSTLY_VIEWS = { 'Raw, cut to the window': rawAnswer, 'Weir with `--llm`': summaryAnswer };
