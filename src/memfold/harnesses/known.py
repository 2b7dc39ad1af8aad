"""What each harness needs, and where it keeps it."""

import json
import os
import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from memfold.errors import MemfoldError, UsageError
from memfold.harnesses import claude_code
from memfold.harnesses.draft import Draft, Settings
from memfold.harnesses.json_editor import COMMENTED_JSON, JSON, JSON5, JSONC
from memfold.harnesses.parts import (
    NAME,
    Allowance,
    Block,
    Hook,
    Hooks,
    IgnoreRules,
    OwnFile,
    Part,
    Server,
    Skill,
    Switch,
)
from memfold.harnesses.toml_editor import TOML
from memfold.harnesses.variables import ServerWithNames, ServerWithValues
from memfold.storage.repository import project_root

SCOPES = ("user", "project")

_PACKAGE = Path(__file__).parents[1]
_START, _PROMPT, _CHECKPOINT = Hook("session-start", 30), Hook("prompt", 10), Hook("checkpoint", 10)
# For Codex, whose hooks wait to be trusted, and Cursor, whose hooks cannot add to a prompt.
_INSTRUCTIONS = """\
## Memory

If the `memfold` tools are available, they hold your long-term memory. Call `context` when a conversation starts
without it, and `recall` before work that an earlier decision or preference may bear on. Save what a later
conversation will need with `remember`. The `memfold` skill says what is worth keeping.
"""


class Setup(NamedTuple):
    parts: Sequence[Part]
    # What only the user can do.
    steps: Sequence[str]


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def _shipped(path: str) -> str:
    return (_PACKAGE / path).read_text(encoding="utf-8")


def _skills(folder: Path) -> list[Part]:
    files = (file.relative_to(_PACKAGE) for file in sorted(_PACKAGE.glob("skills/[!_.]*/**/*")) if file.is_file())
    return [Skill(folder / file, _shipped(str(file)), f"the skill {file.parts[1]}") for file in files]


def _shared_skills(project: Path | None) -> list[Part]:
    return _skills((project or Path.home()) / ".agents")


def _shim(path: Path, name: str) -> Part:
    """One file, since a harness may load every file in the folder as a plugin."""
    return OwnFile(path, _shipped("harnesses/shims/hook.js") + "\n" + _shipped(f"harnesses/shims/{name}"), "the plugin")


def _ignoring(project: Path | None, folder: Path, *names: str) -> list[Part]:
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
        # Claude Code's own places for what one person adds to a project.
        replace(server, table=("projects", claude_code.project_at(project).as_posix(), "mcpServers"), is_personal=True),
        replace(hooks, path=folder / "settings.local.json", is_personal=True),
        *_ignoring(project, folder, "settings.local.json"),
        *_skills(folder),
    ]
    return Setup(parts, [*steps, "When Claude Code asks, trust this folder and approve the memfold server."])


def _codex(project: Path | None) -> Setup:
    folder = project / ".codex" if project else _folder("CODEX_HOME", Path.home() / ".codex")
    events = {"SessionStart": _START, "UserPromptSubmit": _PROMPT, "PreCompact": _CHECKPOINT}
    events["SessionEnd"] = _CHECKPOINT._replace(timeout=3)  # the most that Codex allows
    steps = ["Start Codex, run /hooks and trust memfold's hooks. Codex skips them until you do."]
    if project:
        steps.append("Trust this project when Codex asks, or it ignores .codex/.")

    usual, override = ((project or folder) / name for name in ("AGENTS.md", "AGENTS.override.md"))
    read: Path | None = override if override.is_file() and override.read_bytes().strip() else usual
    if project and read == usual and not usual.exists() and (project / "CLAUDE.md").exists():
        read = None
        steps.append("No AGENTS.md was made: OpenCode would stop reading CLAUDE.md. To have one, make it and rerun.")
    parts = [
        ServerWithNames(folder / "config.toml", TOML, ("mcp_servers",)),
        Hooks(folder / "hooks.json", JSON, "codex", events),
        *_ignoring(project, folder, "config.toml", "hooks.json"),
        *(Block(file, _INSTRUCTIONS, 32 * 1024, is_spare=file != read) for file in (usual, override)),
        *_shared_skills(project),
    ]
    return Setup(parts, steps)


