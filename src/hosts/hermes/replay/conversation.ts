import { parsed } from '../../../session/json.js';
import { unwrap } from '../profile.js';

/** A row of Hermes' `messages` table, in the database or in an export. Columns come and go between versions. */
export type Message = Record<string, unknown>;

export interface Call {
  id: unknown;
  name: unknown;
  args: unknown;
}

/** As in plugin/context.py. */
const REQUEST_CHARS = 2000;
const LAST_WORDS_CHARS = 1000;
const NOTICE = /Background process proc_\w+ [^\n]{0,200}\(exit code/;

export function callsOf({ tool_calls: stored }: Message): Call[] {
  const calls = parsed(stored);
  return (Array.isArray(calls) ? calls : []).map((call) => {
    const { name, arguments: args } = Object(call?.function ?? call);
    const inner = unwrap(name, args);
    return { id: call?.id ?? call?.call_id, name: inner?.tool ?? name, args: inner ? inner.args : args };
  });
}

function textOf(content: unknown): string {
  const parts = typeof content === 'string' && content.startsWith('\0json:') ? parsed(content.slice(6)) : content;
  if (Array.isArray(parts)) return parts.map((part) => part?.text ?? '').join('');
  return typeof parts === 'string' ? parts.trim() : '';
}

/** What the plugin would have given as the intent: the user's request, and the model's last words since. */
export class Intent {
  private request = '';
  private lastWords = '';

  get text(): string {
    return `${this.request}\n${this.lastWords}`.trim();
  }

  take({ role, content, reasoning }: Message): void {
    if (role === 'assistant') {
      this.lastWords = (textOf(content) || textOf(reasoning)).slice(-LAST_WORDS_CHARS) || this.lastWords;
    } else if (role === 'user' && !NOTICE.test(textOf(content))) {
      [this.request, this.lastWords] = [textOf(content).slice(0, REQUEST_CHARS), ''];
    }
  }
}
