import { setImmediate as nextTurn } from 'node:timers/promises';
import { LINE_FEED } from '../input/text.js';
import { answerMessage, CODES, errorReply, type Methods, NO_ID } from './rpc.js';

/** A message is held in memory several times over while it is answered. */
const MAX_MESSAGE_BYTES = 32 << 20;
/** No more is read while this many messages, or as many bytes as one may have, wait for their answers. */
const MAX_PENDING = 1000;

/** How much is kept of each end of a message that is too long, to find its id. */
const END_BYTES = 256;
const ID_AT_START = /^\s*\{[^{[]*?"id"\s*:\s*(-?(?:0|[1-9]\d{0,39})|"[\w .:-]*")\s*,/;
const ID_AT_END = /"id"\s*:\s*(-?(?:0|[1-9]\d{0,39})|"[\w .:-]*")\s*(?:,[^{}[\]]*)?\}\s*$/;

/** Gathers one line. split2 would scan a long one again with every chunk, and drop one over its limit in silence. */
class Message {
  private pieces: Buffer[] = [];
  bytes = 0;

  get isTooLong(): boolean {
    return this.bytes > MAX_MESSAGE_BYTES;
  }

  add(piece: Buffer): void {
    this.pieces.push(piece);
    this.bytes += piece.length;
    if (!this.isTooLong) return;
    const all = Buffer.concat(this.pieces);
    this.pieces = [Buffer.from(all.subarray(0, END_BYTES)), Buffer.from(all.subarray(-END_BYTES))];
  }

  async reply(methods: Methods): Promise<string | undefined> {
    if (this.isTooLong) {
      const [start = '', end = ''] = this.pieces.map(String);
      const id = (ID_AT_START.exec(start) ?? ID_AT_END.exec(end))?.[1] ?? NO_ID;
      return errorReply(id, CODES.request, `the message is over the limit of ${MAX_MESSAGE_BYTES >> 20} MiB`);
    }
    // This also drops a byte order mark and a carriage return.
    const line = Buffer.concat(this.pieces.splice(0)).toString().trim();
    return line === '' ? undefined : answerMessage(methods, line);
  }
}

/** Answers a message a line until the input ends. Requests start in their order, and each is answered when it is done. */
export async function serve(
  input: AsyncIterable<Buffer>,
  send: (line: string) => void,
  methods: Methods,
): Promise<void> {
  const pending = new Set<Promise<unknown>>();
  let pendingBytes = 0;
  const dispatch = (message: Message): void => {
    pendingBytes += message.bytes;
    const work = message.reply(methods).then((reply) => {
      pending.delete(work);
      pendingBytes -= message.bytes;
      if (reply) send(`${reply}\n`);
    });
    pending.add(work);
  };
  let message = new Message();
  for await (const chunk of input) {
    let start = 0;
    for (let end; (end = chunk.indexOf(LINE_FEED, start)) >= 0; start = end + 1) {
      message.add(chunk.subarray(start, end));
      dispatch(message);
      message = new Message();
      // Work that waits for nothing is over by then, so the next request sees its effects.
      await nextTurn();
      while (pending.size >= MAX_PENDING || pendingBytes > MAX_MESSAGE_BYTES) await Promise.race(pending);
    }
    message.add(chunk.subarray(start));
  }
  dispatch(message);
  await Promise.all(pending);
}
