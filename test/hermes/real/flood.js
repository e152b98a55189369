// Hermes reads a process some way behind its printing, and the engine reads behind Hermes. So no step counts on the
// time that another takes: each waits for a file, or for what a poll says.
import { until, which } from './hermes.js';

export const ERROR = 'ERROR payment 4711 was charged twice';
export const PYTHON = which('python');

/** Prints `megabytes` with one error a tenth of the way in, says so in a file, and ends once it is told to. */
const FLOOD = `
from waiting import wait_for
import sys
megabytes, name = int(sys.argv[1]), sys.argv[2]
for block in range(megabytes * 10):
    if block == megabytes: print("${ERROR}")
    sys.stdout.write("".join(f"INFO worker handled job {block * 2000 + n:012} in {n % 90 + 10} ms ok.\\n" for n in range(2000)))
sys.stdout.flush()
open(name + ".printed", "w").close()
wait_for(name + ".go")
print("closing down")
sys.exit(3)
`;

/** It gives up once the test's folder is gone. */
const WAITING = `
import os, time
def wait_for(name):
    while os.path.exists(__file__) and not os.path.exists(name): time.sleep(0.05)
`;

export const FLOOD_FILES = { 'waiting.py': WAITING, 'flood.py': FLOOD };

export const isCaughtUp = ({ _weir = '' }) => !_weir.includes('not read yet');

/** Starts a flood, and waits until Hermes has read all of it. */
export async function flood(hermes, megabytes, name, more) {
  const look = await hermes.start(`${PYTHON} flood.py ${megabytes} ${name}`, more);
  await until(() => hermes.read(`${name}.printed`) !== undefined);
  await until(async () => (await look('log', { limit: 1 })).output.includes(`${megabytes * 20_000 - 1} in`));
  return look;
}
