import { execSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Engine } from '../../dist/engine/engine.js';

export function report(input, options, changes) {
  const engine = new Engine(options);
  engine.write(input);
  engine.end();
  return engine.report(changes);
}

/** The lines of a digest after its header. */
export const bodyOf = (text) => text.split('\n').slice(1, -1);

export function includesAll(t, text, facts) {
  t.strictSame(
    facts.filter((fact) => !text.includes(fact)),
    [],
    'no fact is missing',
    { text },
  );
}

/** Checks that a digest's lines and gap markers spell out the input exactly. */
export function accountsFor(t, text, input, firstLine = 1) {
  const own = input.replace(/\n$/, '').split('\n');
  let next = firstLine;
  const rebuilt = bodyOf(text).flatMap((row) => {
    if (row.startsWith('[… also ')) return [];
    const [, first, last = first] = /^\[… lines? (\d+)(?:-(\d+))?\]$/.exec(row) ?? [];
    const rows = first ? own.slice(first - firstLine, last - firstLine + 1) : [row];
    const isInPlace = !first || Number(first) === next;
    next += rows.length;
    return isInPlace ? rows : [row];
  });
  t.strictSame(rebuilt, own, 'every line is shown as it is, or lies in a marked range');
}

/** A folder with real tools to run in it, and a git that knows nothing of the user's settings. */
export function workspace(t) {
  const cwd = t.testdir();
  const env = { PATH: process.env.PATH, HOME: cwd, LC_ALL: 'C', GIT_CONFIG_NOSYSTEM: '1' };
  const run = (command) => execSync(`(${command}) 2>&1; true`, { cwd, env, encoding: 'utf8' });
  const write = (path, text) => {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  };
  run('git init -q -b main && git config user.name Tester && git config user.email tester@example.com');
  return { run, write, digest: (command, options) => report(run(command), { command, ...options }) };
}
