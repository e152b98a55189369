import json
import os
from unittest.mock import patch

from support import PluginCase, module, routine

LARGE = {"output": routine(1000), "exit_code": 0}


class ResultTest(PluginCase):
    def test_what_is_left_alone(self):
        hook = self.load().transform_tool_result
        for result, call_id in (('{"output": "ok"}', "a"), ({"_multimodal": True}, "b"), (json.dumps(LARGE), "")):
            self.assertIsNone(hook(tool_name="terminal", args={}, result=result, tool_call_id=call_id))

    def test_output_passes_whole_where_no_copy_can_reach_the_backend(self):
        self.enterContext(patch.dict(os.environ, HERMES_PLUGIN_HOST_PROCESS="1", TERMINAL_ENV="ssh"))
        with self.assertLogs("weir"):
            self.load()
        self.assertEqual(json.loads(self.call("terminal", {"command": "make"}, LARGE)), LARGE)
        self.assertIn("[weir: ", self.call("terminal", {"command": "cat app.log"}, LARGE), "a file can be read again")
        self.assertEqual(self.saved(), "")

    def test_session_search_is_shortened_once_where_both_seams_fire(self):
        ctx = self.load()
        self.assertLess(len(self.call("session_search", {}, {"results": [routine(1000)]})), 4000)
        self.assertRegex(ctx.weir(""), r"session_search +compacted +1 ")

    def test_a_stub_needs_its_copy_in_the_history(self):
        ctx = self.load()

        def repeat(history, **ids):
            if history is not None:
                ctx.pre_api_request(session_id="s", api_request_id="r", conversation_history=history)
            return self.call("terminal", {"command": "make"}, LARGE, **ids)

        def holding(text):
            return [{"role": "tool", "tool_call_id": "first", "content": text}]

        digest = repeat(None)
        self.assertEqual(repeat(None), digest, "no history was shown")
        self.assertEqual(repeat([], tool_call_id="first"), digest)
        self.assertNotEqual(repeat(holding(f"<wrapped>{digest}</wrapped>")), digest)
        self.assertNotEqual(repeat(holding([{"type": "text", "text": digest}])), digest)
        self.assertEqual(repeat(holding("[terminal] ran make"), tool_call_id="first"), digest, "it was pruned")
        self.assertEqual(repeat(holding(digest), api_request_id="of a fork", tool_call_id="first"), digest)
        ctx.on_session_reset(session_id="s")
        self.assertEqual(repeat([]), digest)

    def test_a_new_engine_is_sent_the_whole_history_in_pages(self):
        engine = self.engine()
        context = module("context").Context(engine, "s", True)
        results = [{"role": "tool", "tool_call_id": str(number), "content": "x" * 900_000} for number in range(40)]
        context.observe("r", "", [{"role": "user", "content": "Fix it"}, *results])
        for _ in range(2):
            context.send(engine.deadline())
            self.assertEqual(context.intent, "Fix it")
            self.assertEqual(len(engine.call("observe", {"session": "s", "messages": []})["forgotten"]), 40)
            engine.start().stop("killed")

    def test_what_hermes_would_save_stays_readable(self):
        result = json.dumps({"result": routine(2000)})
        self.load()
        self.assertIn("saved as", self.call("mcp_logs", {}, result))
        self.load(keep=False)
        self.assertEqual(self.call("mcp_logs", {}, result), result)


