import { execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ScriptedModel } from '../../hermes/real/model.js';
import { scratch } from '../scratch.js';

/** The application in which run.sh has installed Weir. */
export const APP = process.env.HOSTS_APP;
export const packages = () => import(join(APP, 'packages.js'));

export async function listening(t) {
  const model = new ScriptedModel();
  model.url = `http://127.0.0.1:${await model.listen()}/v1`;
  t.teardown(() => model.close());
  return model;
}

/** A user's home with one of the hosts of kinds.js set up in it, and a project folder. */
export class Host {
  static async setUp(t, kind, files) {
    const host = new Host();
    t.teardown(() => host.process?.kill());
    host.kind = kind;
    host.home = scratch(t);
    host.project = join(host.home, 'project');
    host.model = await listening(t);
    // Both versions of OpenCode have the same command, so each home gets a link to its own.
    const bin = join(host.home, 'bin');
    mkdirSync(bin);
    for (const name of kind.commands ?? [kind.name])
      symlinkSync(join(APP, '../node_modules', kind.program), join(bin, name));
    const PATH = `${bin}:${process.env.PATH}`;
    host.env = { HOME: host.home, TMPDIR: host.home, PATH, SHELL: '/bin/bash', ...kind.env };
    host.writeConfig(host.model.url);
    for (const [name, text] of Object.entries(files)) host.write(name, text);
    host.weir(kind.name, 'install');
    return host;
  }

  write(name, text) {
    mkdirSync(dirname(join(this.project, name)), { recursive: true });
    writeFileSync(join(this.project, name), text);
  }

  read = (name) => readFileSync(join(this.project, name), 'utf8');

  weir = (...args) => spawnSync('weir', args, { env: this.env, encoding: 'utf8' });

  /** Writes the host's own settings, with a model at `url`. */
  writeConfig(url) {
    for (const [name, value] of Object.entries(this.kind.config(url)))
      this.write(join('..', this.kind.folder, name), JSON.stringify(value));
  }

  /** Changes the host's main file of settings. */
  configure(change) {
    const file = join('..', this.kind.folder, this.kind.settings);
    this.write(file, JSON.stringify(change(JSON.parse(this.read(file)))));
  }

  /** It does not block, so a test's servers can answer meanwhile. */
  doctor = () =>
    new Promise((resolve) => {
      const done = (error, stdout) => resolve({ status: error?.code ?? 0, stdout });
      execFile('weir', [this.kind.name, 'doctor'], { env: this.env }, done);
    });

  /** Runs the host once, with `script` as its model. */
  async run(request, script, ...flags) {
    const options = { cwd: this.project, env: this.env, stdio: ['ignore', 'pipe', 'pipe'] };
    this.process = spawn(this.kind.name, [...this.kind.args, ...flags, request], options);
    let [screen, isOver] = ['', false];
    for (const stream of [this.process.stdout, this.process.stderr]) stream.on('data', (text) => (screen += text));
    const exit = once(this.process, 'exit').then(([code]) => {
      if (code !== 0 || !isOver) throw new Error(`${this.kind.name} ended with ${code}:\n${screen.slice(-3000)}`);
    });
    const call = async (tool, args, words) => {
      this.model.words = words;
      return (await this.model.callAll([[tool, args]]))[0];
    };
    const play = async () => {
      await script(call, this.model);
      isOver = true;
      await this.model.say('Done.');
    };
    await Promise.all([exit, play()]);
  }
}
