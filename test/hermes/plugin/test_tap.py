import json
import os
import re
import signal
from pathlib import Path
from unittest.mock import patch

from support import PluginCase, module, routine

VIEWER = {"session": "s", "tool": "process"}
OUTPUT = ("error: early\n", routine(200))


class BacklogTest(PluginCase):
    def test_a_stalled_engine_holds_up_nothing_and_the_gap_is_counted(self):
        engine = self.engine()
        tap = module("tap").Tap(engine, "make")
        engine.call("ping", {})
        pid = engine.start()._process.pid
        os.kill(pid, signal.SIGSTOP)
        with patch.object(module("backlog"), "MAX_BACKLOG_BYTES", 1_000_000):
            for chunk in ["error: the first\n", *[routine(100)] * 1000, "the last line"]:
                tap.feed(chunk)
        early = {"output": "Hermes' own tail"}
        call = engine.call

        # Only the look is answered here. The tap's sender may call at any moment, and must reach the engine.
        def answer_look(method, *rest):
            return {"text": ""} if method == "tap.look" else call(method, *rest)

        with patch.object(engine, "call", answer_look):
            self.assertEqual(tap.look(early, "output", 0, VIEWER)["last_output"], early["output"])
        os.kill(pid, signal.SIGCONT)
        tap.end()
        result = tap.look({}, "output", engine.deadline(), VIEWER)
        self.assertRegex(result["output"], "(?s)error: the first.*the last line")
        self.assertRegex(result["_weir"], r"^[23],\d{3},\d{3} chars missed · saved in part as ")

    def test_the_only_look_at_a_command_has_its_closing_lines_however_far_behind_the_engine_is(self):
        engine = self.engine()
        tap = module("tap").Tap(engine, "make")
        engine.call("ping", {})
        pid = engine.start()._process.pid
        os.kill(pid, signal.SIGSTOP)
        for chunk in [*[routine(100)] * 1000, "error: the last\n"]:
            tap.feed(chunk)
        tap.end()
        tap.skip_if_behind(0)
        os.kill(pid, signal.SIGCONT)
        result = tap.look({}, "output", engine.deadline(), VIEWER)
        self.assertIn("error: the last", result["output"])
        self.assertRegex(result["_weir"], r"^3,\d{3},\d{3} chars missed")


class EncodingTest(PluginCase):
    def test_text_reaches_the_engine_as_it_is(self):
        for text in ("", 'say "a\\n"\tnow\r\n', "naïve 🙂\u2028\x7f\n", "\x1b[2J\0 \\\n"):
            self.assertEqual(json.loads(module("child").text_to_json_bytes(text)), text)


class WorkerTest(PluginCase):
    def setUp(self):
        super().setUp()
        self.workers = []
        start = module("worker").Worker

        def start_and_note(cleaner):
            self.workers.append(start(cleaner))
            return self.workers[-1]

        self.enterContext(patch.object(module("worker"), "Worker", start_and_note))
        self.cleaner = module("worker").OffloadingCleaner(
            module("cleaner").Cleaner(module("redaction").Redactor("make"))
        )
        self.addCleanup(self.cleaner.release_worker)
        self.backlog = module("backlog").Backlog()

    def clean(self, text):
        self.backlog.add(text)
        return json.loads(self.cleaner.clean(self.backlog.take()).text)

    def test_only_heavy_output_has_a_worker_and_a_secret_may_span_each_move(self):
        self.assertEqual(self.clean("ready\nuse ghp_abc"), "ready\n")
        self.assertEqual(self.workers, [])
        with self.assertNoLogs("weir"):
            text = self.clean(f"{'d' * 33}\n{routine(5000)}Authorization: Bearer\nabc")
            self.cleaner.release_worker()
        self.assertEqual(text.splitlines()[:-1], ["use ghp_ab...dddd", *routine(5000).splitlines()])
        self.assertEqual(self.clean("def\nnext\n").splitlines()[-2:], ["***", "next"])
        self.assertEqual([worker._process.poll() is None for worker in self.workers], [False])

    def test_a_worker_follows_changes_to_the_rules_of_the_running_hermes(self):
        self.clean(routine(5000))
        with patch.multiple("agent.redact", _PREFIX_RE=re.compile(r"(acme_\w+)"), _PREFIX_SUBSTRINGS=("acme_",)):
            self.assertEqual(self.clean("use acme_12345\n"), "use ***\n")
        self.assertTrue(self.cleaner.uses_worker)

    def test_a_redactor_that_cannot_be_copied_is_run_in_hermes(self):
        with patch("agent.redact.redact_sensitive_text", lambda text, **_: text.upper()), self.assertLogs("weir"):
            self.assertEqual(self.clean(routine(5000)), routine(5000).upper())

    def test_what_a_dead_worker_knew_is_taken_for_a_gap(self):
        self.clean(f"{routine(5000)}use ghp_")
        self.workers[0]._process.kill()
        with self.assertLogs("weir"):
            text = self.clean(f"{'d' * 36}\n{routine(100)}")
        self.assertTrue(routine(100).endswith(text) and text.startswith("INFO"))