def _gemini(project: Path | None) -> Setup:
    base = project or _folder("GEMINI_CLI_HOME", Path.home())
    file = base / ".gemini" / "settings.json"
    events = {"SessionStart": _START, "BeforeAgent": _PROMPT, "PreCompress": _CHECKPOINT, "SessionEnd": _CHECKPOINT}
    in_milliseconds = {event: hook._replace(timeout=hook.timeout * 1000) for event, hook in events.items()}
    parts = [
        Server(file, COMMENTED_JSON),
        Hooks(file, COMMENTED_JSON, "gemini", in_milliseconds, blocks_on_failure=True),
        *_ignoring(project, file.parent, file.name),
        *_shared_skills(base),
    ]
    return Setup(parts, ["Start a new Gemini CLI session and trust the folder. In any other, no MCP server runs."])


def _cursor(project: Path | None) -> Setup:
    folder = (project or Path.home()) / ".cursor"
    events = {"sessionStart": _START} | dict.fromkeys(("preCompact", "postToolUseFailure", "sessionEnd"), _CHECKPOINT)
    parts: list[Part] = [
        Server(folder / "mcp.json", JSONC, defaults={"type": "stdio"}, cwd="${workspaceFolder}"),
        Hooks(folder / "hooks.json", JSONC, "cursor", events, is_flat=True),
        *_ignoring(project, folder, "mcp.json", "hooks.json"),
    ]
    steps = ["Restart Cursor, and check that memfold is on in its MCP settings."]
    if project:
        # A rule, because a new AGENTS.md would hide CLAUDE.md from OpenCode.
        rule = f"---\ndescription: Long-term memory\nalwaysApply: true\n---\n\n{_INSTRUCTIONS}"
        parts.append(OwnFile(folder / "rules" / f"{NAME}.mdc", rule, "the rule"))
        steps.append("Trust this workspace, or Cursor ignores its hooks.")
    return Setup([*parts, *_shared_skills(project)], steps)


def _opencode(project: Path | None) -> Setup:
    if project:
        folder = project / ".opencode"
        # OpenCode ignores the packages that it fetches, but only where it finds no .gitignore.
        fetched = ("node_modules", "package.json", "package-lock.json", "bun.lock")
        parts = [
            *_opencode_servers(project, is_personal=False),
            *_opencode_servers(folder, is_personal=True),
            *_ignoring(project, folder, "opencode.json", "opencode.jsonc", f"plugins/{NAME}.js", *fetched),
        ]
    else:
        folder = _folder("XDG_CONFIG_HOME", Path.home() / ".config") / "opencode"
        parts = _opencode_servers(folder, is_personal=None)
    shim = _shim(folder / "plugins" / f"{NAME}.js", "opencode.js")
    return Setup([*parts, shim, *_shared_skills(project)], ["Restart OpenCode."])


def _opencode_servers(folder: Path, *, is_personal: bool | None) -> list[Part]:
    files = [folder / "opencode.jsonc", folder / "opencode.json"]
    present = [file for file in files if file.is_file()]
    with_entry = [file for file in present if f'"{NAME}"'.encode() in file.read_bytes()]
    chosen = (with_entry or present or [folder / "opencode.json"])[0]
    server = Server(chosen, JSONC, ("mcp",), defaults={"type": "local"}, is_one_list=True, is_personal=is_personal)
    return [replace(server, path=file, is_spare=file != chosen) for file in files]


