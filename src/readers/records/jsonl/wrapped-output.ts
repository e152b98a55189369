// Recognises records that only wrap a program's own output.
import type { Token } from '../../../input/json.js';
import { type Branch, type Leaf } from '../json/nodes.js';
import { JsonType } from '../json/fields.js';

/** Keys under which a record holds one line of output: Docker's logs, and `go test -json`. */
const WRAPPER_KEYS = new Set(['log', 'Output']);
/** The key under which a compiler gives a diagnostic as it would print it, as rustc does. */
export const RENDERED_KEY = 'rendered';

interface WrappedOutput {
  key: string;
  text: string;
  stderr: boolean;
}

function stringAfter(tokens: Token[], at: number): string | undefined {
  if (tokens[at + 1]?.name !== 'startString') return undefined;
  let text = '';
  for (let next = at + 2, token; (token = tokens[next])?.name === 'stringChunk'; next++) text += token.value;
  return text;
}

export function unwrapOutput(tokens: Token[]): WrappedOutput | undefined {
  const at = tokens.findIndex((token) => token.name === 'keyValue' && WRAPPER_KEYS.has(token.value));
  const text = at < 0 ? undefined : stringAfter(tokens, at);
  if (!text?.endsWith('\n') || text.indexOf('\n') < text.length - 1) return undefined;
  const stream = tokens.findIndex((token) => token.name === 'keyValue' && token.value === 'stream');
  const { value: key } = tokens[at] as { value: string };
  return { key, text: text.slice(0, -1), stderr: stream >= 0 && stringAfter(tokens, stream) === 'stderr' };
}

export function findRendered({ members }: Branch): Leaf | undefined {
  return members
    .flatMap((member) => member.members ?? member)
    .find((node): node is Leaf => node.key === RENDERED_KEY && node.type === JsonType.String);
}

export const unwrappedRemark = (key: string): string => `records shortened to their "${key}" text`;
