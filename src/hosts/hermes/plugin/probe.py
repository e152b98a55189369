"""Run by `weir hermes doctor` in Hermes' Python. Sends a large result through the plugins, and prints a JSON report."""

import json
import logging
import sys
from contextlib import suppress
from typing import Any

HOOK = "transform_tool_result"
FAILURE = "error: the planted failure"


class LogCollector(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.lines: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append(record.getMessage())


def tap_faults(plugin: Any) -> list[str]:
    if plugin is None:
        return ["plugins.isolation is host, so Weir sees neither a command's output as it comes nor its `cd`"]
    faults = []
    for requirement in (
        plugin.redaction.check_supported,
        plugin.internals.process_registry,
        plugin.internals.collector_class,
    ):
        try:
            requirement()
        except plugin.faults.Unsupported as reason:
            faults.append(str(reason))
    return faults


def configured_api_mode(model: Any) -> str:
    """Hermes' own way to resolve a provider would also look up its credentials, and may use the network."""
    model = model if isinstance(model, dict) else {}
    mode = model.get("api_mode")
    # Where these tables have moved, only Hermes' log names a provider's mode that is not rewritten.
    with suppress(AttributeError, ImportError):
        from hermes_cli import providers

        mode = mode or providers.host_mandated_api_mode(model.get("base_url") or "")
        if overlay := providers.HERMES_OVERLAYS.get(model.get("provider")):
            mode = mode or providers.TRANSPORT_TO_API_MODE.get(overlay.transport)
    return str(mode or "chat_completions")


def pruning_faults(plugin: Any, has_middleware: bool) -> list[str]:
    from hermes_cli.config import load_config

    if plugin is None or not has_middleware:
        return ["this Hermes does not let the plugin change its requests"]
    config = load_config()
    if (engine := (config.get("context") or {}).get("engine") or "compressor") != "compressor":
        return [f"the context engine {engine} manages the history"]
    try:
        plugin.internals.require_pruning()
        plugin.pruning.require_rewriting(configured_api_mode(config.get("model")))
    except plugin.faults.Unsupported as reason:
        return [str(reason)]
    return []


def other_plugins(callbacks: list[Any]) -> dict[str, list[str]]:
    """The other plugins on the result hook. Callbacks that run in another process do not reveal their plugin."""
    modules = (getattr(callback, "__module__", "") for callback in callbacks)
    owners = [module.removeprefix("hermes_plugins.").split(".")[0] for module in modules]
    if "weir" not in owners:
        return {"before": [], "after": []}
    return {"before": owners[: owners.index("weir")], "after": owners[owners.index("weir") + 1 :]}


def probe() -> dict[str, Any]:
    import hermes_cli
    from hermes_cli import plugins
    from hermes_cli.env_loader import load_hermes_dotenv

    messages = LogCollector()
    logging.getLogger("weir").addHandler(messages)
    load_hermes_dotenv()
    plugins.discover_plugins()
    manager = plugins.get_plugin_manager()
    report: dict[str, Any] = {"version": getattr(hermes_cli, "__version__", "")}
    entry = next((entry for entry in manager.list_plugins() if entry["name"] == "weir"), {"error": "it was not found"})
    if entry.get("error"):
        return {**report, "loadError": entry["error"]}
    steps = [f"step {number} done" for number in range(5000)]
    output = "\n".join([*steps[:2000], FAILURE, *steps[2000:]])
    result = json.dumps({"output": output, "exit_code": 1, "error": None})
    call = {"tool_name": "terminal", "args": {"command": "make"}, "result": result, "tool_call_id": "doctor"}
    texts = (text for text in plugins.invoke_hook(HOOK, **call) if isinstance(text, str))
    plugin = sys.modules.get("hermes_plugins.weir")
    return {
        **report,
        **other_plugins(manager._hooks[HOOK]),
        "inputChars": len(result),
        "outputChars": next((len(text) for text in texts if "[weir: " in text and FAILURE in text), None),
        "messages": messages.lines,
        "tapFaults": tap_faults(plugin),
        "pruningFaults": pruning_faults(plugin, hasattr(plugins.PluginContext, "register_middleware")),
    }


if __name__ == "__main__":
    print("\n" + json.dumps(probe()))
