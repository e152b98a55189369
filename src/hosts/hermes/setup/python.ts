import { spawnSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findOnPath, readIfExists } from '../../common/record.js';
import { hermesHome } from './home.js';

type CommandLine = [program: string, ...args: string[]];

/** Runs the file that is its argument. Unlike `python FILE`, it lets no module beside that stand in for Hermes' own. */
const RUN_FILE = "import runpy, sys; runpy.run_path(sys.argv[1], run_name='__main__')";
const LAUNCHER_TIMEOUT_MS = 60_000;

/** After 0.19.0, `hermes` is a shell script, and its Python has Hermes only after the code that this asks for. */
function fromLauncher(hermes: string): CommandLine | undefined {
  // The code ends by running a module, and this one does nothing.
  const args = ['--print-runtime-command', '--module', 'keyword'];
  const { stdout } = spawnSync(hermes, args, { encoding: 'utf8', timeout: LAUNCHER_TIMEOUT_MS });
  try {
    const [python, ...flags] = JSON.parse(stdout) as CommandLine;
    return flags.at(-2) === '-c' ? [python, ...flags.slice(0, -1), `${flags.at(-1)}\n${RUN_FILE}`] : undefined;
  } catch {
    return undefined;
  }
}

/** `-P` keeps the modules of the user's project out. */
function fromPython(candidates: string[]): CommandLine | undefined {
  const python = candidates.find((path) => spawnSync(path, ['-P', '-c', 'import hermes_constants']).status === 0);
  return python === undefined ? undefined : [python, '-P', '-c', RUN_FILE];
}

/** The command line that runs a Python file, given after it, with Hermes' modules at hand. */
export function pythonWithHermes(given?: string): CommandLine | undefined {
  if (given !== undefined) return fromPython([given]);
  const hermes = findOnPath('hermes');
  const start = (hermes && readIfExists(hermes)?.slice(0, 1000)) ?? '';
  const launched = /^#!.*\b(?:ba)?sh\b/.test(start) ? fromLauncher(hermes!) : undefined;
  if (launched) return launched;
  // Beside `hermes` or a program that its first lines name, or where Hermes' installer puts it.
  const named = start.split(/[\s"'!]+/).filter((word) => word.startsWith('/'));
  const checkout = join(hermesHome('default'), 'hermes-agent');
  const bins = [
    ...[...(hermes ? [realpathSync(hermes)] : []), ...named].map(dirname),
    ...['venv', '.venv'].map((name) => join(checkout, name, 'bin')),
  ];
  return fromPython([...new Set(bins)].map((bin) => join(bin, 'python3')));
}
