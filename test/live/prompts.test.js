import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import t from 'tap';
import { BIN, CLEAN_ENV } from '../support/index.js';
import { needs } from '../support/programs.js';
import { until } from './support.js';

/** Runs a script under `weir run` in a tmux of its own. */
function inTerminal(t, script) {
  // A socket's path must be short.
  const folder = mkdtempSync(join(tmpdir(), 'weir-'));
  const env = { ...CLEAN_ENV, LANG: 'C.UTF-8' };
  const tmux = (...args) => spawnSync('tmux', ['-S', join(folder, 's'), ...args], { encoding: 'utf8', env }).stdout;
  const command = ['sh', '-c', '"$@"; echo "over $?"; read _', 'sh', process.execPath, BIN, 'run', 'sh', '-c', script];
  tmux('-f', '/dev/null', 'new-session', '-d', '-x', '100', '-y', '40', ...command);
  t.teardown(() => {
    tmux('kill-session');
    rmSync(folder, { recursive: true });
  });
  const screen = () => tmux('capture-pane', '-p').trimEnd();
  return {
    screen,
    shows: (text) => until(() => screen().includes(text), screen),
    answer: (text) => tmux('send-keys', text, 'Enter'),
  };
}

t.jobs = 3;

t.test('a short dialogue looks as it does without Weir', needs('tmux'), async (t) => {
  const { screen, shows, answer } = inTerminal(
    t,
    'echo Hello; printf "Name? "; read a; echo "Sure?" >&2; read b; echo "Hi $a"',
  );
  await shows('Name?');
  answer('Ada');
  await shows('Sure?');
  answer('y');
  await shows('over 0');
  t.equal(screen(), 'Hello\nName? Ada\nSure?\ny\nHi Ada\nover 0');
});

t.test('after long output, the question comes with its menu', needs('tmux'), async (t) => {
  const { screen, shows, answer } = inTerminal(
    t,
    'seq -f "step %g" 5000; printf "1) keep\\n2) drop\\nWhich? [1] "; read a; exit $a',
  );
  await shows('Which? [1]');
  t.match(screen(), /^step 49\d\d\n[\s\S]*1\) keep\n2\) drop\nWhich\? \[1\]$/);
  answer('2');
  await shows('over 2');
  t.match(screen(), /Which\? \[1\] 2\n\[weir: /);
});

t.test(
  'another unfinished line is shown while the command is silent, and then taken away',
  needs('tmux'),
  async (t) => {
    const { screen, shows, answer } = inTerminal(t, 'printf "Press Enter"; stty -echo; read a; echo " done"');
    await shows('Press Enter');
    answer('');
    await shows('over 0');
    t.equal(screen(), 'Press Enter done\nover 0');
  },
);
