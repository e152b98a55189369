"""Weir for Hermes Agent. `weir hermes install` copies this folder, and writes weir.json into it.

Words used in this package: the *engine* is the `weir serve` child process, which makes the digests. A *tap* streams the
whole output of a command to the engine. A *look* asks a tap for a digest of the output so far. An *envelope* is the
JSON object in which Hermes returns a tool's result.
"""

import atexit
from pathlib import Path
from typing import Any

from .engine import Engine
from .faults import warn_once
from .hooks import Hooks
from .internals import is_isolated
from .settings import read_settings


def register(ctx: Any) -> None:
    settings = read_settings(Path(__file__).absolute().with_name("weir.json"))
    engine = Engine(settings)
    # When plugins run in a separate process, middleware has no way to run the tool.
    has_middleware = hasattr(ctx, "register_middleware") and not is_isolated()
    hooks = Hooks(engine, settings, has_middleware)
    ctx.register_hook("transform_tool_result", hooks.transform_tool_result)
    ctx.register_hook("pre_api_request", hooks.pre_api_request)
    ctx.register_hook("post_api_request", hooks.post_api_request)
    ctx.register_hook("pre_llm_call", hooks.pre_llm_call)
    ctx.register_hook("on_session_reset", hooks.end_session)
    ctx.register_hook("on_session_finalize", hooks.end_session)
    # Middleware is preferred, because newer releases block the tool when a pre_tool_call hook fails or is slow.
    if has_middleware:
        ctx.register_middleware("tool_execution", hooks.tool_execution)
        ctx.register_middleware("llm_request", hooks.pruning.llm_request)
        hooks.pruning.start()
    else:
        ctx.register_hook("pre_tool_call", hooks.pre_tool_call)
        warn_once("commands are not tapped, and old results are not pruned: this Hermes runs no middleware of plugins")
    if hasattr(ctx, "register_command"):
        ctx.register_command("weir", hooks.savings, description="Show how much Weir has saved")
    else:
        warn_once("there is no /weir: this Hermes takes no commands from plugins")
    for stop in (engine.stop, hooks.pruning.stop):
        getattr(ctx, "on_unload", atexit.register)(stop)
