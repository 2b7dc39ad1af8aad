"""The supported harnesses: how each one is found, what it needs, and the files where that goes.

To add a harness, write a function that returns its `Setup`, and list it in `HARNESSES`.
"""

import json
import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from memfold.errors import MemfoldError, UsageError
from memfold.harnesses import claude_code, folders, openclaw
from memfold.harnesses.json_editor import COMMENTED_JSON, JSON, JSON5, JSONC
from memfold.harnesses.parts import (
    NAME,
    AllowListEntry,
    Hook,
    Hooks,
    IgnoreRules,
    MarkedBlock,
    Part,
    PluginSwitch,
    Server,
    Skill,
    WholeFile,
)
from memfold.harnesses.toml_editor import TOML
from memfold.harnesses.variables import ServerWithNames, ServerWithValues
from memfold.storage.repository import project_root

SCOPES = ("user", "project")

_PACKAGE = Path(__file__).parents[1]
_START, _PROMPT, _CHECKPOINT = Hook("session-start", 30), Hook("prompt", 10), Hook("checkpoint", 10)
# For Codex, whose hooks do not run until they are trusted, and Cursor, whose hooks cannot add to a prompt.
_INSTRUCTIONS = """\
## Memory

If the `memfold` tools are available, they hold your long-term memory. Call `context` when a conversation starts
without it, and `recall` before work that an earlier decision or preference may bear on. Save what a later
conversation will need with `remember`. The `memfold` skill says what is worth keeping.
"""


class Setup(NamedTuple):
    parts: Sequence[Part]
    # The steps that the user must take after the install.
    steps: Sequence[str]


class Harness(NamedTuple):
    setup: Callable[[Path | None], Setup]
    programs: Sequence[str]
    # Each returns a folder or file that holds the user's settings.
    settings: Sequence[Callable[[], Path]]


def _packaged_text(path: str) -> str:
    return (_PACKAGE / path).read_text(encoding="utf-8")


def _skills(folder: Path) -> list[Part]:
    files = (file.relative_to(_PACKAGE) for file in sorted(_PACKAGE.glob("skills/[!_.]*/**/*")) if file.is_file())
    return [Skill(folder / file, _packaged_text(str(file)), f"the skill {file.parts[1]}") for file in files]


def _shared_skills(project: Path | None) -> list[Part]:
    return _skills((project or Path.home()) / ".agents")


def _shim(path: Path, name: str) -> Part:
    """Return a plugin as a single file, since a harness may load every file in the folder as a plugin."""
    return WholeFile(
        path, _packaged_text("harnesses/shims/hook.js") + "\n" + _packaged_text(f"harnesses/shims/{name}"), "the plugin"
    )


def _ignore_rules(project: Path | None, folder: Path, *names: str) -> list[Part]:
    """Return the rules that keep these files of a project's folder out of git, in a personal install."""
    rules = "".join(f"/{name}\n" for name in (*names, ".gitignore"))
    return [IgnoreRules(folder / ".gitignore", rules, is_personal=True)] if project else []


def _claude_code(project: Path | None) -> Setup:
    folder = project / ".claude" if project else claude_code.profile_folder().absolute()
    events = {"SessionStart": _START, "UserPromptSubmit": _PROMPT}
    events |= dict.fromkeys(("PreCompact", "StopFailure", "SessionEnd"), _CHECKPOINT)
    server = Server(claude_code.state_file().absolute(), JSON, defaults={"type": "stdio"})
    hooks = Hooks(folder / "settings.json", JSON, "claude-code", events, takes_args=True)
    steps = ["Start a new Claude Code session."]
    if not project:
        return Setup([server, hooks, *_skills(folder)], steps)
    parts = [
        replace(server, path=project / ".mcp.json", is_personal=False),
        replace(hooks, is_personal=False),
        # Where Claude Code keeps one person's settings for a project.
        replace(server, table=("projects", claude_code.project_at(project).as_posix(), "mcpServers"), is_personal=True),
        replace(hooks, path=folder / "settings.local.json", is_personal=True),
        *_ignore_rules(project, folder, "settings.local.json"),
        *_skills(folder),
    ]
    return Setup(parts, [*steps, "When Claude Code asks, trust this folder and approve the memfold server."])


