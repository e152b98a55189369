import os
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

from support import PluginCase, module

EngineError = module("faults").EngineError

# Answers with its process id, after as many milliseconds as it is asked to take.
SLOW_SERVER = """
require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === 'die') process.exit(1);
  if (method === 'freeze') Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  setTimeout(() => console.log(JSON.stringify({ id, result: { ...params, pid: process.pid } })), params.ms ?? 0);
});
"""


class EngineTest(PluginCase):
    def serving(self, script):
        (self.folder / "server.cjs").write_text(script)
        return self.engine(weir=self.folder / "server.cjs")

    def test_parallel_calls_share_a_child_and_get_their_own_answers(self):
        engine = self.serving(SLOW_SERVER)
        delays = list(range(200, 0, -10))
        with ThreadPoolExecutor(len(delays)) as pool:
            answers = list(pool.map(lambda ms: engine.call("echo", {"ms": ms, "text": "é\ud800" * 50_000}), delays))
        self.assertEqual([answer["ms"] for answer in answers], delays)
        self.assertEqual(len({answer["pid"] for answer in answers}), 1)

    def test_a_slow_answer_misses_the_deadline_and_restarts_nothing(self):
        engine = self.serving(SLOW_SERVER)
        pid = engine.call("echo", {})["pid"]
        with patch.object(module("engine"), "PING_AFTER", 1e-4), patch("threading.Timer") as timer:
            while not timer.called:
                with self.assertRaisesRegex(EngineError, "in time"):
                    engine.call("echo", {"ms": 3_600_000}, time.monotonic() + 0.2)
        # Its answer comes after those to the pings, which are judged only then.
        engine.call("echo", {})
        for (_, judge), _ in timer.call_args_list:
            judge()
        self.assertEqual(engine.call("echo", {})["pid"], pid)

    def test_a_dead_or_silent_child_is_replaced(self):
        engine = self.serving(SLOW_SERVER)
        for method, cause, ping_after in (("die", "has ended", 1), ("freeze", "ping", 1e-4)):
            pid = engine.call("echo", {})["pid"]
            child = engine.start()
            with patch.multiple(module("engine"), PING_AFTER=ping_after, PING_TIMEOUT=1e-4):
                self.assertRaisesRegex(EngineError, cause, engine.call, method, {})
            self.assertRaisesRegex(EngineError, cause, child.send, "ping", {})
            with self.assertLogs("weir"):
                self.assertNotEqual(engine.call("echo", {})["pid"], pid)

    def test_a_child_that_cannot_start_is_not_tried_for_ever(self):
        engine = self.serving("process.exit(2)")
        with self.assertLogs("weir"):
            for cause in ["has ended"] * 3 + ["keeps failing"] * 2:
                self.assertRaisesRegex(EngineError, cause, engine.call, "ping", {})

    def test_no_child_starts_after_an_unload(self):
        engine = self.serving(SLOW_SERVER)
        engine.stop()
        self.assertRaisesRegex(EngineError, "unloaded", engine.call, "echo", {})

    def test_settings(self):
        read = module("settings").read_settings
        self.assertNotIn("WEIR_MIN_SAVING", read(self.record()).variables, "it would replace the default sizes")
        file = self.record(budget=900, tap="all", llm=False, keepPatterns=["a", "b"], llmDeadlineSeconds=60)
        with patch.dict(os.environ, WEIR_TAP="off", WEIR_DEADLINE_SECONDS="90"):
            settings = read(file)
        self.assertEqual((settings.tap, settings.deadline_seconds), ("off", 25))
        names = ("WEIR_BUDGET", "WEIR_LLM", "WEIR_KEEP_PATTERNS", "WEIR_LLM_DEADLINE_SECONDS")
        self.assertEqual([settings.variables[name] for name in names], ["900", "false", "a\nb", "18.75"])
        for stored, folder in ((None, self.folder / "cache" / "weir"), ("/kept", "/kept"), (False, ""), ("off", "")):
            self.assertEqual(read(self.record(keep=stored)).variables["WEIR_KEEP"], str(folder))
        self.assertEqual([read(self.record(tap=tap)).tap for tap in (None, "background")], ["all", "background"])
        self.assertRaisesRegex(ValueError, "version", read, self.record(version=2))
        self.assertRaisesRegex(ValueError, "tap must be", read, self.record(tap="yes"))
