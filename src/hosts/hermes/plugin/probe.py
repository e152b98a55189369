"""Run by `weir hermes doctor` in Hermes' Python. It has Hermes load its plugins, and prints what they do as JSON."""

import json
import logging
import sys
from typing import Any

HOOK = "transform_tool_result"
FAILURE = "error: the planted failure"


class Messages(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.lines: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append(record.getMessage())


def tap_faults(package: str) -> list[str]:
    plugin = sys.modules[package]
    faults = [] if plugin.redaction.is_available() else ["Hermes' redaction of secrets is off"]
    try:
        from tools.process_registry import process_registry

        if not hasattr(process_registry, "_emit_output"):
            faults.append("this Hermes reads processes in a way that Weir does not know")
        plugin.foreground.collector_class()
    except ImportError as error:
        faults.append(str(error))
    return faults


def probe() -> dict[str, Any]:
    import hermes_cli
    from hermes_cli import plugins
    from hermes_cli.env_loader import load_hermes_dotenv

    messages = Messages()
    logging.getLogger("weir").addHandler(messages)
    load_hermes_dotenv()
    plugins.discover_plugins()
    manager = plugins.get_plugin_manager()
    found: dict[str, Any] = {"version": getattr(hermes_cli, "__version__", "")}
    entry = next((entry for entry in manager.list_plugins() if entry["name"] == "weir"), {"error": "it was not found"})
    if entry.get("error"):
        return {**found, "loadError": entry["error"]}
    callbacks = manager._hooks[HOOK]
    owners = [
        getattr(callback, "__module__", "").removeprefix("hermes_plugins.").split(".")[0] for callback in callbacks
    ]
    place = owners.index("weir")
    steps = [f"step {number} done" for number in range(20_000)]
    output = "\n".join([*steps[:9000], FAILURE, *steps[9000:]])
    result = json.dumps({"output": output, "exit_code": 1, "error": None})
    text = callbacks[place](tool_name="terminal", args={"command": "make"}, result=result, tool_call_id="doctor")
    return {
        **found,
        "before": owners[:place],
        "after": owners[place + 1 :],
        "inputChars": len(result),
        "outputChars": len(text) if text and FAILURE in text else None,
        "messages": messages.lines,
        "tapFaults": tap_faults("hermes_plugins.weir"),
    }


if __name__ == "__main__":
    # This folder's modules must not stand in for Hermes' own.
    del sys.path[0]
    print("\n" + json.dumps(probe()))
