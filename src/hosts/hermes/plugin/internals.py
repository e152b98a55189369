"""The Hermes internals that the plugin uses. Each is looked up when it is needed, since a release may move it."""

import importlib
import os
from typing import Any

from .faults import Unsupported

# The module that newer releases use comes first.
PATH_MODULES = ("tools.file_tools_paths", "tools.file_tools")


def find(name: str, *modules: str) -> Any:
    for module in modules:
        try:
            return getattr(importlib.import_module(module), name)
        except (ImportError, AttributeError):
            continue
    raise Unsupported(f"this Hermes has no {modules[-1]}.{name}")


def is_isolated() -> bool:
    """With `plugins.isolation: host`, plugins run in a process of their own."""
    return os.environ.get("HERMES_PLUGIN_HOST_PROCESS") == "1"


def process_registry() -> Any:
    registry = find("process_registry", "tools.process_registry")
    if not hasattr(registry, "_emit_output"):
        raise Unsupported("this Hermes reads processes in a way that Weir does not know")
    return registry


def collector_class() -> Any:
    return find("_BoundedOutputCollector", "tools.environments.base_output", "tools.environments.base")


def has_output_filter() -> bool:
    """Whether another plugin changes a command's output, perhaps to hide secrets of its own."""
    return bool(find("has_hook", "hermes_cli.plugins")("transform_terminal_output"))


def task_folder(task_id: str) -> str:
    """The folder that a task's relative paths resolve against. It follows the `cd` of the task's commands."""
    return str(find("_resolve_path_for_task", *PATH_MODULES)(".", task_id or "default"))


def is_remote(task_id: str) -> bool:
    return bool(find("_terminal_env_type_for_task", *PATH_MODULES)(task_id or "default") != "local")


def has_backends() -> bool:
    try:
        return bool(find("_get_file_ops", "tools.file_tools"))
    except Unsupported:
        return False


def backend(task_id: str) -> Any:
    """The environment that runs a task's commands. It is started if need be, as for any file tool."""
    return find("_get_file_ops", "tools.file_tools")(task_id or "default").env


def running_backend(task_id: str) -> Any:
    return find("get_active_env", "tools.terminal_tool")(task_id or "default")
