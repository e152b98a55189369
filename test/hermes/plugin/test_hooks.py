import json
import re
from unittest.mock import patch

from support import PluginCase, module, routine

LARGE = {"output": routine(1000), "exit_code": 0}
CUT = "\n\n... [OUTPUT TRUNCATED - 9,000 chars omitted out of 99,000 total] ...\n\n"


class ResultTest(PluginCase):
    def test_what_is_left_alone(self):
        hook = self.load().transform_tool_result
        for result, call_id in (('{"output": "ok"}', "a"), ({"_multimodal": True}, "b"), (json.dumps(LARGE), "")):
            self.assertIsNone(hook(tool_name="terminal", args={}, result=result, tool_call_id=call_id))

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

    def test_the_saved_copy_of_long_output_is_read(self):
        self.load()
        file = self.folder / "cache" / "terminal-output" / "out-1.log"
        file.parent.mkdir(parents=True)
        start = routine(2000) + "ERROR in the middle\n" + routine(2000)
        output = routine(300) + CUT + "ial line\n" + routine(300) + "the last line"
        envelope = {"output": output, "exit_code": 1, "output_total_chars": 9_000_000, "full_output_path": str(file)}
        for end, note in (("the last line\n", "^$"), ("par\n... [spill capped at 5,000,000 chars] ...\n", "missed")):
            file.write_text(start + end)
            text = self.call("terminal", {"command": "make"}, envelope)
            result = json.loads(text)
            self.assertLessEqual(len(text), 4000)
            self.assertRegex(result["output"], "(?s)ERROR in the middle.*the last line")
            self.assertRegex(result.get("_weir", ""), note)
            self.assertEqual((result["full_output_path"], result["exit_code"]), (str(file), 1))
        other = file.rename(self.folder / "other.log")
        self.assertNotIn("ERROR", self.call("terminal", {}, {**envelope, "full_output_path": str(other)}))


class GuardTest(PluginCase):
    def is_refused(self, tool, **args):
        return self.call(tool, {"path": str(self.folder / "a.md"), **args}, "written") != "written"

    def test_markers(self):
        self.load()
        markers = [
            "[… lines 7-318]",
            "[… line 7]",
            '["[… deeper than 64 levels]"]',
            '["[… other fields]"]',
            "x = [… 1,200 chars]",
            "[… base64, 900 chars]",
            "[… also defined, with line: a 1, b 9]",
            "slow  [×31 alike, last at line 371]",
            "slow  [×31 alike]",
            "[weir: shortened view, 34,623 → 1,310 chars, 402 lines]",
            '{"_weir": "shortened view, 34,623 → 1,310 chars"}',
        ]
        for marker in markers:
            self.assertTrue(self.is_refused("write_file", content=f"a\n{marker}\nb"), marker)
        self.assertTrue(self.is_refused("patch", path=None, patch="*** Update File: a.py\n+[… line 7]"))
        self.assertFalse(self.is_refused("write_file", content="He said […] and [… so on] at [weir: the dam]"))
        (self.folder / "a.md").write_text("A gap looks like [… line 7].")
        self.assertFalse(self.is_refused("write_file", content="[… line 7] is a gap."))
        self.assertTrue(self.is_refused("write_file", content="[… line 8]"))

    def test_an_outline_from_cat_counts_and_a_whole_read_clears_it(self):
        self.load()
        path = str(self.folder / "a.py")
        source = "".join(f"def rule_{n}(order):\n" + f"    order = adjust(order, {n})\n" * 9 for n in range(80))
        numbered = "\n".join(f"{n}|{line}" for n, line in enumerate(source.splitlines(), 1))
        self.call("terminal", {"command": f"cat {path}"}, {"output": source, "exit_code": 0})
        self.assertTrue(self.is_refused("write_file", path=path, content=""))
        self.call("terminal", {"command": f"cat {path}"}, {"output": source, "exit_code": 0})
        for start in (0, 400):
            content = "\n".join(numbered.split("\n")[start : start + 400])
            self.call("read_file", {"path": path, "offset": start + 1, "limit": 400}, {"content": content})
        self.assertFalse(self.is_refused("write_file", path=path, content=""))

    def test_output_that_is_no_known_stretch_of_one_file_counts_too(self):
        body = "".join(f"    order = adjust(order, RULE, {step})\n" for step in range(8))
        large = "".join(f"def rule_{n}(order):\n{body.replace('RULE', str(n))}    return order\n" for n in range(80))
        files = {"a.py": "import rules\n", "b.py": large, "c.py": "x = 1\n"}
        for name, text in files.items():
            (self.folder / name).write_text(text)
        for command, output in (
            ("cat a.py b.py", files["a.py"] + large),
            ("cat *.py", "".join(files.values())),
            ("cat b.py && make", f"{large}done\n"),
            ("tail -n 700 b.py", large.split("\n", 100)[-1]),
        ):
            self.load()
            args = {"command": command, "workdir": str(self.folder)}
            shown = json.loads(self.call("terminal", args, {"output": output, "exit_code": 0}))["output"].split("\n")
            a, b, c = (self.call("write_file", {"path": str(self.folder / name)}, "written") for name in files)
            self.assertEqual((a, c), ("written", "written"), command)
            first, last = map(int, re.search(r"outline: lines (?:\d+, )*(\d+)-(\d+)", b).groups())
            named = [line for line in large.split("\n")[first - 1 : last] if "adjust" in line]
            self.assertTrue(named and all(line in output and line not in shown for line in named), command)

    def test_a_script_that_holds_a_gap_is_refused_once(self):
        self.load()
        for tool, args, answers in (
            ("terminal", {"command": "cat > a.py <<'END'\ndef a():\n[… lines 2-9]\nEND"}, [True, False]),
            ("execute_code", {"code": r'write_file("a.py", "def a():\n[… line 2]\n")'}, [True, False]),
            ("terminal", {"command": "grep -F '[… lines 2-9]' a.py"}, [False]),
            ("execute_code", {"code": "print(1)  # Fills [… line 2]"}, [False]),
        ):
            self.assertEqual([self.call(tool, args, "ran") != "ran" for _ in answers], answers)

    def test_the_gaps_of_two_pages_add_up(self):
        outlines = module("outlines").Outlines()
        for omitted in ([(5, 20)], [(510, 530), (540, 540)]):
            outlines.note_read("/a.py", "{}", omitted)
        outlines.note_read("/a.py", json.dumps({"content": "9|a\n10|b"}), [])
        self.assertIn("lines 5-8, 11-20, 510-530, 540 were", outlines.refusal("/a.py", ""))

    def test_a_line_that_is_cut_counts_as_not_shown(self):
        self.load()
        path = str(self.folder / "a.py")
        self.call("read_file", {"path": path}, {"content": f'1|KEY = "{"ab cd " * 3000}"\n2|x = 1'})
        self.assertTrue(self.is_refused("write_file", path=path, content=""))

    def test_a_fault_in_the_guard_blocks_nothing(self):
        self.load()
        with patch.object(module("outlines"), "resolve", side_effect=RuntimeError), self.assertLogs("weir"):
            self.assertFalse(self.is_refused("write_file", content="text"))
