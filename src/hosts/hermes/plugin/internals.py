"""The Hermes internals that the plugin uses. Each is looked up when it is needed, since a release may move it."""

import importlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from operator import attrgetter
from typing import Any

from .faults import Unsupported

# The module that newer releases use comes first.
PATH_MODULES = ("tools.file_tools_paths", "tools.file_tools")

# The functions that pruning wraps, each as its module and its name there.
DEFER_COMPACTION = ("agent.context_compressor", "ContextCompressor.should_defer_preflight_to_real_usage")
# The first step of building a request that takes the agent, and the last that makes a new list of its messages.
START_REQUEST = ("agent.agent_runtime_helpers", "repair_message_sequence_with_cursor")
BUILD_MESSAGES = ("agent.agent_runtime_helpers", "drop_thinking_only_and_merge_users")
CLOSE_TURN = ("agent.chat_completion_helpers", "handle_max_iterations")
RESET_READS = ("tools.file_tools", "reset_file_dedup")


def find(name: str, *modules: str) -> Any:
    for module in modules:
        try:
            return attrgetter(name)(importlib.import_module(module))
        except (ImportError, AttributeError):
            continue
    raise Unsupported(f"this Hermes has no {modules[-1]}.{name}")


@contextmanager
def wrapped(function: tuple[str, str], wrapper: Callable[..., Any]) -> Iterator[None]:
    """Has Hermes call `wrapper` in place of one of its functions, with that function as the first argument."""
    module, path = function
    original = find(path, module)
    class_name, _, name = path.rpartition(".")
    owner = find(class_name, module) if class_name else importlib.import_module(module)
    setattr(owner, name, wraps(original)(lambda *args, **options: wrapper(original, *args, **options)))
    try:
        yield
    finally:
        setattr(owner, name, original)


def require_pruning() -> None:
    for module, name in (DEFER_COMPACTION, START_REQUEST, BUILD_MESSAGES, CLOSE_TURN, RESET_READS):
        find(name, module)


def has_other_request_middleware() -> bool:
    manager = find("get_plugin_manager", "hermes_cli.plugins")()
    return len(getattr(manager, "_middleware", {}).get("llm_request", [])) > 1


def compressor_class() -> Any:
    return find("ContextCompressor", DEFER_COMPACTION[0])


def forget_reads(agent: Any, task_id: str) -> None:
    """Makes Hermes give a file's text again, where it would answer that the model has it already."""
    module, name = RESET_READS
    find(name, module)(task_id or "default")
    # Hermes also counts repeats, to warn of a loop and in the end to block the call.
    with suppress(Unsupported):
        find("notify_other_tool_call", module)(task_id or "default")
    with suppress(AttributeError):
        agent._tool_guardrails._no_progress.clear()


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
