import { spawnSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { readIfThere } from './files.js';
import { hermesHome } from './home.js';

/** Beside the `hermes` on the PATH or named in its first lines, or where Hermes' installer puts it. */
function candidates(): string[] {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const command = folders.map((folder) => join(folder, 'hermes')).find(existsSync);
  const named =
    (command &&
      readIfThere(command)
        ?.slice(0, 1000)
        .split(/[\s"'!]+/)) ||
    [];
  const programs = [...(command ? [realpathSync(command)] : []), ...named.filter((word) => word.startsWith('/'))];
  const checkout = join(hermesHome('default'), 'hermes-agent');
  const bins = [...programs.map(dirname), join(checkout, 'venv', 'bin'), join(checkout, '.venv', 'bin')];
  return [...new Set(bins)].map((bin) => join(bin, 'python3'));
}

/** The Python that has Hermes. */
export function findPython(given?: string): string | undefined {
  const hasHermes = (python: string): boolean => spawnSync(python, ['-c', 'import hermes_constants']).status === 0;
  return (given === undefined ? candidates() : [given]).find(hasHermes);
}
