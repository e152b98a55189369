/** Why there is no summary. The message goes into logs, so it never quotes the input, the server or the key. */
export class NoSummary extends Error {
  override readonly name = 'NoSummary';

  constructor(
    message: string,
    /** How long the server asked clients to wait, from its Retry-After header. */
    readonly retrySeconds = 0,
  ) {
    super(message);
  }
}
