// What a request to a model holds, in a form that belongs to no host. An entry is known by its position: ids may repeat.

export interface TextEntry {
  /** What a host itself writes in the user's role is `system`. */
  type: 'system' | 'user' | 'model';
  text: string;
}

export interface CallEntry {
  type: 'call';
  id: string;
  tool: string;
  args: unknown;
}

export interface ResultEntry extends Omit<CallEntry, 'type'> {
  type: 'result';
  text: string;
  failed?: boolean | undefined;
  /** Names the layout of the text, in a host that has several. */
  format?: string | undefined;
}

export type HistoryEntry = TextEntry | CallEntry | ResultEntry;

/** A request says what it wants at its start, and the model says what it will do next at its end. */
const REQUEST_CHARS = 2000;
const WORDS_CHARS = 1000;

/** Gives each result the arguments of the latest call with its id, and that call's tool if it names none. */
export function linkResults(history: HistoryEntry[]): HistoryEntry[] {
  const calls = new Map<string, CallEntry>();
  return history.map((entry) => {
    if (entry.type === 'call') calls.set(entry.id, entry);
    const call = entry.type === 'result' && calls.get(entry.id);
    return call ? { ...entry, tool: entry.tool || call.tool, args: call.args } : entry;
  });
}

/** The user's latest request before `end`, and the model's last words since. */
export function lastExchange(history: HistoryEntry[], end = history.length): [TextEntry, TextEntry] {
  let [request, words] = ['', ''];
  for (let at = end - 1; at >= 0 && !request; at--) {
    const entry = history[at]!;
    if (entry.type === 'user') request = entry.text.trim();
    else if (entry.type === 'model') words ||= entry.text.trim();
  }
  return [
    { type: 'user', text: request.slice(0, REQUEST_CHARS) },
    { type: 'model', text: words.slice(-WORDS_CHARS) },
  ];
}

/** What the agent is doing at a point of its history. */
export function intentAt(history: HistoryEntry[], end?: number): string {
  const [request, words] = lastExchange(history, end);
  return `${request.text}\n${words.text}`.trim();
}
