"""A secret that Hermes' own redactor hides in raw output stays hidden in all that Weir shows or saves."""

import base64
import json
import os
import random
import string
from unittest.mock import patch

from support import PluginCase, module, routine

SEED = int(os.environ.get("FUZZ_SEED", 1))
RUNS = 12 * int(os.environ.get("FUZZ_SCALE", 1))
BEGIN, END = "-----BEGIN RSA PRIVATE KEY-----", "-----END RSA PRIVATE KEY-----"
# Hermes leaves six characters of a secret's start.
PIECE_CHARS = 7
FORMS = [
    "ghp_{}",
    "sk-{}",
    "Authorization: Bearer {}",
    "Authorization: Bearer\n{}",
    "x-api-key: {}",
    "postgres://app:{}@db/shop",
    "https://{}@git.test/shop",
    "12345678:{}",
    "eyJ{}",
    "ghp_\x1b[31m{}\x1b[0m",
    "ghp_\x1b[1G{}",
]
KEY_LAYOUTS = [
    "\n".join,
    "\r\n".join,
    "\\n".join,
    " ".join,
    lambda lines: "\n".join(f"web-1  | {line}\ndb-1  | checkpoint done" for line in lines),
    lambda lines: "\n".join(json.dumps({"msg": line, "level": 30}) for line in lines),
    lambda lines: "error: cannot use " + "\n".join(lines),
    lambda lines: "\n".join(lines).replace("PRIVATE", "\x1b[31mPRIVATE\x1b[0m"),
]


def made_up_token(rng):
    return "".join(rng.choices(string.ascii_letters + string.digits, k=36))


def made_up_key(rng):
    """Its body in lines, of which the last may be of any length."""
    body = base64.b64encode(rng.randbytes(rng.randrange(600, 1200))).decode()
    width = rng.choice([64, 70, 76])
    return [body[at : at + width] for at in range(0, len(body), width)]


def made_up_output(rng, filler):
    """Output with secrets at every distance from the ends of its lines, and those secrets."""
    secrets, parts = [], []
    for form in FORMS * 2:
        secrets.append(made_up_token(rng))
        before, after = (" ".join(rng.choices(dir(str), k=rng.choice([0, 9, 30, 200]))) for _ in range(2))
        parts.append(f"{rng.choice(['error:', 'WARN', 'INFO'])} {before} {form.format(secrets[-1])} {after}\n")
    for layout in rng.sample(KEY_LAYOUTS, 3):
        secrets += (key := made_up_key(rng))
        parts.append(layout([BEGIN, *key, END]) + "\n")
    rng.shuffle(parts)
    return "".join(part + routine(filler) for part in parts), secrets


def chunks_of(text, rng, sizes):
    at = 0
    while at < len(text):
        yield text[at : (at := at + rng.choice(sizes))]


