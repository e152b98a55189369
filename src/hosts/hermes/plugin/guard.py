"""Asks the engine's guard whether a call may run. The guard's state and logic are all in the engine."""

import os

from . import internals
from .call import Call
from .child import Json
from .context import Context
from .engine import Engine
from .faults import failing_open


def task_location(call: Call) -> Json:
    location: Json = {"folder": os.getcwd(), "remote": False}
    with failing_open(on_error="edits are checked as if the task worked where Hermes started"):
        location["folder"] = internals.task_folder(call.task_id)
        location["remote"] = internals.is_remote(call.task_id)
    return location


def refusal(engine: Engine, call: Call, context: Context) -> str | None:
    deadline = engine.deadline()
    with failing_open(on_error="edits are checked without the latest history"):
        context.send(deadline)
    params = {**call.params, **task_location(call), "request": call.request_id}
    return engine.call("check", params, deadline).get("refusal")
