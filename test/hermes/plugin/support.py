"""Loads the plugin as Hermes does, with a stand-in for Hermes' `ctx` and a real `weir serve`."""

import importlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest.mock
import uuid
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
# Hermes' modules read this folder as they load.
HOME = tempfile.TemporaryDirectory()
os.environ["HERMES_HOME"] = HOME.name
for name in [name for name in os.environ if name.startswith(("WEIR_", "TOOL_SLIM_"))]:
    del os.environ[name]
sys.path.insert(0, str(ROOT / "src" / "hosts" / "hermes"))


def module(name):
    return importlib.import_module(f"plugin.{name}")


def routine(count):
    return "".join(f"INFO worker handled job {number} in {number % 97} ms\n" for number in range(count))


class NewerContext:
    """What newer releases give a plugin, which includes `on_unload`."""

    def __init__(self, on_unload):
        self.on_unload = on_unload

    def register_hook(self, name, callback, **_):
        setattr(self, name, callback)

    register_middleware = register_command = register_hook


class PluginCase(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.plugin_folder = self.folder / "plugins" / "weir"
        self.plugin_folder.mkdir(parents=True)
        self.calls = 0
        module("faults").warn_once.cache_clear()

    def be_patient(self):
        """No deadline or ping runs out by chance, however slow the machine is."""
        self.enterContext(unittest.mock.patch.object(module("settings"), "MAX_DEADLINE_SECONDS", 300))
        return {"deadlineSeconds": 300}

    def record(self, weir=ROOT / "dist" / "weir.cjs", version=1, **settings):
        file = self.plugin_folder / "weir.json"
        stored = {"version": version, "node": shutil.which("node"), "weir": str(weir), "settings": settings}
        file.write_text(json.dumps(stored))
        return file

    def engine(self, **settings):
        engine = module("engine").Engine(module("settings").read_settings(self.record(**self.be_patient(), **settings)))
        self.addCleanup(engine.stop)
        return engine

    def load(self, **settings):
        self.record(**self.be_patient(), **settings)
        self.ctx = NewerContext(self.addCleanup)
        plugin = importlib.import_module("plugin")
        with unittest.mock.patch.object(plugin, "__file__", str(self.plugin_folder / "__init__.py")):
            plugin.register(self.ctx)
        return self.ctx

    def saved(self):
        """All that the plugin has left in Hermes' cache."""
        return "".join(file.read_text() for file in self.folder.glob("cache/weir/*"))

    def run_in_foreground(self, raw, added="", command="make"):
        """The result of a command that prints `raw`, made with Hermes' own collector and redactor."""
        from agent.redact import redact_terminal_output
        from tools.ansi_strip import strip_ansi

        def run():
            collector = module("internals").collector_class()(50_000)
            for at in range(0, len(raw), 4096):
                collector.append(raw[at : at + 4096])
            output = redact_terminal_output(strip_ansi(collector.render(suffix=added)).strip(), command)
            return {"output": output, "exit_code": 1, "error": None}

        return self.call("terminal", {"command": command}, run)

    def start(self, chunks=(), args=None, **fields):
        """Starts a background process in Hermes' own registry. Its `say` prints, as Hermes' reader would tell it."""
        from tools.process_registry import ProcessSession, process_registry

        args = args or {"command": "make", "background": True}
        process = ProcessSession(id=f"proc_{uuid.uuid4().hex[:12]}", command=args["command"])
        vars(process).update({"process": subprocess.Popen, **fields})
        self.enterContext(unittest.mock.patch.dict(process_registry._running, {process.id: process}))

        def say(chunk):
            process.output_buffer = (process.output_buffer + chunk)[-process.max_output_chars :]
            process_registry._emit_output(process, chunk)

        def run():
            for chunk in chunks:
                say(chunk)
            return {"output": "Background process started", "session_id": process.id}

        self.call("terminal", args, run)
        process.say = say
        return process

    def look(self, process, status="running", **ids):
        """With the name and the short ids that newer releases give the process tool."""
        args = {"action": "wait", "session_id": process.id[:10]}
        ending = {"exit_code": 2} if status == "exited" else {}
        return json.loads(self.call("process_manage", args, {"status": status, **ending, "output": "tail"}, **ids))

    def call(self, tool, args, result, **ids):
        """Calls in the order of newer releases: the middleware around the tool and the result hook."""
        self.calls += 1
        ids = {"tool_call_id": f"call_{self.calls}", "session_id": "s", "api_request_id": "r", "new_key": 1, **ids}

        def run(args):
            made = result() if callable(result) else result
            made = json.dumps(made) if isinstance(made, dict) and "_multimodal" not in made else made
            return self.ctx.transform_tool_result(tool_name=tool, args=args, result=made, **ids) or made

        if not hasattr(self.ctx, "tool_execution"):
            return self.ctx.pre_tool_call(tool_name=tool, args=args, **ids) or run(args)
        return self.ctx.tool_execution(tool_name=tool, args=args, next_call=run, **ids)
