"""The installed plugin's weir.json: where Node and Weir are, and the user's settings."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

FORMAT_VERSION = 1
# The engine refuses a plugin with another protocol version. See tap/methods.ts.
PLUGIN_PROTOCOL = "3"
DEFAULTS = {"WEIR_TAP": "all", "WEIR_DEADLINE_SECONDS": "20", "WEIR_USE_INTENT": "true"}
OFF_WORDS = ("0", "false", "no", "off")
TAP_MODES = ("all", "background", "off")
# Newer releases of Hermes give up on a hook after 30 seconds.
MAX_DEADLINE_SECONDS = 25
# The share of the plugin's deadline that a summary may take.
SUMMARY_SHARE = 0.75


@dataclass(frozen=True)
class Settings:
    node: str
    weir: str
    home: Path
    tap: str
    deadline_seconds: float
    use_intent: bool
    # For `weir serve`, which reads and checks all other settings.
    variables: dict[str, str]


def variable_of(name: str) -> str:
    return "WEIR_" + re.sub(r"(?=[A-Z])", "_", name).upper()


def to_variable_text(value: object) -> str:
    if isinstance(value, list):
        return "\n".join(map(str, value))
    return value if isinstance(value, str) else json.dumps(value)


def is_off(text: str) -> bool:
    return text.strip().lower() in OFF_WORDS


def parse_seconds(variables: dict[str, str], name: str, default: float) -> float:
    try:
        return float(variables.get(name, default))
    except ValueError:
        raise ValueError(f"{name} must be a number, not {variables[name]!r}") from None


def read_settings(path: Path) -> Settings:
    """A WEIR_* variable overrides the file, which overrides the defaults."""
    try:
        stored = json.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise ValueError(f"cannot read {path} ({error}); `weir hermes doctor` says more") from None
    if stored.get("version") != FORMAT_VERSION:
        raise ValueError(f"{path} is not of version {FORMAT_VERSION}; run `weir hermes install`")
    user_settings = stored.get("settings", {})
    # The file is HOME/plugins/weir/weir.json, where HOME is the folder of the Hermes profile.
    home = path.parents[2]
    variables = {
        **DEFAULTS,
        "WEIR_KEEP": str(home / "cache" / "weir"),
        **{variable_of(name): to_variable_text(value) for name, value in user_settings.items() if value is not None},
        **{name: value for name, value in os.environ.items() if name.startswith("WEIR_") and value},
        "WEIR_PLUGIN_PROTOCOL": PLUGIN_PROTOCOL,
    }
    keep = variables["WEIR_KEEP"]
    variables["WEIR_KEEP"] = "" if not keep or is_off(keep) else os.path.abspath(keep)
    tap = variables["WEIR_TAP"]
    if tap not in TAP_MODES:
        raise ValueError(f"tap must be one of {', '.join(TAP_MODES)}, not {tap!r}")
    deadline = min(max(parse_seconds(variables, "WEIR_DEADLINE_SECONDS", 0), 1), MAX_DEADLINE_SECONDS)
    summary_seconds = parse_seconds(variables, "WEIR_LLM_DEADLINE_SECONDS", deadline)
    variables["WEIR_LLM_DEADLINE_SECONDS"] = str(min(summary_seconds, deadline * SUMMARY_SHARE))
    use_intent = not is_off(variables["WEIR_USE_INTENT"])
    return Settings(stored["node"], stored["weir"], home, tap, deadline, use_intent, variables)
