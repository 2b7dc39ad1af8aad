"""The parts of an installation, such as a server entry or hooks. Each can add, find and remove itself in a file."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from memfold.harnesses.draft import Draft, Format, Settings
from memfold.harnesses.json_editor import Keys
from memfold.harnesses.launch import (
    HOOK_FLAGS,
    IGNORE_FAILURE,
    LOCAL_FLAGS,
    PIN_FLAGS,
    Command,
    Launch,
    parse_command,
    parse_hook,
    portable_line,
    powershell_line,
)
from memfold.harnesses.program import ON_PATH
from memfold.markdown.text import newline_of, with_newline
from memfold.notices import warn

NAME = "memfold"

_COMMAND_LINE = re.compile(r"^const MEMFOLD = (.*);(?=\r?$)", re.MULTILINE)
# Digests of the files that earlier versions wrote. A file from a clone has no receipt, so only these identify it.
_EARLIER_DIGESTS = (
    "a79af65c0fae7dd344aa8bd08d0cb3c4",  # the OpenCode plugin
    "d9207c9e6e0546720e70223e1cf48b5c",  # the OpenClaw plugin
    "c4ff5a7c287e40c0a113602979be70f9",  # its manifest
    "e03df2672713d0619b6b59fa3a0ddf25",  # the skill memfold
    "7139e703ab549415ca8da8fd914e5b48",  # the skill memfold-memorb
    "893445a38c88dbea5f9362656932836e",  # the skill memfold-tiered
)


class Found(NamedTuple):
    """What `Part.find` found in a file."""

    is_complete: bool
    commands: list[Command]
    # A problem that installing again would fix, if there is one.
    problem: str = ""


@dataclass
class Part:
    path: Path
    _: KW_ONLY
    # Another file that the harness may read. Install updates an existing entry there, but never adds one.
    is_fallback: bool = False
    # In a project: True if only a personal install uses this part, and False if only a shared install does.
    is_personal: bool | None = None

    def is_wanted(self, is_personal: bool) -> bool:
        return self.is_personal in (None, is_personal)

    @property
    def has_command(self) -> bool:
        return False

    @property
    def label(self) -> str:
        raise NotImplementedError

    def find(self, draft: Draft) -> Found | None:
        raise NotImplementedError

    def add(self, draft: Draft, launch: Launch) -> None:
        raise NotImplementedError

    def remove(self, draft: Draft, keep_empty: list[list[str]]) -> None:
        """Remove a part that was found. The containers in `keep_empty` stay even if they become empty."""
        raise NotImplementedError


@dataclass
class SettingsEntry(Part):
    """A value in a settings file."""

    format: Format

    def settings(self, draft: Draft) -> Settings:
        return Settings(draft, self.format)


@dataclass
class Server(SettingsEntry):
    label = "the MCP server"
    has_command = True

    table: tuple[str, ...] = ("mcpServers",)
    _: KW_ONLY
    # Written into a new entry only, so the user can change them later.
    defaults: Mapping[str, Any] = field(default_factory=dict)
    # Whether the program and its arguments are one list.
    is_one_list: bool = False
    # For a harness that does not start its servers in the project.
    cwd: str | None = None
    # The `cwd` of the last install. Any other that the entry has is the user's, and is kept.
    earlier_cwd: str | None = None

    def find(self, draft: Draft) -> Found | None:
        entry = self.settings(draft).get((*self.table, NAME), dict) or {}
        words, arguments = entry.get("command"), entry.get("args")
        if not self.is_one_list:
            words = [words, *arguments] if isinstance(arguments, list) else None
        command = parse_command(words, "mcp") if isinstance(words, list) else None
        return Found(True, [command], self._problem_in(entry)) if command else None

    def _problem_in(self, entry: Mapping[str, Any]) -> str:
        """Describe what installing again would correct in the entry. The subclasses check its variables."""
        return ""

    def user_settings(self, draft: Draft) -> list[str]:
        """Return the keys that the user added to the entry, and those of its `LOCAL_FLAGS` that the user set."""
        if not (found := self.find(draft)):
            return []
        entry, own = self.settings(draft).get((*self.table, NAME)), ("command", "args", *self.defaults)
        keys = [key for key, value in entry.items() if key not in own and value not in ({}, [])]
        return keys + [flag for flag in LOCAL_FLAGS if found.commands[0].option(flag) not in (None, self.cwd)]

    def add(self, draft: Draft, launch: Launch) -> None:
        settings, keys, found = self.settings(draft), (*self.table, NAME), self.find(draft)
        written = found.commands[0].option("--cwd") if found else None
        cwd = ("--cwd", written if written and written != self.earlier_cwd else self.cwd) if self.cwd else ()
        # Keep the flags that the user added, such as --read-only.
        own = found.commands[0].without(*PIN_FLAGS, *cwd[:1])[1:] if found else launch.server_flags
        words = [*launch.command("mcp", *cwd).words, *own]
        entry = {"command": words} if self.is_one_list else {"command": words[0], "args": words[1:]}
        if found:
            for key, value in entry.items():
                settings.put((*keys, key), value)
        elif settings.get(keys) is None:
            settings.put(keys, {**entry, **self.defaults})
        else:
            raise draft.error(f"has a server named {NAME} that does not run `memfold mcp`", "Rename or remove it")

    def remove(self, draft: Draft, keep_empty: list[list[str]]) -> None:
        self.settings(draft).drop((*self.table, NAME), keep_empty)


class Hook(NamedTuple):
    subcommand: str
    timeout: int


@dataclass
class Hooks(SettingsEntry):
    label = "the hooks"
    has_command = True

    harness: str
    events: Mapping[str, Hook]
    _: KW_ONLY
    # Cursor's format: a version, and commands that are not wrapped in groups.
    is_flat: bool = False
    # Whether a hook with an `args` list runs without a shell. On Windows, the other harnesses use PowerShell.
    takes_args: bool = False
    # Whether a program that is not found would block the user's prompt.
    blocks_on_failure: bool = False

    def _memfold_hooks(self, settings: Settings) -> Iterator[tuple[Keys, Command]]:
        for event, items in (settings.get(("hooks",), dict) or {}).items():
            for place, hook in self._hooks_in(items):
                if command := parse_hook(hook):
                    yield ("hooks", event, *place), command

    def _hooks_in(self, items: Any) -> Iterator[tuple[Keys, dict[str, Any]]]:
        for number, item in _objects(items):
            if self.is_flat:
                yield (number,), item
            else:
                yield from (((number, "hooks", inner), hook) for inner, hook in _objects(item.get("hooks")))

    def find(self, draft: Draft) -> Found | None:
        own = dict(self._memfold_hooks(self.settings(draft)))
        return Found({keys[1] for keys in own} >= set(self.events), list(own.values())) if own else None

    def _invocation(self, subcommand: str, launch: Launch) -> dict[str, Any]:
        words = launch.command("hook", subcommand, "--harness", self.harness).words
        line = portable_line(words)
        if not line and self.takes_args:
            return {"command": words[0], "args": words[1:]}
        may_block = self.blocks_on_failure and launch.launcher == ON_PATH  # a teammate may not have memfold
        return {"command": (line or powershell_line(words)) + IGNORE_FAILURE * may_block}

    def add(self, draft: Draft, launch: Launch) -> None:
        settings = self.settings(draft)
        own = dict(self._memfold_hooks(settings))
        for keys, command in own.items():
            invocation = self._invocation(command.without(*HOOK_FLAGS)[1], launch)
            for key, value in invocation.items():
                settings.put((*keys, key), value)
            if "args" not in invocation and settings.get((*keys, "args")) is not None:
                settings.drop((*keys, "args"), [])
        if self.is_flat and settings.get(("version",)) is None:
            settings.put(("version",), 1)
        for event, (subcommand, timeout) in self.events.items():
            if all(keys[1] != event for keys in own):
                hook = {**self._invocation(subcommand, launch), "timeout": timeout}
                end = len(settings.get(("hooks", event), list) or ())
                settings.put(("hooks", event, end), hook if self.is_flat else {"hooks": [{"type": "command", **hook}]})

    def remove(self, draft: Draft, keep_empty: list[list[str]]) -> None:
        settings = self.settings(draft)
        for keys, _ in reversed(list(self._memfold_hooks(settings))):
            is_alone_in_group = not self.is_flat and len(settings.get(keys[:-1])) == 1
            settings.drop(keys[:-2] if is_alone_in_group else keys, keep_empty)


def _objects(items: Any) -> Iterator[tuple[int, dict[str, Any]]]:
    return (pair for pair in enumerate(items if isinstance(items, list) else ()) if isinstance(pair[1], dict))


@dataclass
class PluginSwitch(SettingsEntry):
    """The setting that turns memfold's plugin on. Values that are already there are not changed."""

    label = "the plugin's settings"

    keys: tuple[str, ...]
    value: Mapping[str, Any]

    def find(self, draft: Draft) -> Found | None:
        return None if self.settings(draft).get(self.keys, dict) is None else Found(True, [])

    def add(self, draft: Draft, launch: Launch) -> None:
        for key, value in self.value.items():
            if (settings := self.settings(draft)).get((*self.keys, key)) is None:
                settings.put((*self.keys, key), value)

    def remove(self, draft: Draft, keep_empty: list[list[str]]) -> None:
        self.settings(draft).drop(self.keys, keep_empty)


