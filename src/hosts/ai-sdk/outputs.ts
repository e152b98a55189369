// Shortens one tool result of the AI SDK, and keeps the type of output that the provider expects.
import type { ShortenText, TextFacts } from '../../session/history/prompts.js';
import { tryParseJson } from '../../session/json.js';
import { type ContentBlock, isText, MAX_SEPARATE_TEXTS, shortenBlocks, textIn } from '../common/blocks.js';
import { commandsIn } from '../common/commands.js';
import { type JsonString, longStringsIn, shortenStrings } from '../common/strings.js';

/** A tool's result, as the AI SDK hands it to a model. */
export interface SdkOutput {
  type: string;
  value?: unknown;
}

export interface ToolResult {
  output: SdkOutput;
  args: unknown;
  /** Set for a tool that a provider defines and the application runs, such as `openai.shell`. */
  providerTool: string | undefined;
}

/** Provider tools that return tool definitions or a screenshot. Their results are never shortened. */
const OPAQUE_TOOL = /\.(?:tool_search|computer)/;
/** The start of a long URL or of base64 data, which a cut would ruin. */
const OPAQUE_TEXT = /^(?:(?:data|https?):\S{250}|[\w+/=-]{250})/;

export const isFailure = ({ type }: SdkOutput): boolean => type.startsWith('error-');

/** The text that a model reads in an output. */
export function outputText({ type, value }: SdkOutput): string {
  if (type === 'content') return textIn(value as ContentBlock[]);
  return typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
}

/** A provider checks the shape of its own tool's result, and an image has no saved copy. */
export function canReplaceWithText({ type, value }: SdkOutput, providerTool: string | undefined): boolean {
  if (providerTool) return typeof value === 'string' && !OPAQUE_TOOL.test(providerTool);
  return type === 'content' ? (value as ContentBlock[]).every(isText) : value !== undefined;
}

export const withRecord = (output: SdkOutput, record: string): SdkOutput => ({
  ...output,
  type: isFailure(output) ? 'error-text' : 'text',
  value: record,
});

/** The command and exit code that belong to a string. A provider's shell returns one item for each of its commands. */
function commandFactsOf({ path: [key, index] }: JsonString, { output, args }: ToolResult): TextFacts {
  const commands = commandsIn(args);
  const items = Object(output.value)[key!];
  if (typeof index !== 'number' || items.length !== commands.length) return {};
  return { args: { command: commands[index] }, exitCode: items[index].outcome?.exitCode };
}

/** A provider checks such a result against its own schema, so only the strings in it may change. */
async function shortenOnlyStrings(result: ToolResult, shorten: ShortenText): Promise<SdkOutput | undefined> {
  const json = JSON.stringify(result.output.value);
  const strings = longStringsIn(json).filter(({ text }) => !OPAQUE_TEXT.test(text));
  const shortened = await shortenStrings(json, strings, (string, share) =>
    shorten(string.text, { ...commandFactsOf(string, result), share, mayLackRoom: share !== undefined }),
  );
  return shortened === undefined ? undefined : { ...result.output, value: JSON.parse(shortened) };
}

/** Returns the output with its text shortened, or undefined if no text changed. JSON stays JSON. */
export async function shortenOutput(result: ToolResult, shorten: ShortenText): Promise<SdkOutput | undefined> {
  const { output, providerTool } = result;
  const { type, value } = output;
  if (value === undefined || OPAQUE_TOOL.test(providerTool ?? '')) return undefined;
  if (type === 'content') {
    const blocks = await shortenBlocks(
      value as ContentBlock[],
      (text, share) => shorten(text, { share, mayLackRoom: Boolean(providerTool && share) }),
      MAX_SEPARATE_TEXTS,
    );
    return blocks && { ...output, value: blocks };
  }
  if (providerTool && typeof value !== 'string') return shortenOnlyStrings(result, shorten);
  const digest = await shorten(typeof value === 'string' ? value : JSON.stringify(value), {});
  if (digest === undefined) return undefined;
  const data = typeof value === 'string' ? undefined : tryParseJson(digest);
  return data === undefined
    ? { ...output, type: typeof value === 'string' ? type : type.replace('json', 'text'), value: digest }
    : { ...output, value: data };
}