def _openclaw(project: Path | None) -> Setup:
    usual = _folder("OPENCLAW_HOME", Path.home()) / ".openclaw"
    profile = os.environ.get("OPENCLAW_PROFILE") or "default"
    state = _folder("OPENCLAW_STATE_DIR", usual if profile == "default" else Path(f"{usual}-{profile}"))
    folder = (project / ".openclaw" if project else state) / "extensions" / NAME
    plugin = [
        _shim(folder / "index.js", "openclaw.js"),
        OwnFile(folder / "package.json", _shipped("harnesses/shims/openclaw.package.json"), "the plugin"),
        OwnFile(folder / "openclaw.plugin.json", _shipped("harnesses/shims/openclaw.plugin.json"), "the plugin"),
    ]
    steps = ["Run: openclaw gateway restart"]
    switch = {"enabled": True, "hooks": {"allowConversationAccess": True}}
    if project:
        by_hand = [
            "OpenClaw has no settings per project. The plugin and skills work if this folder is an agent's workspace.",
            f"Run: openclaw config set plugins.entries.{NAME} {shlex.quote(json.dumps(switch))}",
            "If openclaw.json has a plugins.allow list, add memfold to it.",
            "For the MCP tools, which only the user's settings can hold, run: memfold install openclaw",
        ]
        ignored = _ignoring(project, project / ".openclaw", f"extensions/{NAME}/")
        return Setup([*plugin, *ignored, *_shared_skills(project)], by_hand + steps)
    file = _folder("OPENCLAW_CONFIG_PATH", state / "openclaw.json")
    workspace = _openclaw_workspace(file) or _folder("OPENCLAW_WORKSPACE_DIR", state / "workspace")
    if not workspace.is_dir():
        steps.append(f"The tools start once OpenClaw has made {workspace}, as it does for the agent's first message.")
    allowed = [name for name in _openclaw_setting(file, list, "plugins", "allow") or () if name != NAME]
    switches = (_openclaw_setting(file, bool, "plugins", *keys, "enabled") for keys in ((), ("entries", NAME)))
    if False in switches or NAME in (_openclaw_setting(file, list, "plugins", "deny") or ()):
        steps.insert(0, f"{file} turns memfold's plugin off. Turn it on: it keeps the tools out of group chats.")
    parts = [
        ServerWithValues(file, JSON5, ("mcp", "servers"), cwd=str(workspace)),
        Switch(file, JSON5, ("plugins", "entries", NAME), switch),
        Allowance(file, JSON5, ("plugins", "allow"), is_spare=not allowed),
        *plugin,
        # Only with the usual state folder does OpenClaw read the shared skills.
        *(_shared_skills(None) if state == Path.home() / ".openclaw" else _skills(state)),
    ]
    return Setup(parts, steps)


def _openclaw_setting(file: Path, kind: type, *keys: str) -> Any:
    with suppress(MemfoldError, OSError):  # reported when the file is edited
        return Settings(Draft(file), JSON5).get(keys, kind)
    return None


def _openclaw_workspace(file: Path) -> Path | None:
    """Return the workspace that the settings give the only agent, or the main one, or agents by default."""
    agents = list(_openclaw_setting(file, dict, "agents", "entries") or ())
    agent = agents[0] if len(agents) == 1 else "main"
    for keys in (("entries", agent), ("defaults",)):
        if named := _openclaw_setting(file, str, "agents", *keys, "workspace"):
            return Path(os.path.expanduser(named)).absolute()
    return None


HARNESSES: dict[str, Callable[[Path | None], Setup]] = {
    "claude-code": _claude_code,
    "codex": _codex,
    "gemini": _gemini,
    "cursor": _cursor,
    "opencode": _opencode,
    "openclaw": _openclaw,
}


def setup_of(harness: str, project: Path | None) -> Setup:
    if harness not in HARNESSES:
        raise UsageError("bad-usage", f"{harness!r} is not a known harness. Choose one of: {', '.join(HARNESSES)}.")
    return HARNESSES[harness](project)


def scope_of(project: Path | None) -> str:
    return "project" if project else "user"


def project_for(scope: str) -> Path | None:
    """The git root, else the working directory. The user's scope has none."""
    if scope not in SCOPES:
        raise UsageError("bad-usage", f"{scope!r} is not a scope. Choose user or project.")
    if scope == "user":
        return None
    if Path.cwd().resolve() == Path.home().resolve():
        raise MemfoldError("no-project", "the home folder is not a project. Go to one, or leave out --scope project.")
    return project_root()