@dataclass
class AllowListEntry(SettingsEntry):
    """memfold's name in the list of plugins that are allowed to load."""

    label = "its name in plugins.allow"

    keys: tuple[str, ...]

    def find(self, draft: Draft) -> Found | None:
        names = self.settings(draft).get(self.keys, list) or []
        # An empty list allows every plugin, so memfold is never removed from a list that has nothing else.
        return Found(True, []) if NAME in names and len(names) > 1 else None

    def add(self, draft: Draft, launch: Launch) -> None:
        settings = self.settings(draft)
        if (names := settings.get(self.keys, list)) and NAME not in names:
            settings.put((*self.keys, len(names)), NAME)

    def remove(self, draft: Draft, keep_empty: list[list[str]]) -> None:
        settings = self.settings(draft)
        settings.drop((*self.keys, settings.get(self.keys).index(NAME)), keep_empty)


@dataclass
class MarkedBlock(Part):
    """A marked passage in an instruction file."""

    label = "the instructions"
    marker: ClassVar[str] = f"<!-- {{}} {NAME} -->"

    text: str
    # How many bytes of the file the harness reads.
    limit: int | None = None

    def _span(self, draft: Draft) -> tuple[int, int] | None:
        pattern = self.marker.format("(BEGIN|END)")
        markers = list(re.finditer(rf"^{pattern}[ \t]*(?:\r?\n|\Z)", draft.text, re.MULTILINE))
        if markers and [marker[1] for marker in markers] != ["BEGIN", "END"]:
            raise draft.error(f"must have one `BEGIN {NAME}` marker and then one `END {NAME}`", "Restore them")
        return (markers[0].start(), markers[1].end()) if markers else None

    def find(self, draft: Draft) -> Found | None:
        return Found(True, []) if self._span(draft) else None

    def add(self, draft: Draft, launch: Launch) -> None:
        text, newline = draft.text, newline_of(draft.text)
        block = with_newline(f"{self.marker.format('BEGIN')}\n{self.text}{self.marker.format('END')}\n", newline)
        start, end = self._span(draft) or (len(text), len(text))
        gap = newline * (2 - text.endswith("\n")) if text and start == end else ""
        self._splice(draft, start, end, gap + block)
        if self.limit and len((text[:start] + gap + block).encode()) > self.limit:
            warn(
                "over-load-limit",
                f"only the first {self.limit:,} bytes of {self.path} are read. Move memfold's block up, or shorten it.",
            )

    def remove(self, draft: Draft, keep_empty: list[list[str]]) -> None:
        start, end = self._span(draft) or (0, 0)
        newline = newline_of(draft.text)
        if draft.text.endswith(newline * 2, 0, start):  # the blank line that `add` put before it
            start -= len(newline)
        self._splice(draft, start, end, "")

    def _splice(self, draft: Draft, start: int, end: int, new: str) -> None:
        if (old := draft.text[start:end]) != new:
            signed = [f"{sign}{line}" for sign, text in (("-", old), ("+", new)) for line in text.splitlines()]
            draft.diff_lines += ["@@ memfold's block @@", *signed]
            draft.text = draft.text[:start] + new + draft.text[end:]


