import { parsed } from '../../session/json.js';
import { type Block, shortenBlocks } from '../common/blocks.js';

/** A tool's result, as the AI SDK hands it to a model. */
export interface Output {
  type: string;
  value?: unknown;
}

type Shorten = (text: string) => Promise<string | undefined>;

export const isFailure = ({ type }: Output): boolean => type.startsWith('error-');

/** The output with its text shortened, or nothing if none changed. JSON stays JSON. */
export async function shortenOutput(output: Output, shorten: Shorten): Promise<Output | undefined> {
  const { type, value } = output;
  if (type === 'content') {
    const blocks = await shortenBlocks(value as Block[], shorten);
    return blocks && { ...output, value: blocks };
  }
  if (value === undefined) return undefined;
  const digest = await shorten(typeof value === 'string' ? value : JSON.stringify(value));
  if (digest === undefined) return undefined;
  const data = typeof value === 'string' ? undefined : parsed(digest);
  return data === undefined
    ? { ...output, type: typeof value === 'string' ? type : type.replace('json', 'text'), value: digest }
    : { ...output, value: data };
}