class LongOutputTest(PluginCase):
    MIDDLE = routine(2000) + "ERROR in the middle\n" + routine(2000)

    def test_the_middle_is_put_back_and_what_hermes_added_stays(self):
        ctx = self.load()
        for held in (5_000_000, 60_000):
            with patch.object(module("foreground"), "MAX_HELD_CHARS", held):
                text = self.run_in_foreground(self.MIDDLE, "\n[Command timed out after 1s]")
            self.assertRegex(json.loads(text)["output"], "(?s)ERROR in the middle.*timed out after 1s")
            self.assertLessEqual(len(text), 4000)
        self.assertEqual(self.saved().count(self.MIDDLE), 2)
        self.assertRegex(ctx.weir(""), r"terminal +compacted +2 +10\d,\d{3} ", "measured against what Hermes gave")

    def test_a_policy_to_pass_results_whole_leaves_hermes_own_cut(self):
        self.load(policy="terminal=whole")
        for held in (5_000_000, 60_000):
            with patch.object(module("foreground"), "MAX_HELD_CHARS", held):
                self.assertIn("OUTPUT TRUNCATED", self.run_in_foreground(self.MIDDLE))

    def test_the_saved_copy_of_newer_releases_is_read(self):
        self.load()
        token = "ghp_" + "Zq7" * 12
        for tool, key, folder, unit, cap in (
            (
                "terminal",
                "full_output_path",
                "terminal-output",
                "chars",
                "\n... [spill capped at 5,000,000 chars] ...\n",
            ),
            ("execute_code", "stdout_spill_path", "exec", "bytes", "\n\n[... spill capped at 5,000,000 bytes ...]"),
        ):
            file = self.folder / "cache" / folder / "out-1.log"
            file.parent.mkdir(parents=True)
            cut = f"\n\n... [OUTPUT TRUNCATED - 8,950,000 {unit} omitted out of 9,000,000 total] ...\n\n"
            output = f"{routine(300)}{cut}ial line\n{routine(2000)[-9000:]}the last line\n--- stderr ---\nKeyError: 7"
            envelope = {"output": output, "exit_code": 1, key: str(file)}
            for end, is_capped in (("the last line", False), (f"par{cap}", True)):
                file.write_text(f"error: bad {token}\n{self.MIDDLE}{end}")
                text = self.call(tool, {}, envelope)
                result = json.loads(text)
                self.assertLessEqual(len(text), 4000)
                self.assertRegex(result["output"], "(?s)ERROR in the middle.*the last line.*KeyError: 7")
                self.assertEqual("before Weir saw" in text, is_capped)
                self.assertNotIn(token, text + self.saved())
                self.assertEqual((result[key], result["exit_code"]), (str(file), 1))
            other = file.rename(self.folder / "other.log")
            self.assertNotIn("ERROR", self.call(tool, {}, {**envelope, key: str(other)}))


class OtherHermesTest(PluginCase):
    def is_refused(self):
        self.call("terminal", {"command": "make"}, LARGE)
        args = {"path": str(self.folder / "a.py"), "content": "def a():\n[… lines 7-318]\n"}
        return "Nothing was written" in str(self.call("write_file", args, "written"))

    def test_in_a_process_of_its_own_the_hooks_do_the_work(self):
        with patch.dict(os.environ, HERMES_PLUGIN_HOST_PROCESS="1"), self.assertLogs("weir"):
            ctx = self.load()
        self.assertFalse(hasattr(ctx, "tool_execution"))
        self.assertLess(len(self.call("session_search", {}, {"results": [routine(1000)]})), 4000)
        self.assertTrue(self.is_refused())

    def test_a_feature_that_is_lacking_is_logged_once(self):
        ctx = self.load()
        with patch.dict("sys.modules", {"tools.process_registry": None}), self.assertLogs("weir") as logs:
            for _ in range(2):
                ctx.pre_api_request(session_id="s")
                self.assertIn("shortened view", self.call("terminal", {"command": "make", "background": True}, LARGE))
        self.assertEqual([record.levelname for record in logs.records], ["WARNING"] * 2)
        self.assertRegex("".join(logs.output), "does not show its history.*has no tools.process_registry")

    def test_a_fault_in_the_guard_blocks_nothing(self):
        self.load()
        self.assertTrue(self.is_refused())
        with patch.object(module("guard"), "task_location", side_effect=RuntimeError), self.assertLogs("weir"):
            self.assertFalse(self.is_refused())

    def test_a_plugin_of_another_protocol_fails_open_and_says_what_to_do(self):
        with patch.object(module("settings"), "PLUGIN_PROTOCOL", ""):
            self.load()
        with self.assertLogs("weir") as logs:
            self.assertEqual(json.loads(self.call("terminal", {}, LARGE)), LARGE)
        self.assertIn("run `weir hermes install` again", "".join(logs.output))
