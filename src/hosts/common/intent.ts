const REQUEST_CHARS = 1400;
const WORDS_CHARS = 600;

/** What the agent is doing: the start of the user's request, and the end of what the model said last. */
export const intentOf = (request: string, words: string): string =>
  `${request.slice(0, REQUEST_CHARS)}\n${words.slice(-WORDS_CHARS)}`.trim();