def _codex(project: Path | None) -> Setup:
    folder = project / ".codex" if project else folders.codex()
    events = {"SessionStart": _START, "UserPromptSubmit": _PROMPT, "PreCompact": _CHECKPOINT}
    events["SessionEnd"] = _CHECKPOINT._replace(timeout=3)  # the most that Codex allows
    steps = ["Start Codex, run /hooks and trust memfold's hooks. Codex skips them until you do."]
    if project:
        steps.append("Trust this project when Codex asks, or it ignores .codex/.")

    usual, override = ((project or folder) / name for name in ("AGENTS.md", "AGENTS.override.md"))
    active: Path | None = override if override.is_file() and override.read_bytes().strip() else usual
    if project and active == usual and not usual.exists() and (project / "CLAUDE.md").exists():
        active = None
        steps.append(
            "No AGENTS.md was created, since OpenCode would ignore CLAUDE.md. To use one, create it and rerun."
        )
    parts = [
        ServerWithNames(folder / "config.toml", TOML, ("mcp_servers",)),
        Hooks(folder / "hooks.json", JSON, "codex", events),
        *_ignore_rules(project, folder, "config.toml", "hooks.json"),
        *(MarkedBlock(file, _INSTRUCTIONS, 32 * 1024, is_fallback=file != active) for file in (usual, override)),
        *_shared_skills(project),
    ]
    return Setup(parts, steps)


def _gemini(project: Path | None) -> Setup:
    folder = project / ".gemini" if project else folders.gemini()
    file = folder / "settings.json"
    events = {"SessionStart": _START, "BeforeAgent": _PROMPT, "PreCompress": _CHECKPOINT, "SessionEnd": _CHECKPOINT}
    in_milliseconds = {event: hook._replace(timeout=hook.timeout * 1000) for event, hook in events.items()}
    parts = [
        Server(file, COMMENTED_JSON),
        Hooks(file, COMMENTED_JSON, "gemini", in_milliseconds, blocks_on_failure=True),
        *_ignore_rules(project, folder, file.name),
        *_shared_skills(folder.parent),
    ]
    return Setup(
        parts, ["Start a new Gemini CLI session and trust the folder. MCP servers run only in trusted folders."]
    )


def _cursor(project: Path | None) -> Setup:
    folder = project / ".cursor" if project else folders.cursor()
    events = {"sessionStart": _START} | dict.fromkeys(("preCompact", "postToolUseFailure", "sessionEnd"), _CHECKPOINT)
    parts: list[Part] = [
        Server(folder / "mcp.json", JSONC, defaults={"type": "stdio"}, cwd="${workspaceFolder}"),
        Hooks(folder / "hooks.json", JSONC, "cursor", events, is_flat=True),
        *_ignore_rules(project, folder, "mcp.json", "hooks.json"),
    ]
    steps = ["Restart Cursor, and check that memfold is on in its MCP settings."]
    if project:
        # A rule, because a new AGENTS.md would hide CLAUDE.md from OpenCode.
        rule = f"---\ndescription: Long-term memory\nalwaysApply: true\n---\n\n{_INSTRUCTIONS}"
        parts.append(WholeFile(folder / "rules" / f"{NAME}.mdc", rule, "the rule"))
        steps.append("Trust this workspace, or Cursor ignores its hooks.")
    return Setup([*parts, *_shared_skills(project)], steps)


def _opencode(project: Path | None) -> Setup:
    if project:
        folder = project / ".opencode"
        # OpenCode writes a .gitignore for the packages that it downloads, but only if there is none yet.
        fetched = ("node_modules", "package.json", "package-lock.json", "bun.lock")
        parts = [
            *_opencode_servers(project, is_personal=False),
            *_opencode_servers(folder, is_personal=True),
            *_ignore_rules(project, folder, "opencode.json", "opencode.jsonc", f"plugins/{NAME}.js", *fetched),
        ]
    else:
        folder = folders.opencode()
        parts = _opencode_servers(folder, is_personal=None)
    shim = _shim(folder / "plugins" / f"{NAME}.js", "opencode.js")
    return Setup([*parts, shim, *_shared_skills(project)], ["Restart OpenCode."])