class BackgroundTest(PluginCase):
    def test_text_that_passed_the_reader_by_is_not_lost(self):
        self.load()
        process = self.start(OUTPUT)
        process.output_buffer += "the last line\n"
        self.assertRegex(self.look(process, "exited")["output"], "(?s)error: early.*the last line")

    def test_a_command_that_hermes_moves_to_the_background_is_followed_from_its_buffer(self):
        self.load()
        process = self.start(["two\n"], args={"command": "make &"}, output_buffer="one\n")
        process.say("three\n")
        self.assertEqual(self.look(process, "exited")["output"], "one\ntwo\nthree\n")

    def test_a_look_counts_in_the_savings_and_the_audit(self):
        audit = self.folder / "audit.jsonl"
        ctx = self.load(audit=str(audit))
        result = self.look(self.start(OUTPUT), "exited")
        record = json.loads(audit.read_text().splitlines()[-1])
        self.assertEqual((record["tool"], record["reason"]), ("process_manage", "from the process tap"))
        self.assertEqual(
            (record["inputChars"], record["outputChars"]), (54, len(json.dumps(result, ensure_ascii=False)))
        )
        self.assertRegex(ctx.weir(""), r"process_manage +compacted +1 +54 ")

    def test_when_there_is_no_tap(self):
        def is_tapped(**fields):
            return self.look(self.start(OUTPUT, **fields), "exited")["output"] != "tail"

        self.load()
        self.assertEqual([is_tapped(), is_tapped(_pty=object()), is_tapped(process=None)], [True, False, False])
        for change in (patch("agent.redact._REDACT_ENABLED", False), patch("hermes_cli.plugins.has_hook")):
            with change, self.assertLogs("weir"):
                self.assertFalse(is_tapped())
        for settings in ({"tap": "off"}, {"enabled": False}, {"policy": "process_manage=whole"}):
            self.load(**settings)
            self.assertFalse(is_tapped())

    def test_a_prompt_is_shown_whole(self):
        self.load()
        for prompt in ("Password:", "Overwrite? [y/N]", "Username for 'https://git.test': ", ">>>", "Building"):
            self.assertEqual(self.look(self.start(["ready\n", prompt]))["unfinished_line"], prompt.strip())

    def test_a_bar_that_is_wiped_is_not_glued_to_the_next_line(self):
        self.load()
        for wipe in ("\r" + " " * 30 + "\r", "\x1b[2K\x1b[1G", "\r\x1b[K"):
            process = self.start(["start\n\r 10%|#   | 1/10", "\r 90%|### | 9/10", wipe, "epoch 1 done\n"])
            for status in ("running", "exited"):
                self.assertRegex(self.look(process, status)["output"], r"(?m)^start\nepoch 1 done$")

    def test_the_numbers_in_a_look_lead_to_the_lines_of_its_copy_even_in_a_flood(self):
        self.load()
        with patch.object(module("flood"), "BURST_CHARS", 0):
            process = self.start([routine(2000)] * 8 + ["ERROR disk full\n"] + [routine(2000)] * 8)
            result = self.look(process, "exited")
        before = re.search(r"\[… lines \d+-(\d+)\]\n((?:INFO.*\n)*)ERROR disk full", result["output"])
        copy = Path(re.search(r"saved in part as (\S+)", result["_weir"])[1]).read_text().split("\n")
        self.assertEqual(copy[int(before[1]) + before[2].count("\n")], "ERROR disk full")
        self.assertIn("…", copy)

    def test_nothing_is_saved_where_nothing_is_cut_or_saving_is_off(self):
        self.load()
        self.look(self.start(["ready\n"]), "exited")
        self.load(keep=False)
        self.assertNotIn("saved", self.look(self.start([routine(5000)]), "exited")["_weir"])
        self.assertFalse((self.folder / "cache").exists())
