import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createSession } from '../../../dist/index.js';
import { scratch } from '../../hosts/scratch.js';

/** A host with Hermes' tools, on real files and a real shell. Each call gives the fields that the model would get. */
export class Agent {
  history = [];
  calls = 0;
  requests = 0;

  constructor(t, files, options) {
    this.folder = process.env.HOME = scratch(t);
    this.keep = scratch(t);
    this.options = { host: 'hermes', keep: this.keep, log: (line) => t.fail(line), ...options };
    this.session = createSession(this.options);
    for (const [name, text] of Object.entries(files)) this.put(name, text);
  }

  put(name, text) {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, name), text);
  }

  text = (name) => readFileSync(join(this.folder, name), 'utf8');

  async call(tool, args, run = () => ({ success: true })) {
    const call = { tool, args, id: `call_${this.calls++}` };
    if (!this.isInReply) this.requests++;
    if (!this.session.hasRecalled) this.session.recall(this.history, this.folder, this.remote);
    const error = this.session.check({
      ...call,
      folder: this.folder,
      remote: this.remote,
      request: `${this.requests}`,
    });
    const { text } = await this.session.compact({
      ...call,
      intent: this.intent,
      result: JSON.stringify(error ? { error } : run()),
    });
    this.history.push({ ...call, result: text });
    return { error, ...JSON.parse(text) };
  }

  /** Makes calls as parts of one reply of the model's. */
  async reply(makeCalls) {
    this.requests++;
    this.isInReply = true;
    const last = await makeCalls();
    this.isInReply = false;
    return last;
  }

  /** Takes back every call but the first `kept`. */
  undo(kept) {
    this.session.forget(this.history.splice(kept).map(({ id }) => id));
  }

  read(path, range = {}) {
    const { offset = 1, limit = 2000 } = range;
    const rows = this.text(path)
      .split(/\r?\n/)
      .map((line, index) => `${index + 1}|${line}`);
    return this.call('read_file', { path, ...range }, () => ({
      content: rows.slice(offset - 1, offset - 1 + limit).join('\n'),
    }));
  }

  write = (path, content) => this.call('write_file', { path, content }, () => this.put(path, content) ?? {});

  replace(path, old_string, new_string, replace_all) {
    const edited = () => this.text(path)[replace_all ? 'replaceAll' : 'replace'](old_string, new_string);
    return this.call('patch', { path, old_string, new_string, replace_all }, () => this.put(path, edited()) ?? {});
  }

  patch = (body, run) => this.call('patch', { mode: 'patch', patch: `*** Begin Patch\n${body}\n*** End Patch` }, run);

  run(command, args) {
    return this.call('terminal', { command, ...args }, () => {
      const cwd = join(this.folder, args?.workdir ?? '.');
      const { stdout, status } = spawnSync('bash', ['-c', command], { cwd, encoding: 'utf8', maxBuffer: 1e8 });
      return { output: stdout, exit_code: status };
    });
  }

  /** Starts a new session from this one's history. */
  resume() {
    this.session = createSession(this.options);
  }

  /** Reads the lines that a refusal names. */
  async readNamed(path, refusal) {
    for (const [first, last] of rangesIn(refusal)) await this.read(path, { offset: first, limit: last - first + 1 });
  }
}

export const REFUSAL = /^Nothing was (?:written|run)\. .*lines? \d/;

/** The ranges that a refusal or a notice names, each as `[first, last]`. */
export const rangesIn = (message) =>
  [.../lines? (.*?) of /.exec(message)[1].matchAll(/(\d+)(?:-(\d+))?/g)].map(([, a, b = a]) => [Number(a), Number(b)]);
