// The entry to the optional summary: asks a language model to summarize a finished digest, and puts its answer in.
// `plain` is the digest without a summary, which is returned if anything goes wrong.
import type { Report } from '../digest/digest.js';
import { withCommas } from '../digest/markers.js';
import { type Llm, type LlmOptions, resolveLlm } from '../settings/llm.js';
import { UsageError } from '../settings/setting.js';
import { complete } from './client.js';
import { SummaryLayout, type BodyRenderer } from './layout.js';
import { NoSummary } from './no-summary.js';
import { buildPrompt } from './prompt.js';
import { enqueue } from './queue.js';
import { summaryOf } from './reply.js';

/** Renders the report again with these changes. */
type Rerender = (changes: { budget?: number; measure?: undefined; render?: BodyRenderer }) => Report;

interface SummaryRequest {
  llm: LlmOptions;
  exitCode: number | undefined;
  /** Set for lines that were read out of a file. */
  firstLine: number | undefined;
  focus: string | undefined;
  intent: string | undefined;
  signal: AbortSignal | undefined;
}

/** A call is not worth making if the budget has no space for one sentence. */
const MIN_SUMMARY_CHARS = 120;

/** Where exact text matters, a paraphrase can only do harm. */
function checkEligible(
  { kind, failures, inputChars }: Report,
  { exitCode, firstLine }: SummaryRequest,
  { minChars }: Llm,
): void {
  if (kind !== 'prose' && kind !== 'log') throw new NoSummary('only prose and logs are summarized');
  if (firstLine !== undefined) throw new NoSummary('it is a file read');
  if (exitCode || failures > 0) throw new NoSummary('it holds a failure');
  if (inputChars < minChars) throw new NoSummary(`it is under ${withCommas(minChars)} chars`);
}

function layoutOf(plain: Report, rerender: Rerender): SummaryLayout {
  let layout!: SummaryLayout;
  rerender({
    render(request, renderPlain) {
      const body = renderPlain(request);
      layout = new SummaryLayout(request, body, plain);
      return body;
    },
  });
  if (layout.maxChars < MIN_SUMMARY_CHARS) throw new NoSummary('the budget has no room for one');
  return layout;
}

async function addSummary(plain: Report, rerender: Rerender, request: SummaryRequest): Promise<Report> {
  const llm = resolveLlm(request.llm);
  checkEligible(plain, request, llm);
  const layout = layoutOf(plain, rerender);
  // The budget stays below the input's size, since input that fits would come back raw, and not as a digest.
  const digest = rerender({ budget: Math.min(llm.inputChars, plain.inputChars - 1), measure: undefined }).text;
  const messages = buildPrompt({ ...request, digest, maxChars: layout.maxChars, maxTokens: llm.maxTokens });
  const summary = await enqueue(
    llm,
    async (signal) => summaryOf(await complete(llm, messages, signal), digest, (text) => layout.fits(text)),
    request.signal,
  );
  const summarized = rerender({ render: layout.rendererFor(summary) });
  return { ...summarized, mode: 'summarized', reason: `${plain.reason}; summarized by a model` };
}

function describeError(error: unknown): string {
  if (error instanceof NoSummary || error instanceof UsageError) return error.message;
  // Other messages may hold the address or the key.
  const { code, name } = Object(error) as NodeJS.ErrnoException;
  return `the request failed (${code ?? name})`;
}

/**
 * Returns the report with a model's summary in it, or else `plain` with the reason why not. Rejects only on an abort.
 */
export async function summarize(plain: Report, rerender: Rerender, request: SummaryRequest): Promise<Report> {
  try {
    return await addSummary(plain, rerender, request);
  } catch (error) {
    request.signal?.throwIfAborted();
    return { ...plain, reason: `${plain.reason}; no summary: ${describeError(error)}` };
  }
}
