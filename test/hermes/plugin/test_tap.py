import json
import os
import random
import signal
import subprocess
from types import SimpleNamespace
from unittest.mock import patch

from support import PluginCase, module, routine

Redactor = module("redaction").Redactor
TOKEN = "ghp_" + "Zq7" * 12
BODY = [f"{'Zq7K' * 15}{number:04}" for number in range(25)] + ["Zq7K=="]
KEY = ["-----BEGIN RSA PRIVATE KEY-----", *BODY, "-----END RSA PRIVATE KEY-----"]


def filtered(text, rng):
    """What the engine would be sent, and every unfinished line that a poll could show."""
    redactor = Redactor("make")
    lines = module("lines").WholeLines(redactor)
    sent, unfinished, at = [], [], 0
    while at < len(text):
        size = rng.choice([1, 7, 60, 4096] if len(text) < 50_000 else [4001, 4096])
        sent.append(redactor.mask_lines(lines.feed(text[at : at + size])))
        unfinished.append(lines.unfinished() if len(text) < 50_000 else "")
        at += size
    return "".join(sent) + redactor.mask_lines(lines.end()), "\n".join(unfinished)


class SecretTest(PluginCase):
    def test_no_chunking_lets_a_secret_through(self):
        texts = [
            "\n".join(KEY),
            "\r\n".join(KEY),
            "\\n".join(KEY),
            " ".join(KEY),
            "\n".join(f"web-1  | {line}\ndb-1  | checkpoint done" for line in KEY),
            "\n".join(json.dumps({"msg": line}) for line in KEY),
            "\n".join(KEY[:9]),
            "\n".join(KEY).replace("PRIVATE", "\x1b[31mPRIVATE\x1b[0m"),
            f"token {TOKEN} refused\nAuthorization: Bearer {TOKEN[4:]}\npostgres://app:{TOKEN[4:]}@db/x",
            f"{TOKEN[:9]}\x1b[1m{TOKEN[9:]}",
        ]
        for seed in range(20):
            for text in texts:
                sent, unfinished = filtered(f"before\n{text}\nnext line\nerror: after\n", random.Random(seed))
                self.assertNotRegex(sent + unfinished, "Zq7K|Zq7Zq7Z")
                self.assertRegex(sent, "(?s)^before\n.*\nerror: after\n$")
                self.assertEqual(sent.count("\n"), text.count("\n") + 4)

    def test_an_overlong_line_is_cut_outside_secrets(self):
        for shift in range(0, 60, 7):
            for secret in (TOKEN, f"Authorization: Bearer {TOKEN[4:]}", " ".join(KEY)):
                line = "x" * shift + f" {secret}" * (600_000 // len(secret))
                sent, _ = filtered(f"{line}\nerror: after\n", random.Random(shift))
                self.assertNotRegex(sent, "Zq7K|Zq7Zq7Z")
                self.assertRegex(sent, r"\[… [\d,]+ chars\].*\nerror: after\n$")

    def test_naming_a_key_hides_no_error(self):
        text = f"expected {KEY[0]} in id.pem\nerror: cannot sign the build\n"
        self.assertIn("in id.pem\nerror: cannot sign the build\n", filtered(text, random.Random(1))[0])

    def test_sampling_by_shape_masks_what_hermes_would(self):
        text = "".join(f"{routine(20)}key {n} is {TOKEN}{n} or +1415555{n:04}\n" for n in range(50))
        redactor = Redactor("make")
        for _ in range(2):
            self.assertEqual(redactor.mask_lines(text), redactor.mask(text))


class BacklogTest(PluginCase):
    def test_a_stalled_engine_holds_up_nothing_and_the_gap_is_counted(self):
        engine = self.engine()
        tap = module("tap").Tap(engine, "make")
        engine.call("ping", {})
        pid = engine.start()._process.pid
        os.kill(pid, signal.SIGSTOP)
        with patch.object(module("tap"), "MAX_BACKLOG_CHARS", 500_000):
            for chunk in ["error: the first\n", *[routine(100)] * 1000, "the last line"]:
                tap.feed(chunk)
        early = {"output": "Hermes' own tail"}
        call = engine.call

        # Only the look is answered here. The tap's sender may call at any moment, and must reach the engine.
        def answer_look(method, *rest):
            return {"text": ""} if method == "tap.look" else call(method, *rest)

        with patch.object(engine, "call", answer_look):
            self.assertEqual(tap.look(early, "output", 0)["last_output"], early["output"])
        os.kill(pid, signal.SIGCONT)
        tap.end()
        result = tap.look({}, "output", engine.deadline())
        self.assertRegex(result["output"], "(?s)error: the first.*the last line")
        self.assertRegex(result["_weir"], r"^[23],\d{3},\d{3} chars missed$")


class BackgroundTest(PluginCase):
    """With the name and the short ids that newer releases give the process tool."""

    def start(self, **fields):
        from tools.process_registry import process_registry

        known = {"id": f"proc_{self.calls}abcdef", "command": "make", "process": subprocess.Popen, "_pty": None}
        process = SimpleNamespace(**{**known, "output_buffer": "", **fields})

        def run():
            for chunk in ("error: early\n", routine(100)):
                process.output_buffer += chunk
                process_registry._emit_output(process, chunk)
            return {"output": "Background process started", "session_id": process.id}

        self.call("terminal", {"command": "make", "background": True}, run)
        return process

    def wait(self, process):
        args = {"action": "wait", "session_id": process.id[:8]}
        return json.loads(self.call("process_manage", args, {"status": "exited", "exit_code": 2, "output": "tail"}))

    def test_text_that_passed_the_reader_by_is_not_lost(self):
        self.load()
        process = self.start()
        process.output_buffer += "the last line\n"
        self.assertRegex(self.wait(process)["output"], "(?s)error: early.*the last line")

    def test_a_look_counts_in_the_savings_and_the_audit(self):
        audit = self.folder / "audit.jsonl"
        ctx = self.load(audit=str(audit))
        result = self.wait(self.start())
        record = json.loads(audit.read_text().splitlines()[-1])
        self.assertEqual((record["tool"], record["reason"]), ("process_manage", "from the process tap"))
        self.assertEqual(
            (record["inputChars"], record["outputChars"]), (54, len(json.dumps(result, ensure_ascii=False)))
        )
        self.assertRegex(ctx.weir(""), r"process_manage +compacted +1 +54 ")

    def test_when_there_is_no_tap(self):
        self.load()
        for fields in ({"_pty": object()}, {"process": None}, {"output_buffer": "from before\n"}):
            self.assertEqual(self.wait(self.start(**fields))["output"], "tail")
        with patch("agent.redact._REDACT_ENABLED", False):
            self.assertEqual(self.wait(self.start())["output"], "tail")
        for settings in ({"tap": "off"}, {"enabled": False}):
            self.load(**settings)
            self.assertEqual(self.wait(self.start())["output"], "tail")
