"""Asks the engine's guard whether a call may run. All that it knows and decides is in the engine."""

import os
from collections.abc import Iterator

from . import internals
from .call import Call
from .child import Json
from .context import Context, results_in
from .engine import Engine
from .faults import failing_open


def calls_in(history: list[Json]) -> Iterator[Json]:
    """Each earlier call, with its result as the model has it."""
    for at, message in enumerate(history):
        calls = message.get("tool_calls") or []
        # Some servers give every reply's calls the same ids.
        results = results_in(history[at + 1 : at + 1 + len(calls)])
        for call in calls:
            function = call.get("function") or {}
            if function.get("name") and (call_id := call.get("id")) in results:
                made = {"tool": function["name"], "args": function.get("arguments"), "id": call_id}
                yield {**made, "result": results[call_id]}


def place_of(call: Call) -> Json:
    place: Json = {"folder": os.getcwd(), "remote": False}
    with failing_open("edits are checked as if the task worked where Hermes started"):
        place["folder"] = internals.task_folder(call.task_id)
        place["remote"] = internals.is_remote(call.task_id)
    return place


def refusal(engine: Engine, call: Call, context: Context) -> str | None:
    deadline = engine.deadline()
    place = {"session": call.session_id, **place_of(call)}
    params = {**call.params, **place, "request": call.request_id or None}
    if (gone := context.take_gone(call.id)) != []:
        engine.tell("forget", {"session": call.session_id, "ids": gone})
    answer = engine.call("check", params, deadline)
    # After a resume, a restart or an undo, the engine does not know what the history holds.
    if context.take_has_unknown() or not answer["recalled"]:
        engine.call("recall", {**place, "calls": list(calls_in(context.history))}, deadline)
        answer = engine.call("check", params, deadline)
    return answer.get("refusal")
