// The history in a request to a model, in a form that all hosts share. Entries are identified by position: ids may
// repeat.

/** Each reply of the model starts with one `model` entry, even if it has no text. */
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
  exitCode?: number | undefined;
  /** Set for a result that must not be pruned, such as one whose text the host cannot replace. */
  isPinned?: boolean | undefined;
  /** Set if the text must not be saved under `keep`. */
  isPrivate?: boolean | undefined;
  /** The hash of `text`, where it is known already. */
  textHash?: string | undefined;
  /** Names the layout of the text, in a host that has several. */
  format?: string | undefined;
}

export type HistoryEntry = TextEntry | CallEntry | ResultEntry;

/**
 * The intent takes the start of the user's request, which says what is wanted, and the end of the model's text, which
 * says what comes next.
 */
const REQUEST_CHARS = 2000;
const MODEL_TEXT_CHARS = 1000;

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
  let [request, modelText] = ['', ''];
  for (let at = end - 1; at >= 0 && !request; at--) {
    const entry = history[at]!;
    if (entry.type === 'user') request = entry.text.trim();
    else if (entry.type === 'model') modelText ||= entry.text.trim();
  }
  return [
    { type: 'user', text: request.slice(0, REQUEST_CHARS) },
    { type: 'model', text: modelText.slice(-MODEL_TEXT_CHARS) },
  ];
}

/** What the agent is doing at a point of its history. */
export function intentAt(history: HistoryEntry[], end?: number): string {
  const [request, modelText] = lastExchange(history, end);
  return `${request.text}\n${modelText.text}`.trim();
}
