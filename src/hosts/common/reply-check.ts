// Follows the calls in a model's reply, and gives the text that takes the place of a call which must not run.

/** What is done with the reply to one prompt. */
export interface ReplyHooks {
  /** Takes the size of the prompt in tokens, cached ones included. */
  noteUsage(tokens: number): void;
  /** Gives the reason to stop a call. It is unset if Weir changed no result, so that nothing need wait. */
  check: ((tool: string, args: unknown) => string | undefined) | undefined;
}

export class ReplyCheck {
  hasStopped = false;
  passedCalls = 0;

  constructor(private readonly hooks: ReplyHooks) {}

  /** If so, the reply must not say that it ends in order to call tools. */
  get hasStoppedAll(): boolean {
    return this.hasStopped && this.passedCalls === 0;
  }

  /** Undefined for a call that may run. */
  textInPlaceOf(tool: string, args: unknown): string | undefined {
    const reason = this.hooks.check?.(tool, args);
    this.hasStopped ||= Boolean(reason);
    if (!reason) this.passedCalls++;
    return reason && `\n\n[weir: a call of ${tool} was stopped. ${reason}]\n`;
  }
}
