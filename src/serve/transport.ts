// Splits a stream into JSON-RPC messages, one a line, and sends their replies.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { LINE_FEED } from '../input/text.js';
import { answerMessage, CODES, errorReply, type Methods, NO_ID } from './rpc.js';

/** A message is held in memory several times over while it is answered. */
const MAX_MESSAGE_BYTES = 32 << 20;
/** Reading pauses while this many messages, or `MAX_MESSAGE_BYTES` of them, wait for their replies. */
const MAX_PENDING = 1000;

/** How much is kept of each end of a message that is too long, to find its id. */
const END_BYTES = 256;
const ID_AT_START = /^\s*\{[^{[]*?"id"\s*:\s*(-?(?:0|[1-9]\d{0,39})|"[\w .:-]*")\s*,/;
const ID_AT_END = /"id"\s*:\s*(-?(?:0|[1-9]\d{0,39})|"[\w .:-]*")\s*(?:,[^{}[\]]*)?\}\s*$/;

/** Gathers one line. split2 would scan a long one again with every chunk, and drop one over its limit in silence. */
class MessageBuffer {
  private chunks: Buffer[] = [];
  bytes = 0;

  get isTooLong(): boolean {
    return this.bytes > MAX_MESSAGE_BYTES;
  }

  add(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.bytes += chunk.length;
    if (!this.isTooLong) return;
    const all = Buffer.concat(this.chunks);
    this.chunks = [Buffer.from(all.subarray(0, END_BYTES)), Buffer.from(all.subarray(-END_BYTES))];
  }

  async reply(methods: Methods): Promise<string | undefined> {
    if (this.isTooLong) {
      const [start = '', end = ''] = this.chunks.map(String);
      const id = (ID_AT_START.exec(start) ?? ID_AT_END.exec(end))?.[1] ?? NO_ID;
      return errorReply(id, CODES.request, `the message is over the limit of ${MAX_MESSAGE_BYTES >> 20} MiB`);
    }
    // This also drops a byte order mark and a carriage return.
    const line = Buffer.concat(this.chunks.splice(0)).toString().trim();
    return line === '' ? undefined : answerMessage(methods, line);
  }
}

/** Answers one message per line until the input ends. Requests start in order, and each is answered when it is done. */
export async function serve(
  input: AsyncIterable<Buffer>,
  send: (line: string) => void,
  methods: Methods,
): Promise<void> {
  const pending = new Set<Promise<unknown>>();
  let pendingBytes = 0;
  const dispatch = (message: MessageBuffer): void => {
    pendingBytes += message.bytes;
    const work = message.reply(methods).then((reply) => {
      pending.delete(work);
      pendingBytes -= message.bytes;
      if (reply) send(`${reply}\n`);
    });
    pending.add(work);
  };
  let message = new MessageBuffer();
  for await (const chunk of input) {
    let start = 0;
    for (let end = chunk.indexOf(LINE_FEED); end >= 0; end = chunk.indexOf(LINE_FEED, start)) {
      message.add(chunk.subarray(start, end));
      start = end + 1;
      dispatch(message);
      message = new MessageBuffer();
      // A request that waits for no I/O is done after one turn of the event loop, so the next request sees its effects.
      await nextTurn();
      while (pending.size >= MAX_PENDING || pendingBytes > MAX_MESSAGE_BYTES) await Promise.race(pending);
    }
    message.add(chunk.subarray(start));
  }
  dispatch(message);
  await Promise.all(pending);
}
