"""The hook protocol of each harness, and the files that it gives the agent by itself."""

import json
from collections.abc import Mapping
from typing import Literal, NamedTuple


class Dialect(NamedTuple):
    name: str
    # The harness's name for each event whose reply reaches the agent, by memfold's name for the hook.
    reply_events: Mapping[str, str]
    envelope: Literal["hookSpecificOutput", "additional_context", "context"]
    # The most bytes to send. Where a harness states no cap, this is that of the largest index.
    cap: int = 25_000
    # The files that it loads from the working directory and above. Of each group, it takes the first that exists.
    instructions: tuple[tuple[str, ...], ...] = ()
    # Whether it loads the index of Claude Code's memory folder.
    has_auto_memory: bool = False
    # The variable that names the folder where the session started, if `cwd` follows the agent's `cd`.
    project_variable: str = ""
    # Whether the start's text must wait for the first prompt.
    starts_at_prompt: bool = False
    # Whether its working directory is an agent's workspace, where it keeps its own memory.
    has_workspace: bool = False
    # Whether it serves group chats too, where memory does not belong.
    has_group_chats: bool = False
    # Whether it announces an automatic compaction before every turn, needed or not.
    always_announces_compaction: bool = False
    # The same event within this time comes from a second copy of the hook, and is ignored.
    repeat_seconds: int = 0
    # What to print when there is nothing to say.
    silence: str = ""

    def reply(self, hook: str, text: str) -> str:
        if not text:
            return self.silence
        nested = {"hookEventName": self.reply_events[hook], "additionalContext": text}
        # All ASCII, so that no console's code page can harm it.
        return json.dumps({self.envelope: nested if self.envelope == "hookSpecificOutput" else text}) + "\n"


_CLAUDE_EVENTS = {"session-start": "SessionStart", "prompt": "UserPromptSubmit"}
_SHIM_EVENTS = {"session-start": "session-start", "prompt": "prompt"}
_WORKSPACE_FILES = tuple((f"{name}.md",) for name in ("AGENTS", "SOUL", "USER", "IDENTITY", "TOOLS", "MEMORY"))

CLAUDE_CODE = Dialect(
    "claude-code",
    _CLAUDE_EVENTS,
    "hookSpecificOutput",
    cap=10_000,
    instructions=(
        ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"),
        ("CLAUDE.local.md",),
        (".claude/CLAUDE.md",),
        ("~/.claude/CLAUDE.md",),
    ),
    has_auto_memory=True,
    project_variable="CLAUDE_PROJECT_DIR",
)
CURSOR = Dialect(
    "cursor", {"session-start": "sessionStart"}, "additional_context", instructions=(("AGENTS.md",),), repeat_seconds=10
)
_OTHERS = (
    # About 2,500 tokens.
    Dialect("codex", _CLAUDE_EVENTS, "hookSpecificOutput", 9_500, (("AGENTS.override.md", "AGENTS.md"),)),
    Dialect(
        "gemini",
        {"session-start": "SessionStart", "prompt": "BeforeAgent"},
        "hookSpecificOutput",
        instructions=(("GEMINI.md",), ("~/.gemini/GEMINI.md",)),
        # `gemini -p` puts the start's text in front of the prompt, and `--resume` then drops that prompt.
        starts_at_prompt=True,
        always_announces_compaction=True,
        silence="{}\n",  # with nothing on stdout, it shows stderr to the user
    ),
    Dialect("opencode", _SHIM_EVENTS, "context", instructions=(("AGENTS.md", "CLAUDE.md"),)),
    Dialect("openclaw", _SHIM_EVENTS, "context", 20_000, _WORKSPACE_FILES, has_workspace=True, has_group_chats=True),
)
DIALECTS = {dialect.name: dialect for dialect in (CLAUDE_CODE, CURSOR, *_OTHERS)}

# The checkpoint trigger for each harness's events, in lower case.
TRIGGERS = {
    **dict.fromkeys(("precompact", "precompress", "compaction"), "compaction"),
    **dict.fromkeys(("sessionend", "session-end"), "session-end"),
    **dict.fromkeys(("stopfailure", "posttoolusefailure", "failure"), "failure"),
}