def _opencode_servers(folder: Path, *, is_personal: bool | None) -> list[Part]:
    files = [folder / "opencode.jsonc", folder / "opencode.json"]
    present = [file for file in files if file.is_file()]
    with_entry = [file for file in present if f'"{NAME}"'.encode() in file.read_bytes()]
    chosen = (with_entry or present or [folder / "opencode.json"])[0]
    server = Server(chosen, JSONC, ("mcp",), defaults={"type": "local"}, is_one_list=True, is_personal=is_personal)
    return [replace(server, path=file, is_fallback=file != chosen) for file in files]


def _openclaw(project: Path | None) -> Setup:
    state = folders.openclaw()
    folder = (project / ".openclaw" if project else state) / "extensions" / NAME
    plugin = [
        _shim(folder / "index.js", "openclaw.js"),
        WholeFile(folder / "package.json", _packaged_text("harnesses/shims/openclaw.package.json"), "the plugin"),
        WholeFile(
            folder / "openclaw.plugin.json", _packaged_text("harnesses/shims/openclaw.plugin.json"), "the plugin"
        ),
    ]
    steps = ["Run: openclaw gateway restart"]
    switch = {"enabled": True, "hooks": {"allowConversationAccess": True}}
    if project:
        manual_steps = [
            "OpenClaw has no project settings. The plugin and skills work if this folder is an agent's workspace.",
            f"Run: openclaw config set plugins.entries.{NAME} {shlex.quote(json.dumps(switch))}",
            "If openclaw.json has a plugins.allow list, add memfold to it.",
            "The MCP tools can only go in your user settings. To add them, run `memfold install openclaw`.",
        ]
        ignored = _ignore_rules(project, project / ".openclaw", f"extensions/{NAME}/")
        return Setup([*plugin, *ignored, *_shared_skills(project)], manual_steps + steps)
    file, workspace = openclaw.settings_file(), openclaw.main_workspace()
    if not workspace.is_dir():
        steps.append(f"The tools will work once OpenClaw creates {workspace}, on the agent's first message.")
    allowed = [name for name in openclaw.setting(list, "plugins", "allow") or () if name != NAME]
    switches = (openclaw.setting(bool, "plugins", *keys, "enabled") for keys in ((), ("entries", NAME)))
    if False in switches or NAME in (openclaw.setting(list, "plugins", "deny") or ()):
        steps.insert(0, f"{file} turns memfold's plugin off. Turn it on: it keeps the tools out of group chats.")
    parts = [
        ServerWithValues(file, JSON5, ("mcp", "servers"), cwd=str(workspace)),
        PluginSwitch(file, JSON5, ("plugins", "entries", NAME), switch),
        AllowListEntry(file, JSON5, ("plugins", "allow"), is_fallback=not allowed),
        *plugin,
        # OpenClaw reads the shared skills only if it uses its default state folder.
        *(_shared_skills(None) if state == Path.home() / ".openclaw" else _skills(state)),
    ]
    return Setup(parts, steps)


HARNESSES = {
    "claude-code": Harness(_claude_code, ["claude"], [claude_code.profile_folder, claude_code.state_file]),
    "codex": Harness(_codex, ["codex"], [folders.codex]),
    "gemini": Harness(_gemini, ["gemini"], [folders.gemini]),
    "cursor": Harness(_cursor, ["cursor", "cursor-agent"], [folders.cursor]),
    "opencode": Harness(_opencode, ["opencode"], [folders.opencode]),
    "openclaw": Harness(_openclaw, ["openclaw"], [folders.openclaw]),
}


def setup_of(harness: str, project: Path | None) -> Setup:
    if harness not in HARNESSES:
        raise UsageError("bad-usage", f"`{harness}` is not a known harness. Choose one of: {', '.join(HARNESSES)}.")
    return HARNESSES[harness].setup(project)


def scope_of(project: Path | None) -> str:
    return "project" if project else "user"


def project_for(scope: str) -> Path | None:
    """Return the git root, else the working directory. Return None for the user scope."""
    if scope not in SCOPES:
        raise UsageError("bad-usage", f"`{scope}` is not a scope. Choose user or project.")
    if scope == "user":
        return None
    if Path.cwd().resolve() == Path.home().resolve():
        raise MemfoldError(
            "no-project", "the home folder is not a project. Run this in one, or leave out --scope project."
        )
    return project_root()
