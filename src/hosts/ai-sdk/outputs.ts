import type { ShortenText, TextFacts } from '../../session/history/prompts.js';
import { tryParseJson } from '../../session/json.js';
import { type ContentBlock, FEW_TEXTS, shortenBlocks } from '../common/blocks.js';
import { commandsIn } from '../common/commands.js';
import { type JsonString, longStringsIn, shortenStrings } from '../common/strings.js';

/** A tool's result, as the AI SDK hands it to a model. */
export interface Output {
  type: string;
  value?: unknown;
}

interface ToolResult {
  output: Output;
  args: unknown;
  /** Set for a tool that a provider defines and the application runs, such as `openai.shell`. */
  providerTool: string | undefined;
}

/** These give the definitions of tools, or a screenshot. */
const OPAQUE_TOOL = /\.(?:tool_search|computer)/;
/** The start of an address or of encoded bytes, which a cut would ruin. */
const OPAQUE_TEXT = /^(?:(?:data|https?):\S{250}|[\w+/=-]{250})/;

export const isFailure = ({ type }: Output): boolean => type.startsWith('error-');

/** A provider's shell takes a list of commands, and gives an item for each. */
function factsOf({ path: [key, index] }: JsonString, { output, args }: ToolResult): TextFacts {
  const commands = commandsIn(args);
  const items = Object(output.value)[key!];
  if (typeof index !== 'number' || items.length !== commands.length) return {};
  return { args: { command: commands[index] }, exitCode: items[index].outcome?.exitCode };
}

/** A provider checks such a result against its own schema, so only the strings in it may change. */
async function shortenWithinShape(result: ToolResult, shorten: ShortenText): Promise<Output | undefined> {
  const json = JSON.stringify(result.output.value);
  const strings = longStringsIn(json).filter(({ text }) => !OPAQUE_TEXT.test(text));
  const shortened = await shortenStrings(json, strings, (string, share) =>
    shorten(string.text, { ...factsOf(string, result), share, mayLackRoom: share !== undefined }),
  );
  return shortened === undefined ? undefined : { ...result.output, value: JSON.parse(shortened) };
}

/** The output with its text shortened, or nothing if none changed. JSON stays JSON. */
export async function shortenOutput(result: ToolResult, shorten: ShortenText): Promise<Output | undefined> {
  const { output, providerTool } = result;
  const { type, value } = output;
  if (value === undefined || OPAQUE_TOOL.test(providerTool ?? '')) return undefined;
  if (type === 'content') {
    const blocks = await shortenBlocks(
      value as ContentBlock[],
      (text, share) => shorten(text, { share, mayLackRoom: Boolean(providerTool && share) }),
      FEW_TEXTS,
    );
    return blocks && { ...output, value: blocks };
  }
  if (providerTool && typeof value !== 'string') return shortenWithinShape(result, shorten);
  const digest = await shorten(typeof value === 'string' ? value : JSON.stringify(value), {});
  if (digest === undefined) return undefined;
  const data = typeof value === 'string' ? undefined : tryParseJson(digest);
  return data === undefined
    ? { ...output, type: typeof value === 'string' ? type : type.replace('json', 'text'), value: digest }
    : { ...output, value: data };
}
