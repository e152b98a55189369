import { spawnSync } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { relative } from 'node:path';

const isInstalled = (program) => spawnSync('sh', ['-c', 'command -v "$0"', program]).status === 0;

/**
 * The options for a test that runs more than Node, git, Python and the shell's usual tools. If a program is missing, the
 * test is skipped and test/run.sh says so. With `REQUIRE_PROGRAMS`, which CI sets, its file fails instead.
 */
export function needs(...programs) {
  const missing = programs.filter((program) => !isInstalled(program));
  if (missing.length === 0) return {};
  const skip = `needs ${missing.join(' and ')}`;
  const { REQUIRE_PROGRAMS, SKIPPED_LIST } = process.env;
  if (REQUIRE_PROGRAMS) throw new Error(`a test ${skip}, which .ci/run must install`);
  if (SKIPPED_LIST) appendFileSync(SKIPPED_LIST, `Skipped in ${relative('.', process.argv[1])}: what ${skip}\n`);
  return { skip };
}
