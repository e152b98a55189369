"""Gives standard input to headroom-ai as the result of a terminal call, and prints what it makes of it."""

import json
import os
import sys

from headroom import compress

call = {"name": "terminal", "arguments": json.dumps({"command": os.environ["COMMAND"]})}
messages = [
    {"role": "user", "content": "Run it."},
    {"role": "assistant", "content": None, "tool_calls": [{"id": "1", "type": "function", "function": call}]},
    {"role": "tool", "tool_call_id": "1", "content": sys.stdin.buffer.read().decode(errors="replace")},
]
# This model's tokens are estimated, so no vocabulary is fetched. The text model would be a download too.
result = compress(messages, model="gemini-pro", protect_recent=0, kompress_model="disabled")
sys.stdout.write(result.messages[-1]["content"])
