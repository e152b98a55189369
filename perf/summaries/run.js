// Does a small model answer better from a digest?
//
//   node perf/summaries/run.js --url URL [FLAGS] [QUESTIONS.json | FOLDER]...
//
// It takes the 20 model-written questions in questions.json, unless you name other such files, or folders of cases. A
// case is a folder with output.txt, and a case.json that has `question` and `answers`, or `intent` and `facts`. A reply
// is right if it holds an answer's words in a row, or two thirds of them where there are more than three.
//
//   --budget N    The size of each view (2,000)
//   --limit N     Takes only so many cases
//   --model NAME  The model to ask for
//   --all-views   Adds the raw output, cut to --window tokens (8,192), and the digest with --llm
//   --out FOLDER  Where answers go (.cache/summaries). A stopped run goes on from there, so use a new folder for each
//                 model. Its misses.txt shows each view that held the answer and was misread.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { holdsAnswer, isRight, loadCases } from './cases.js';
import { Model } from './model.js';
import { misses, report } from './report.js';
import { COSTLY_VIEWS, VIEWS } from './views.js';

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
const flag = (fallback) => ({ type: 'string', default: fallback });
const { env } = process;

function wholeNumber(flags, name) {
  if (!/^[1-9]\d*$/.test(flags[name])) throw new Error(`--${name} must be a whole number above 0`);
  return Number(flags[name]);
}

async function main() {
  const { values: flags, positionals: sources } = parseArgs({
    allowPositionals: true,
    options: {
      url: flag(env.WEIR_LLM_BASE_URL),
      model: flag(env.WEIR_LLM_MODEL),
      budget: flag('2000'),
      'all-views': { type: 'boolean' },
      window: flag('8192'),
      limit: flag(),
      out: flag(beside('../../.cache/summaries')),
    },
  });
  if (!flags.url) throw new Error('give an OpenAI-compatible endpoint with --url');
  const cases = loadCases(sources.length > 0 ? sources : [beside('questions.json')]);
  if (cases.length === 0) throw new Error('no case was found');
  if (flags.limit) cases.splice(wholeNumber(flags, 'limit'));
  const model = new Model({ baseUrl: flags.url, model: flags.model, apiKey: env.WEIR_LLM_API_KEY, folder: flags.out });
  const setup = { model, budget: wholeNumber(flags, 'budget'), window: wholeNumber(flags, 'window') };

  const results = [];
  for (const one of cases) {
    const views = {};
    for (const [label, answerOf] of Object.entries({ ...VIEWS, ...(flags['all-views'] && COSTLY_VIEWS) })) {
      const answer = await answerOf(one, setup);
      views[label] = {
        ...answer,
        isHeld: holdsAnswer(answer.view, one.answers),
        isRight: isRight(answer.said, one.answers),
      };
    }
    results.push({ ...one, text: undefined, views });
    const marks = Object.values(views).map((view) => (view.isRight ? '✓' : '✗'));
    console.error(`${results.length}/${cases.length} ${marks.join('')} ${one.set}/${one.name}`);
    writeFileSync(join(flags.out, 'results.json'), JSON.stringify(results, null, 1));
    writeFileSync(join(flags.out, 'misses.txt'), misses(results));
    writeFileSync(join(flags.out, 'report.md'), report(results));
  }
  console.log(report(results));
}

await main().catch((error) => {
  console.error(error.message || error.code);
  process.exitCode = 1;
});