class IgnoreRules(MarkedBlock):
    """The lines of a .gitignore that keep a personal install out of git."""

    label = "the rules that keep it out of git"
    marker = f"# {{}} {NAME}"


@dataclass
class WholeFile(Part):
    """A file that memfold writes in full. In a JavaScript plugin, the line `const MEMFOLD = …;` gets the command."""

    text: str
    name: str

    @property
    def label(self) -> str:
        return self.name

    @property
    def has_command(self) -> bool:
        return bool(_COMMAND_LINE.search(self.text))

    def is_as_shipped(self, draft: Draft) -> bool:
        """Whether this version of memfold, or an earlier one, wrote the file."""
        return _digest(draft.text) in (_digest(self.text), *_EARLIER_DIGESTS)

    def find(self, draft: Draft) -> Found | None:
        if draft.original is None:
            return None
        try:
            given = json.loads(_COMMAND_LINE.findall(draft.text)[0])
            is_old = _digest(draft.text) != _digest(self.text) and self.is_as_shipped(draft)
            command = Command(tuple(given["launcher"]), tuple(given["pins"]))
            return Found(True, [command], "its plugin is from an earlier memfold" * is_old)
        except (ValueError, LookupError, TypeError):
            return Found(True, [])

    def add(self, draft: Draft, launch: Launch) -> None:
        line = _command_line(launch)
        text = with_newline(_COMMAND_LINE.sub(lambda _: line, self.text), newline_of(draft.text))
        if text != draft.text:
            draft.text = text
            draft.diff_lines += [f"@@ {self.name} @@", f"+({len(text.splitlines())} lines)"]
            if line in text:
                draft.diff_lines.append(f"+{line}")

    def update_command(self, draft: Draft, launch: Launch) -> None:
        """Replace only the command, in a plugin that the user has edited."""
        line = _command_line(launch)
        if self.has_command and (text := _COMMAND_LINE.sub(lambda _: line, draft.text)) != draft.text:
            draft.text = text
            draft.diff_lines += [f"@@ {self.name} @@", f"+{line}"]

    def remove(self, draft: Draft, keep_empty: list[list[str]]) -> None:
        draft.text = ""
        draft.diff_lines += [f"@@ {self.name} @@", "-(the whole file)"]


def _command_line(launch: Launch) -> str:
    return f"const MEMFOLD = {json.dumps({'launcher': launch.launcher, 'pins': launch.pins})};"


def _digest(text: str) -> str:
    return sha256(_COMMAND_LINE.sub("", with_newline(text, "\n")).encode()).hexdigest()[:32]


class Skill(WholeFile):
    """A file of a skill. Several harnesses may read the same copy."""
