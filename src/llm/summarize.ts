import type { Report } from '../digest/digest.js';
import { withCommas } from '../digest/markers.js';
import { type Llm, type LlmOptions, resolveLlm } from '../settings/llm.js';
import { UsageError } from '../settings/setting.js';
import { complete } from './client.js';
import { Layout, type Render } from './layout.js';
import { NoSummary } from './no-summary.js';
import { messagesFor } from './prompt.js';
import { inTurn } from './queue.js';
import { summaryOf } from './reply.js';

/** Gives the plain report again, with these changes. */
type Reporter = (changes: { budget?: number; measure?: undefined; render?: Render }) => Report;

interface Request {
  llm: LlmOptions;
  exitCode: number | undefined;
  /** Set for lines that were read out of a file. */
  firstLine: number | undefined;
  focus: string | undefined;
  intent: string | undefined;
  signal: AbortSignal | undefined;
}

/** Less room than a sentence takes is not worth a call. */
const LEAST_ROOM = 120;

/** Where exact text matters, a paraphrase can only do harm. */
function checkEligible(
  { kind, failures, inputChars }: Report,
  { exitCode, firstLine }: Request,
  { minChars }: Llm,
): void {
  if (kind !== 'prose' && kind !== 'log') throw new NoSummary('only prose and logs are summarized');
  if (firstLine !== undefined) throw new NoSummary('it is a file read');
  if (exitCode || failures > 0) throw new NoSummary('it holds a failure');
  if (inputChars < minChars) throw new NoSummary(`it is under ${withCommas(minChars)} chars`);
}

function layoutOf(plain: Report, report: Reporter): Layout {
  let layout!: Layout;
  report({
    render(view, reduce) {
      const body = reduce(view);
      layout = new Layout(view, body, plain);
      return body;
    },
  });
  if (layout.room < LEAST_ROOM) throw new NoSummary('the budget has no room for one');
  return layout;
}

async function attempt(plain: Report, report: Reporter, request: Request): Promise<Report> {
  const llm = resolveLlm(request.llm);
  checkEligible(plain, request, llm);
  const layout = layoutOf(plain, report);
  // Text that fits a budget comes back raw, so this one is below the input's size.
  const digest = report({ budget: Math.min(llm.inputChars, plain.inputChars - 1), measure: undefined }).text;
  const messages = messagesFor({ ...request, digest, maxChars: layout.room, maxTokens: llm.maxTokens });
  const summary = await inTurn(
    llm,
    async (signal) => summaryOf(await complete(llm, messages, signal), digest, (text) => layout.fits(text)),
    request.signal,
  );
  const summarized = report({ render: layout.with(summary) });
  return { ...summarized, mode: 'summarized', reason: `${plain.reason}; summarized by a model` };
}

function explain(error: unknown): string {
  if (error instanceof NoSummary || error instanceof UsageError) return error.message;
  // Other messages may hold the address or the key.
  const { code, name } = Object(error) as NodeJS.ErrnoException;
  return `the request failed (${code ?? name})`;
}

/** The report with a model's summary in it, or else `plain` with the reason why not. Only an abort rejects. */
export async function summarize(plain: Report, report: Reporter, request: Request): Promise<Report> {
  try {
    return await attempt(plain, report, request);
  } catch (error) {
    request.signal?.throwIfAborted();
    return { ...plain, reason: `${plain.reason}; no summary: ${explain(error)}` };
  }
}
