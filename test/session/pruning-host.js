import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { HERMES } from '../../dist/hosts/hermes/profile.js';
import { Conversation } from '../../dist/session/history/conversation.js';
import { setUp } from '../../dist/session/options.js';
import { ToolSession } from '../../dist/session/session.js';
import { lines } from '../support/index.js';
import { readFile, temporaryFolder, terminal } from './support.js';

export const RECORD = /^\[weir: pruned an old result of [\d,]+ chars · [^\n]+\]$/;

/** Output that fits the default budget, and differs for each `name`. */
export const output = (name, count = 60) => lines(count, (index) => `${name} step ${index} took ${index * 7} ms`);

/** A host with Hermes' tools that prunes each request. Its server counts a token for four characters. */
export class Host {
  history = [{ type: 'user', text: 'Fix the build' }];
  calls = 0;

  constructor(t, options, size = { limit: 12_000 }) {
    this.folder = temporaryFolder(t);
    this.options = { keep: temporaryFolder(t), log: (line) => t.fail(line), ...options };
    this.size = size;
    this.resume();
  }

  /** Shares nothing with the conversation before it, but the history and `keep`. */
  resume() {
    this.conversation = new Conversation(new ToolSession(setUp(HERMES, this.options)));
  }

  request() {
    this.pruned = this.conversation.prune(this.history, { usage: this.usage, ...this.size });
    this.sent = this.history.map(
      (entry, at) => this.pruned.records.get(at) ?? entry.text ?? JSON.stringify(entry.args),
    );
    return this.pruned;
  }

  /** One request, and a reply with one call. Returns the position of its result. */
  async call({ tool, args, result }, facts) {
    this.request();
    this.usage = Math.ceil(this.sent.join('').length / 4);
    const call = { id: `call_${this.calls++}`, tool, args };
    const error = this.conversation.check(call, this.folder, this.remote);
    const { text } = await this.conversation.compact({ ...call, result: error ? JSON.stringify({ error }) : result });
    const entries = [
      { type: 'model', text: '' },
      { type: 'call', ...call },
      { type: 'result', ...call, text, ...facts },
    ];
    return this.history.push(...entries) - 1;
  }

  put(name, text) {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, name), text);
  }

  read = (path, range) => this.call(readFile(path, readFileSync(join(this.folder, path), 'utf8'), range));

  /** Returns the refusal, if there is one. Nothing is written. */
  async tryWrite(path, content) {
    const at = await this.call({ tool: 'write_file', args: { path, content }, result: '{}' });
    return JSON.parse(this.history[at].text).error;
  }

  /** Runs searches until there have been this many more batches. */
  async fill(batches = 1) {
    for (let step = 0; batches > 0; step++) {
      if (step === 300) throw new Error('no batch came');
      await this.call(terminal(`grep -r word${this.calls} .`, output(`src/${this.calls}.py:`)));
      if (this.pruned.isNewBatch) batches--;
    }
  }

  recordAt = (at) => this.pruned.records.get(at);
}
