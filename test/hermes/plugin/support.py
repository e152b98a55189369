"""Loads the plugin as Hermes does, with a stand-in for Hermes' `ctx` and a real `weir serve`."""

import importlib
import json
import os
import shutil
import sys
import tempfile
import unittest.mock
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
# Hermes' modules read this folder as they load.
HOME = tempfile.TemporaryDirectory()
os.environ["HERMES_HOME"] = HOME.name
for name in [name for name in os.environ if name.startswith(("WEIR_", "TOOL_SLIM_"))]:
    del os.environ[name]
sys.path.insert(0, str(ROOT / "src" / "hermes"))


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
        self.calls = 0

    def be_patient(self):
        """No deadline or ping runs out by chance, however slow the machine is."""
        self.enterContext(unittest.mock.patch.object(module("settings"), "LONGEST_DEADLINE", 300))
        return {"deadlineSeconds": 300}

    def record(self, weir=ROOT / "dist" / "weir.cjs", version=1, **settings):
        file = self.folder / "weir.json"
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
        with unittest.mock.patch.object(plugin, "__file__", str(self.folder / "__init__.py")):
            plugin.register(self.ctx)
        return self.ctx

    def call(self, tool, args, result, **ids):
        """Calls in the order of newer releases: the middleware around the tool and the result hook."""
        self.calls += 1
        ids = {"tool_call_id": f"call_{self.calls}", "session_id": "s", "api_request_id": "r", "new_key": 1, **ids}

        def run(args):
            made = result() if callable(result) else result
            made = json.dumps(made) if isinstance(made, dict) and "_multimodal" not in made else made
            return self.ctx.transform_tool_result(tool_name=tool, args=args, result=made, **ids) or made

        return self.ctx.tool_execution(tool_name=tool, args=args, next_call=run, **ids)
