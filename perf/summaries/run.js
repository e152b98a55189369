// Is a model's summary worth its cost? docs/summaries.md says how to run this, and what it found.
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs, promisify } from 'node:util';
import { compact } from '../../dist/index.js';
import { hasAnswer, loadCases } from './cases.js';
import { recorded, relay } from './relay.js';
import { METHODS, report } from './report.js';

const fromRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const { env } = process;
const flag = (fallback) => ({ type: 'string', ...(fallback && { default: fallback }) });
const { values: flags } = parseArgs({
  options: {
    cases: flag(),
    budget: flag('4000'),
    'reader-url': flag(),
    'reader-model': flag(),
    'server-pid': flag(),
    out: flag(fromRoot('.cache/summaries')),
  },
});
if (!env.WEIR_LLM_BASE_URL) {
  console.error('Set WEIR_LLM_BASE_URL to an OpenAI-compatible endpoint.');
  process.exit(2);
}

const budget = Number(flags.budget);
const endpoint = { baseUrl: env.WEIR_LLM_BASE_URL, apiKey: env.WEIR_LLM_API_KEY };
const summarizer = await relay(recorded({ ...endpoint, pid: flags['server-pid'] }, flags.out));
const reader = recorded(
  flags['reader-url'] ? { baseUrl: flags['reader-url'], apiKey: env.READER_API_KEY } : endpoint,
  flags.out,
);

/** A process for each case keeps refusals from pausing later calls. The long deadline lets a slow reply be judged. */
async function summarized({ text, file, command, exitCode }) {
  const given = {
    budget,
    path: file,
    command,
    'exit-code': exitCode,
    'llm-base-url': summarizer.baseUrl,
    'llm-deadline-seconds': 3600,
  };
  const args = Object.entries(given).flatMap(([name, value]) => (value === undefined ? [] : [`--${name}=${value}`]));
  const own = Object.entries(env).filter(([name]) => !/^(?:WEIR_(?!LLM_)|TOOL_SLIM_)/.test(name));
  const run = promisify(execFile)(process.execPath, [fromRoot('dist/weir.cjs'), '--llm', '--json', ...args], {
    env: Object.fromEntries(own),
  });
  run.child.stdin.end(text);
  const digest = JSON.parse((await run).stdout);
  const { status, body, seconds, cpuSeconds } = summarizer.take().at(-1) ?? {};
  const { usage, choices } = status === 200 ? JSON.parse(body) : {};
  const outcome = digest.mode === 'summarized' ? 'Used' : `Not used: ${digest.reason.split('no summary: ').at(-1)}`;
  return { text: digest.text, call: { outcome, seconds, cpuSeconds, usage, reply: choices?.[0]?.message?.content } };
}

/** The question comes last, so that a server can reuse its work on the text. */
async function answer(text, { ask }) {
  const content = `${text && `<text>\n${text}\n</text>\n\n`}Answer in a few words. ${ask}`;
  const { status, body } = await reader(
    JSON.stringify({
      model: flags['reader-model'] ?? (flags['reader-url'] ? undefined : env.WEIR_LLM_MODEL),
      messages: [{ role: 'user', content }],
      max_tokens: 24,
      temperature: 0,
      ...{ chat_template_kwargs: { enable_thinking: false }, reasoning_effort: 'none' },
    }),
  );
  if (status !== 200) throw new Error(`the reader answered ${status}: ${body}`);
  return JSON.parse(body).choices[0].message.content ?? '';
}

async function measure(one) {
  const { name, text, file, command, exitCode, questions } = one;
  const { text: model, call } = await summarized(one);
  const plain = await compact(text, { budget, path: file, command, exitCode });
  const digests = { none: '', last: text.slice(-budget).toWellFormed(), plain: plain.text, model };
  const result = { name, kind: plain.kind, call };
  for (const method of Object.keys(METHODS)) {
    const digest = digests[method];
    const answers = [];
    for (const question of questions) {
      const said = await answer(digest, question);
      answers.push({ ...question, said, isKept: hasAnswer(digest, question), isRight: hasAnswer(said, question) });
    }
    result[method] = { chars: digest.length, answers };
  }
  return result;
}

const results = [];
for (const one of loadCases(flags.cases)) {
  results.push(await measure(one));
  console.error(`${one.name}: ${results.at(-1).call.outcome}`);
  writeFileSync(join(flags.out, 'results.json'), JSON.stringify(results, null, 1));
}
console.log(report(results));
