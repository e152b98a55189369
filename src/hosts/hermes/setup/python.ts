// Finds a Python that can import Hermes' modules, for `weir hermes doctor`.
import { spawnSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findOnPath, readIfExists } from '../../common/record.js';
import { hermesHome } from './home.js';

type PythonCommand = [program: string, ...args: string[]];

/**
 * Runs the file in its first argument. Unlike with `python FILE`, modules beside that file cannot shadow Hermes' own.
 */
const RUN_FILE = "import runpy, sys; runpy.run_path(sys.argv[1], run_name='__main__')";
const LAUNCHER_TIMEOUT_MS = 60_000;
/** How much of the `hermes` script is searched for its interpreter. */
const SCRIPT_START_CHARS = 1000;

/**
 * After 0.19.0, `hermes` is a shell script, and its Python needs setup code to import Hermes. This asks for that code.
 */
function fromLauncher(hermes: string): PythonCommand | undefined {
  // The setup code ends by running a module. `keyword` is one that does nothing.
  const args = ['--print-runtime-command', '--module', 'keyword'];
  const { stdout } = spawnSync(hermes, args, { encoding: 'utf8', timeout: LAUNCHER_TIMEOUT_MS });
  try {
    const [python, ...flags] = JSON.parse(stdout) as PythonCommand;
    return flags.at(-2) === '-c' ? [python, ...flags.slice(0, -1), `${flags.at(-1)}\n${RUN_FILE}`] : undefined;
  } catch {
    return undefined;
  }
}

/** The first candidate that can import Hermes. `-P` keeps the modules of the user's project off the import path. */
function fromPython(candidates: string[]): PythonCommand | undefined {
  const python = candidates.find((path) => spawnSync(path, ['-P', '-c', 'import hermes_constants']).status === 0);
  return python === undefined ? undefined : [python, '-P', '-c', RUN_FILE];
}

/** The command that runs a Python file, given as a further argument, with Hermes' modules importable. */
export function pythonWithHermes(pythonPath?: string): PythonCommand | undefined {
  if (pythonPath !== undefined) return fromPython([pythonPath]);
  const hermes = findOnPath('hermes');
  const scriptStart = (hermes && readIfExists(hermes)?.slice(0, SCRIPT_START_CHARS)) ?? '';
  const launcherCommand = /^#!.*\b(?:ba)?sh\b/.test(scriptStart) ? fromLauncher(hermes!) : undefined;
  if (launcherCommand) return launcherCommand;
  // Look for Python beside `hermes`, beside any program that its first lines name, and where Hermes' installer puts it.
  const namedPaths = scriptStart.split(/[\s"'!]+/).filter((word) => word.startsWith('/'));
  const checkout = join(hermesHome('default'), 'hermes-agent');
  const bins = [
    ...[...(hermes ? [realpathSync(hermes)] : []), ...namedPaths].map(dirname),
    ...['venv', '.venv'].map((name) => join(checkout, name, 'bin')),
  ];
  return fromPython([...new Set(bins)].map((bin) => join(bin, 'python3')));
}
