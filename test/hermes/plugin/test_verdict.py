"""Hermes' own detector judges a digest and a stub as it judges the result."""

import json

from support import PluginCase, routine

ROWS = [{"id": number, "state": "done", "note": f"job {number} ran"} for number in range(400)]
PAGE = "".join(f"The tide in harbour {number} turns twice a day.\n" for number in range(300))
ERRORS = "".join(f'level="error" msg="{word} {word[::-1]} is gone"\n' for word in dir(str) + dir(dict) + dir(set))

SUCCESSES = {
    "a failed job among many": {"jobs": [*ROWS[:300], {"id": 300, "state": "failed"}, *ROWS[301:]]},
    "the same as a list": json.dumps([*ROWS[:300], {"id": 300, "error": "lost"}]),
    "no error, said last": {"content": routine(500), "error": None},
    "many pages": {"results": [{"url": f"/{n}", "content": PAGE, "error": None} for n in range(12)]},
    "a log that names errors": routine(500) + ERRORS,
    "wide characters first": "😀" * 200 + "\n" + routine(500) + 'state is "failed"\n',
}
FAILURES = {
    "an error": {"output": routine(500), "error": "it broke"},
    "a status": {"status": "error", "output": routine(500)},
    "no success": {"success": False, "message": routine(500)},
    "plain text": f"Error: it broke\n{routine(500)}",
    "deep inside": {"data": {"run": {"state": "failed", "log": routine(500)}}},
    "in a list": json.dumps([*ROWS[:6], {"id": 6, "state": "failed"}, *ROWS[7:]]),
    "late in the start": "word " * 90 + 'is "failed"\n' + routine(500),
    "among very many values": {"rows": list(range(200_000)), "error": "it broke"},
}


class VerdictTest(PluginCase):
    def test_neither_a_success_nor_a_failure_changes_sides(self):
        from agent.display import _detect_tool_failure

        engine = self.engine()
        for cases, has_failed in ((SUCCESSES, False), (FAILURES, True)):
            for name, result in cases.items():
                text = result if isinstance(result, str) else json.dumps(result)
                self.assertEqual(_detect_tool_failure("deploy", text)[0], has_failed, name)
                for mode, budget in (("compacted", 4000), ("duplicate", 600)):
                    digest = engine.call("compact", {"session": "s", "tool": "deploy", "result": text})
                    with self.subTest(name, mode=mode):
                        self.assertEqual(digest["mode"], mode)
                        self.assertLessEqual(digest["outputChars"], budget)
                        self.assertEqual(_detect_tool_failure("deploy", digest["text"])[0], has_failed)
                        if digest["text"][0] == "{":
                            self.assertIsInstance(json.loads(digest["text"]), dict)
