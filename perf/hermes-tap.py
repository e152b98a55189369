"""What the tap costs a background process that prints 100 MB, in Hermes' own registry.

After `npm run test:hermes`:  .cache/hermes/bin/python -B perf/hermes-tap.py
"""

import os
import random
import shutil
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SIZE = 100_000_000
ERROR = "ERROR payment 4711 was charged twice"
WORDS = ["order", "user", "cart", "stock", "invoice", "refund", "login", "search", "export", "ship", "tax", "gift"]
rng = random.Random(1)
STREAMS = {
    "a service log": lambda n: f"INFO request {rng.getrandbits(64):016x} {rng.choice(WORDS)} took {n % 997} ms\n",
    "no two lines alike": lambda n: f"INFO {' '.join(rng.choices(WORDS, k=9))}\n",
}


def write_stream(file, make_line):
    with open(file, "w") as out:
        for tenth in range(10):
            while out.tell() < (tenth + 1) * SIZE // 10:
                out.writelines(map(make_line, range(1000)))
            out.write(f"{ERROR}\n" if tenth == 0 else "")


def main(folder):
    os.environ["HERMES_HOME"] = folder
    sys.path.insert(0, str(ROOT / "src" / "hermes"))
    from plugin.background import Background
    from plugin.engine import Engine
    from plugin.settings import Settings
    from tools.process_registry import process_registry

    engine = Engine(Settings(shutil.which("node"), str(ROOT / "dist" / "weir.cjs"), "background", 20, {}))
    background = Background(engine)
    file = f"{folder}/stream.log"

    def run():
        started = time.monotonic()
        process = process_registry.spawn_local(f"cat {file}")
        process._completion_event.wait()
        return process.id, time.monotonic() - started

    print("| Stream | Run time, tapped ÷ untapped | Digest after | Error kept | Note |\n|---|---|---|---|---|")
    for name, make_line in STREAMS.items():
        write_stream(file, make_line)
        _, plain = run()
        process_id, tapped = background.start(run)
        ended = time.monotonic()
        envelope = {"session_id": process_id, "status": "exited", "output": ""}
        result = background.look({"action": "wait"}, envelope, engine.deadline())
        cells = [name, f"{tapped / plain:.1f} ({plain:.1f} s untapped)", f"{time.monotonic() - ended:.1f} s"]
        print("|", " | ".join([*cells, str(ERROR in result["output"]), result.get("_weir", "")]), "|")
    engine.stop()


with tempfile.TemporaryDirectory() as scratch:
    main(scratch)
