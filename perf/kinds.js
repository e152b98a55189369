// Peak memory and CPU time of the command on a large input of each kind of text, in which no two lines are alike.
//
//   node perf/kinds.js [MEGABYTES]
import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PIECES, stream } from '../test/readers/samples.js';
import { BIN } from '../test/support/index.js';

const megabytes = Number(process.argv[2] ?? 100);

const folder = mkdtempSync(join(tmpdir(), 'weir-kinds-'));
process.on('exit', () => rmSync(folder, { recursive: true }));

// With `--import`, Node would first scan the command for its exports, and that would be measured too.
const reporter = join(folder, 'usage.cjs');
appendFileSync(reporter, 'process.on("exit", () => console.error(JSON.stringify(process.resourceUsage())));');

for (const kind of Object.keys(PIECES)) {
  const file = join(folder, kind);
  for (const chunk of stream(kind, megabytes * 1e6)) appendFileSync(file, chunk);
  const { stdout, stderr } = spawnSync(process.execPath, ['--require', reporter, BIN, '--json', file]);
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(stderr);
  const seconds = ((userCPUTime + systemCPUTime) / 1e6).toFixed(1);
  console.log(`${JSON.parse(stdout).kind.padEnd(12)} ${Math.round(maxRSS / 1024)} MB, ${seconds} s of CPU`);
  rmSync(file);
}
