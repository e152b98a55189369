"""Weir for Hermes Agent. `weir hermes install` copies this folder, and writes weir.json into it."""

import atexit
from pathlib import Path
from typing import Any

from .engine import Engine
from .hooks import Hooks
from .settings import read_settings


def register(ctx: Any) -> None:
    settings = read_settings(Path(__file__).with_name("weir.json"))
    engine = Engine(settings)
    hooks = Hooks(engine, settings)
    ctx.register_hook("transform_tool_result", hooks.transform_tool_result)
    ctx.register_hook("pre_api_request", hooks.pre_api_request)
    ctx.register_hook("pre_llm_call", hooks.pre_llm_call)
    ctx.register_hook("on_session_reset", hooks.end_session)
    ctx.register_hook("on_session_finalize", hooks.end_session)
    # Middleware, because newer releases block the tool when a pre_tool_call hook fails or is slow.
    ctx.register_middleware("tool_execution", hooks.tool_execution)
    ctx.register_command("weir", hooks.savings, description="Show how much Weir has saved")
    getattr(ctx, "on_unload", atexit.register)(engine.stop)
