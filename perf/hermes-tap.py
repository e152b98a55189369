"""What the plugin costs a short command, and one that prints 100 MB, with Hermes' own tools.

After `npm run test:hermes`:  .cache/hermes/bin/python -B perf/hermes-tap.py
"""

import json
import os
import random
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SIZE = 100_000_000
SHORT_RUNS = 200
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


class Tools:
    """Hermes' terminal and process tools, called through the plugin's hooks. Without a `tap` there is no plugin."""

    def __init__(self, folder, tap=None):
        from plugin.engine import Engine
        from plugin.hooks import Hooks
        from plugin.settings import Settings

        variables = {"WEIR_KEEP": f"{folder}/cache/weir"}
        settings = Settings(shutil.which("node"), str(ROOT / "dist" / "weir.cjs"), tap, 20, True, variables)
        self.hooks = tap and Hooks(Engine(settings), settings, has_middleware=True)

    def call(self, tool, **args):
        """The result, and the seconds that it took."""
        from tools import process_registry, terminal_tool

        def run(args):
            return terminal_tool.terminal_tool(**args) if tool == "terminal" else process_registry._handle_process(args)

        started = time.monotonic()
        ids = {"session_id": "s", "tool_call_id": str(started)}
        result = self.hooks.tool_execution(tool, args, run, **ids) if self.hooks else run(args)
        result = (self.hooks and self.hooks.transform_tool_result(tool, args, result, **ids)) or result
        return json.loads(result), time.monotonic() - started

    def print_file(self, file, background):
        result, seconds = self.call("terminal", command=f"cat {file} && true", background=background)
        if not background:
            return result, seconds
        result, waited = self.call("process", action="wait", session_id=result["session_id"])
        return result, seconds + waited


def main(folder):
    os.environ["HERMES_HOME"] = folder
    sys.path.insert(0, str(ROOT / "src" / "hosts" / "hermes"))
    plain, tapped = Tools(folder), Tools(folder, "all")
    ways = {"no plugin": plain, "tap off": Tools(folder, "off"), "tap all": tapped}
    rounds = [[way.call("terminal", command="echo hi")[1] for way in ways.values()] for _ in range(SHORT_RUNS)]
    for name, times in zip(ways, zip(*rounds, strict=True), strict=True):
        print(f"`echo hi`, {name}: a median of {statistics.median(times) * 1000:.1f} ms")

    print("\n| 100 MB of | Run in the | Time to the result ÷ Hermes alone | Error kept | Note |\n|---|---|---|---|---|")
    file = f"{folder}/stream.log"
    for name, make_line in STREAMS.items():
        write_stream(file, make_line)
        for place in ("foreground", "background"):
            (_, alone), (result, seconds) = (way.print_file(file, place == "background") for way in (plain, tapped))
            note = result.get("_weir", "").partition(" as ")[0]
            ratio = f"{seconds / alone:.1f} ({alone:.1f} s alone)"
            print("|", " | ".join([name, place, ratio, str(ERROR in result["output"]), note]), "|")


with tempfile.TemporaryDirectory() as scratch:
    main(scratch)