class SecretTest(PluginCase):
    def assert_hidden(self, secrets, raw, seen):
        redactor = module("redaction").Redactor("make")
        alone = redactor.as_hermes_shows(raw)
        pieces = {secret[at : at + PIECE_CHARS] for secret in secrets for at in range(len(secret) - PIECE_CHARS + 1)}
        shown = {seen[at : at + PIECE_CHARS] for at in range(len(seen))} & pieces
        self.assertEqual([cleaned for cleaned in shown if cleaned not in alone], [])
        self.assertFalse(any(secret in alone for secret in secrets if len(secret) > 30), "Hermes hides them all")

    def test_in_a_long_command(self):
        for run in range(RUNS):
            rng = random.Random(SEED + run)
            if run % 4 == 0:
                self.load(budget=rng.choice([600, 1500, 4000]))
            raw, secrets = made_up_output(rng, 60)
            with patch.object(module("foreground"), "MAX_HELD_CHARS", rng.choice([60_000, 5_000_000])):
                text = self.run_in_foreground(raw)
            self.assertNotIn("before Weir saw", text)
            self.assert_hidden(secrets, raw, text + self.saved())

    def test_in_polls_at_any_moment_and_in_a_flood(self):
        for run in range(RUNS):
            rng = random.Random(SEED + run)
            if run % 4 == 0:
                self.load(budget=rng.choice([600, 1500, 4000]))
            raw, secrets = made_up_output(rng, 5)
            with patch.object(module("flood"), "BURST_CHARS", rng.choice([0, 5_000_000])):
                process, looks = self.start(), []
                for chunk in chunks_of(raw, rng, [7, 60, 500, 4096]):
                    process.say(chunk)
                    looks.append(self.look(process))
                looks.append(self.look(process, "exited"))
            self.assert_hidden(secrets, raw, json.dumps(looks) + self.saved())

    def test_in_a_flood_whose_errors_are_all_shown(self):
        self.load()
        rng = random.Random(SEED)
        raw, secrets = made_up_output(rng, 6000)
        errors = ["FATAL the disk is full", "panic: index out of range", "Segmentation fault (core dumped)"]
        raw = "".join(f"{error}\n{raw}" for error in errors).replace("error:", "note:")
        with self.assertNoLogs("weir"):
            results = [self.run_in_foreground(raw), self.look(self.start(chunks_of(raw, rng, [4096])), "exited")]
        for result in map(str, results):
            self.assertEqual([error for error in errors if error not in result], [])
            self.assertNotIn("missed", result)
        self.assertIn("\n…\n", self.saved())
        lines = set(self.saved().splitlines())
        seen = "\n".join([*map(str, results), *(line for line in lines if not line.startswith("INFO worker"))])
        self.assert_hidden(secrets, raw[: len(raw) // len(errors) + 100].replace(routine(6000), ""), seen)

    def test_around_a_gap_that_starts_and_ends_anywhere(self):
        rng = random.Random(SEED)
        batch_of, cleaner_of = module("backlog").Batch, module("cleaner").Cleaner
        key, token = made_up_key(rng), made_up_token(rng)
        keys = (layout([BEGIN, *key, END]) for layout in KEY_LAYOUTS)
        for secret in [*(form.format(token) for form in FORMS), *keys]:
            raw, seen = f"{routine(9)}use {secret}\n{routine(9)}error: at the end\n", set()
            for end in range(1, raw.index(secret) + len(secret), 7):
                cleaner = cleaner_of(module("redaction").Redactor("make"))
                before = cleaner.clean(batch_of(0, raw[: rng.randrange(end)], 1, False))
                after = cleaner.clean(batch_of(end, raw[end:], 0, True))
                self.assertIn(b"error: at the end", after.text)
                seen.update(json.loads(before.text).split("\n"), json.loads(after.text).split("\n"))
            self.assert_hidden([token, *key], raw, "\n".join(seen))

    def test_in_a_line_that_is_not_finished(self):
        rng = random.Random(SEED)
        key, token = [*made_up_key(rng)[:2], "Zq7Kab3xZq7Kab3xZq7Kab3xZq7="], made_up_token(rng)
        keys = (layout([BEGIN, *key, END]) for layout in KEY_LAYOUTS)
        for raw in [*(f"ready\nuse {form.format(token)} now\n" for form in FORMS), *keys]:
            lines = module("lines").LineBuffer(module("redaction").Redactor("make"))
            unfinished = [(lines.feed(character), lines.unfinished())[1] for character in raw]
            self.assert_hidden([token, *key], raw, "\n".join(set(unfinished)))

    def test_in_a_line_that_is_too_long_to_hold(self):
        self.load()
        rng = random.Random(SEED)
        key, token = made_up_key(rng), made_up_token(rng)
        for secret in (f"ghp_{token}", f"Authorization: Bearer {token}", " ".join([BEGIN, *key, END])):
            for shift in range(0, 60, 14):
                raw = "x" * shift + f" {secret}" * (600_000 // len(secret)) + "\nerror: after\n"
                result = self.look(self.start(chunks_of(raw, rng, [4001, 4096])), "exited")
                self.assertRegex(result["output"], r"(?s)\[… .*\nerror: after\n$")
                self.assert_hidden([token, *key], raw[: raw.index(" ") + len(secret) + 1], result["output"])
        self.assert_hidden([token, *key], "", self.saved())

    def test_a_harmless_line_of_its_shape_vouches_for_no_secret_that_is_clipped(self):
        self.load(budget=600)
        secrets = [random.Random(SEED + number).randbytes(20).hex() for number in range(2)]
        for words in range(0, 100, 3):
            harmless, secret = (
                f"error: {'word ' * 100}{name}: Bearer {token} {'more ' * words}\n"
                for name, token in zip(("Authorizbtion", "Authorization"), secrets, strict=True)
            )
            with patch.object(module("flood"), "BURST_CHARS", 0):
                process = self.start([harmless * 3])
                self.look(process)
                process.say(f"next\n{secret}")
                looks = [self.look(process), self.look(process, "exited")]
            self.assert_hidden(secrets[1:], secret, json.dumps(looks) + self.saved())

    def test_below_its_label_in_a_flood_that_has_had_each_of_its_words(self):
        rng = random.Random(SEED)
        for label in ("Authorization: Bearer\n", "Authorization:\nBearer\n", "x-api-key :\n", "x-api-key:\n\n"):
            secret, commit = (rng.randbytes(20).hex() for _ in range(2))
            words = f'{commit}\nBearer of bad news : sent x-api-key and Authorization: "none"\n{routine(50)}'
            with patch.object(module("flood"), "BURST_CHARS", 0):
                checker = module("flood").SecretChecker(module("redaction").Redactor("make"))
                for _ in range(4):
                    checker.check(words, 0)
                text, checked = checker.check(f"{routine(50)}{label}{secret}\n{routine(50)}", 0)
            self.assertLess(len(checked), 12, "the routine lines are passed over")
            self.assert_hidden([secret], label + secret, text)

    def test_in_a_dump_of_the_environment(self):
        self.load()
        token = made_up_token(random.Random(SEED))
        raw = f"{routine(2000)}ERROR_SERVICE_TOKEN={token}\n{routine(2000)}"
        seen = self.run_in_foreground(raw, command="env") + self.saved()
        seen += json.dumps(self.look(self.start([raw], {"command": "env", "background": True}), "exited"))
        self.assertIn("ERROR_SERVICE_TOKEN=", seen)
        self.assertNotIn(token[:PIECE_CHARS], seen + self.saved())

    def test_a_message_that_names_a_key_hides_nothing(self):
        self.load()
        text = (
            f"WARNING expected {BEGIN} in id.pem\n"
            "ERROR cannot open /home/deploy/Projects/shop/config/certificates/Production/server/current\n"
            "ERROR commit 3f786850e387550fdab836ed7e6dc881de23001b is not signed, retries=\n"
            "ERROR NewRSAPrivateKeyFromPEM threw in shouldThrowExceptionWhenPrivateKeyIsMissingFromConfigurationFile\n"
            "ERROR request 9F86D081884C7D659A2FEAA0C55AD015A3BF4F1B gave 4004\n"
            f"FAILED\nWARNING and no {END}\n"
        )
        self.assertEqual(self.look(self.start([text]), "exited")["output"], text)
