"""Reading one call of a hook: its command line, and the JSON that the harness sends."""

import json
import os
import re
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

from memfold.agents.hooks.dialects import CLAUDE_CODE, CURSOR, DIALECTS, TRIGGERS, Dialect
from memfold.errors import UsageError

HOOKS = ("session-start", "prompt", "checkpoint")
_OPTIONS = ("--harness", "--store", "--project-store", "--layout")
_HELP = "See `memfold hook --help`."
# Claude Code sends its own messages to the prompt hook, and only their first words tell them from a person's.
_AUTOMATIC_STARTS = (
    *("<task-notification", "<system-reminder", "[SYSTEM NOTIFICATION", "<local-command-", "<bash-"),
    *("<cross-session-message", "<teammate-message", "Another Claude session sent a message:"),
    *("Stop hook feedback:", "This session is being continued from a previous conversation"),
)


class HookCommand(NamedTuple):
    hook: str = ""
    harness: str = CLAUDE_CODE.name
    store: str | None = None
    project_store: str | None = None
    layout: str | None = None


class HookCall(NamedTuple):
    # The hook's name or, for a checkpoint, its trigger.
    event: str
    dialect: Dialect
    conversation: str
    # The harness's log of this conversation, if it says.
    log: str
    # Where the agent works. An editor may have several folders open.
    folders: list[str]
    # The person's own words.
    prompt: str
    source: str
    is_private: bool
    # Whether the harness announces an event that will not happen.
    is_false_alarm: bool

    @property
    def is_automatic_prompt(self) -> bool:
        return self.event == "prompt" and self.prompt.startswith(_AUTOMATIC_STARTS)


def read_command(words: Sequence[str]) -> HookCommand:
    named: dict[str, str] = {}
    rest = iter(words)
    for word in rest:
        option, is_joined, value = word.partition("=")
        if option in _OPTIONS:
            named[option[2:].replace("-", "_")] = value if is_joined else next(rest, "")
        elif word in HOOKS and "hook" not in named:
            named["hook"] = word
        elif word != "--json":  # every command takes it, and a hook prints nothing else
            raise UsageError("bad-usage", f"`{word}` is no option, and the events are {', '.join(HOOKS)}. {_HELP}")
    command = HookCommand(**named)
    if not command.hook:
        raise UsageError("bad-usage", f"name an event: {', '.join(HOOKS)}. {_HELP}")
    if command.harness not in DIALECTS:
        raise UsageError("bad-usage", f"there is no harness `{command.harness}`. Choose one of: {', '.join(DIALECTS)}.")
    return command


def read_call(command: HookCommand, data: bytes) -> HookCall:
    try:
        sent = json.loads(data.decode("utf-8-sig", errors="replace"))
    except ValueError:
        sent = None
    if not isinstance(sent, dict):
        raise UsageError("bad-input", f"standard input is {'not a JSON object' if data.strip() else 'empty'}. {_HELP}")
    # Cursor can run Claude Code's hooks as well as its own.
    dialect = CURSOR if "cursor_version" in sent else DIALECTS[command.harness]
    event = command.hook
    if event == "checkpoint":
        name = _text(sent.get("hook_event_name"))
        if not (event := TRIGGERS.get(name.lower(), "")):
            raise UsageError("bad-input", f"`{name}` is no compaction, failure or session end. {_HELP}")
    if event == "prompt" and not isinstance(sent.get("prompt"), str):
        raise UsageError("bad-input", f"the input has no `prompt` text. {_HELP}")
    return HookCall(
        event=event,
        dialect=dialect,
        conversation=_text(sent.get("conversation_id") or sent.get("session_id") or sent.get("transcript_path")),
        log=_text(sent.get("transcript_path")),
        folders=_folders(sent, dialect),
        prompt=_typed(_text(sent.get("prompt"))),
        source=_text(sent.get("source")),
        is_private=not dialect.has_group_chats or sent.get("chat_type") == "direct",
        is_false_alarm=dialect.always_announces_compaction and event == "compaction" and sent.get("trigger") == "auto",
    )


def _folders(sent: dict[str, Any], dialect: Dialect) -> list[str]:
    if dialect.project_variable and (project := os.environ.get(dialect.project_variable)):
        return [project]
    roots = sent.get("workspace_roots")
    folders = filter(None, map(_text, roots if isinstance(roots, list) and roots else [sent.get("cwd")]))
    # On Windows, Cursor gives the path of a file URL, such as /c:/src/app.
    return [re.sub(r"^/(?=[A-Za-z]:)", "", each) if sys.platform == "win32" else each for each in folders]


def _typed(prompt: str) -> str:
    """Remove what hooks put in front of a prompt, and the text of the files that Gemini adds after it."""
    rest = prompt.lstrip()
    for tag in ("hook_context", "memfold-memory"):
        if rest.startswith(f"<{tag}>"):
            rest = rest.split(f"</{tag}>", 1)[-1].lstrip()
    return rest.partition("--- Content from referenced files ---")[0]


def _text(value: Any) -> str:
    """Return a JSON value as valid text. JSON allows half a surrogate pair, which cannot be encoded."""
    return value.encode(errors="replace").decode().replace("\0", " ") if isinstance(value, str) else ""
