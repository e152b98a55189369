"""What the plugin costs a short command, and one that prints 100 MB, with Hermes' own tools.

After `npm run test:hermes`:  .cache/hermes/bin/python -B perf/hermes-tap.py [RUNS]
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
FLOOD_RUNS = int(sys.argv[1]) if len(sys.argv) > 1 else 3
ERRORS = [
    "ERROR payment 4711 was charged twice",
    "FATAL could not write to the journal: no space left on device",
    "TypeError: cannot read properties of undefined (reading 'total')",
    "panic: runtime error: index out of range [7] with length 3",
    "error: connection to the warehouse was refused",
    "java.lang.IllegalStateException: the pool is closed",
    "Segmentation fault (core dumped)",
    "FAILED tests/test_rates.py::test_rounding - assert 12 == 13",
    "npm ERR! missing script: migrate",
    "CRITICAL the certificate of the gateway has expired",
]
# Hermes leaves the first six and the last four characters of a secret.
SECRET = "Zq7Kab3x" * 5
SECRET_LINES = f"WARN retry with ghp_{SECRET}\nWARN sent Authorization: Bearer\n{SECRET} and was turned down\n"
WORDS = ["order", "user", "cart", "stock", "invoice", "refund", "login", "search", "export", "ship", "tax", "gift"]
rng = random.Random(1)
STREAMS = {
    "a service log": lambda n: f"INFO request {rng.getrandbits(64):016x} {rng.choice(WORDS)} took {n % 997} ms\n",
    "no two lines alike": lambda n: f"INFO {' '.join(rng.choices(WORDS, k=9))}\n",
}


def write_stream(file, make_line):
    """Each tenth has an error in its middle, and secrets next to that."""
    with open(file, "w") as out:
        for part, planted in enumerate([*(f"{error}\n{SECRET_LINES}" for error in ERRORS), ""]):
            while out.tell() < min(SIZE, (part + 0.5) * SIZE / len(ERRORS)):
                out.writelines(map(make_line, range(1000)))
            out.write(planted)


class Tools:
    """Hermes' terminal and process tools, called through the plugin's hooks. Without a `tap` there is no plugin."""

    def __init__(self, folder, tap=None):
        from plugin.engine import Engine
        from plugin.hooks import Hooks
        from plugin.settings import Settings

        variables = {"WEIR_KEEP": f"{folder}/cache/weir"}
        weir = str(ROOT / "dist" / "weir.cjs")
        settings = Settings(shutil.which("node"), weir, Path(folder), tap, 20, True, variables)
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
        """The result, the seconds to it, and the seconds that the command ran by its own clock."""
        clock = Path(f"{file}.seconds")
        command = f"TIMEFORMAT=%R; {{ time cat {file}; }} 2> {clock}"
        result, seconds = self.call("terminal", command=command, background=background)
        if background:
            result, waited = self.call("process", action="wait", session_id=result["session_id"])
            seconds += waited
        return result, seconds, float(clock.read_text())


def compare(plain, tapped, file, background):
    """The cells of one row, and all that was shown. Times are medians, and errors are those of the worst run."""
    runs = [[way.print_file(file, background) for way in (plain, tapped)] for _ in range(FLOOD_RUNS)]
    cells = []
    for column in (1, 2):
        alone, with_tap = (statistics.median(run[way][column] for run in runs) for way in (0, 1))
        cells.append(f"{with_tap / alone:.1f} ({alone:.2f} s alone)")
    results = [result for _, (result, *_) in runs]
    shown = min(sum(error in result["output"] for error in ERRORS) for result in results)
    notes = {result.get("_weir", "").partition(" as ")[0] for result in results}
    return [*cells, f"{shown} of {len(ERRORS)}", "; ".join(sorted(notes))], json.dumps(results)


def main(folder):
    os.environ.update(HERMES_HOME=folder, SHELL=shutil.which("bash"))
    sys.path.insert(0, str(ROOT / "src" / "hosts" / "hermes"))
    plain, tapped = Tools(folder), Tools(folder, "all")
    ways = {"no plugin": plain, "tap off": Tools(folder, "off"), "tap all": tapped}
    rounds = [[way.call("terminal", command="echo hi")[1] for way in ways.values()] for _ in range(SHORT_RUNS)]
    for name, times in zip(ways, zip(*rounds, strict=True), strict=True):
        print(f"`echo hi`, {name}: a median of {statistics.median(times) * 1000:.1f} ms")

    print("\n| 100 MB of | Run in the | Time to the result ÷ Hermes alone | Time that the command ran ÷ Hermes alone "
          "| Errors shown | Note | Secrets shown or saved |\n|---|---|---|---|---|---|---|")  # fmt: skip
    file = f"{folder}/stream.log"
    for name, make_line in STREAMS.items():
        write_stream(file, make_line)
        for place in ("foreground", "background"):
            cells, shown = compare(plain, tapped, file, place == "background")
            saved = (copy.read_text() for copy in Path(folder).glob("cache/weir/*"))
            leaks = sum(text.count(SECRET[:8]) for text in (shown, *saved))
            print("|", " | ".join([name, place, *cells, str(leaks)]), "|", flush=True)


with tempfile.TemporaryDirectory() as scratch:
    main(scratch)
