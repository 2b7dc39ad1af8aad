"""The kinds of thing that install puts in a harness's files. Each can add itself, find itself and remove itself."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from memfold.harnesses import launch as shells
from memfold.harnesses.draft import Draft, Format, Settings
from memfold.harnesses.json_editor import Keys
from memfold.harnesses.launch import HOOK_FLAGS, NEVER_FAILING, ON_PATH, PIN_FLAGS, Command, Launch, command_in, hook_in
from memfold.markdown.text import newline_of, with_newline
from memfold.notices import warn

NAME = "memfold"


class Found(NamedTuple):
    is_whole: bool
    commands: list[Command]
    # What is wrong with it that installing again would mend.
    fault: str = ""


@dataclass
class Part:
    path: Path
    _: KW_ONLY
    # A place where the harness also looks. Install keeps an entry there up to date, but makes none.
    is_spare: bool = False
    # In a project: True for a place that only a personal install uses, False for one that only a shared install uses.
    is_personal: bool | None = None

    def is_wanted(self, is_personal: bool) -> bool:
        return self.is_personal in (None, is_personal)

    @property
    def holds_command(self) -> bool:
        return False

    @property
    def label(self) -> str:
        raise NotImplementedError

    def find(self, draft: Draft) -> Found | None:
        raise NotImplementedError

    def add(self, draft: Draft, launch: Launch) -> None:
        raise NotImplementedError

    def remove(self, draft: Draft, keeping: list[list[str]]) -> None:
        """Called only if the part was found. `keeping` are the containers that stay though they become empty."""
        raise NotImplementedError


@dataclass
class Entry(Part):
    """A value in a settings file."""

    format: Format

    def settings(self, draft: Draft) -> Settings:
        return Settings(draft, self.format)


@dataclass
class Server(Entry):
    label = "the MCP server"
    holds_command = True

    table: tuple[str, ...] = ("mcpServers",)
    _: KW_ONLY
    # Written into a new entry, and the user's from then on.
    defaults: Mapping[str, Any] = field(default_factory=dict)
    # Whether the program and its arguments are one list.
    is_one_list: bool = False
    # For a harness that does not start its servers in the project.
    cwd: str | None = None

    def find(self, draft: Draft) -> Found | None:
        entry = self.settings(draft).get((*self.table, NAME), dict) or {}
        words, arguments = entry.get("command"), entry.get("args")
        if not self.is_one_list:
            words = [words, *arguments] if isinstance(arguments, list) else None
        command = command_in(words, "mcp") if isinstance(words, list) else None
        return Found(True, [command], self._fault_in(entry)) if command else None

    def _fault_in(self, entry: Mapping[str, Any]) -> str:
        return ""

    def add(self, draft: Draft, launch: Launch) -> None:
        settings, keys, found = self.settings(draft), (*self.table, NAME), self.find(draft)
        cwd = ("--cwd", self.cwd) if self.cwd else ()
        # Flags that the user added, such as --read-only, stay.
        own = found.commands[0].without(*PIN_FLAGS, *cwd[:1])[1:] if found else launch.server_flags
        words = [*launch.command("mcp", *cwd).words, *own]
        entry = {"command": words} if self.is_one_list else {"command": words[0], "args": words[1:]}
        if found:
            for key, value in entry.items():
                settings.put((*keys, key), value)
        elif settings.get(keys) is None:
            settings.put(keys, {**entry, **self.defaults})
        else:
            raise draft.refusal(f"has a server named {NAME} that does not run `memfold mcp`", "Rename or remove it")

    def remove(self, draft: Draft, keeping: list[list[str]]) -> None:
        self.settings(draft).drop((*self.table, NAME), keeping)


class Hook(NamedTuple):
    verb: str
    timeout: int


@dataclass
class Hooks(Entry):
    label = "the hooks"
    holds_command = True

    harness: str
    events: Mapping[str, Hook]
    _: KW_ONLY
    # Cursor's shape: a version, and commands that are not wrapped in groups.
    is_flat: bool = False
    # Whether a hook with an `args` list runs without a shell. On Windows, the other harnesses use PowerShell.
    takes_args: bool = False
    # Whether a program that is not found would block the user's prompt.
    blocks_on_failure: bool = False

    def _own(self, settings: Settings) -> Iterator[tuple[Keys, Command]]:
        for event, items in (settings.get(("hooks",), dict) or {}).items():
            for place, hook in self._hooks_in(items):
                if command := hook_in(hook):
                    yield ("hooks", event, *place), command

    def _hooks_in(self, items: Any) -> Iterator[tuple[Keys, dict[str, Any]]]:
        for number, item in _objects(items):
            if self.is_flat:
                yield (number,), item
            else:
                yield from (((number, "hooks", inner), hook) for inner, hook in _objects(item.get("hooks")))

    def find(self, draft: Draft) -> Found | None:
        own = dict(self._own(self.settings(draft)))
        return Found({keys[1] for keys in own} >= set(self.events), list(own.values())) if own else None

    def _invocation(self, verb: str, launch: Launch) -> dict[str, Any]:
        words = launch.command("hook", verb, "--harness", self.harness).words
        line = shells.line_for_any_shell(words)
        if not line and self.takes_args:
            return {"command": words[0], "args": words[1:]}
        may_block = self.blocks_on_failure and launch.launcher == ON_PATH  # a teammate may not have memfold
        return {"command": (line or shells.powershell_line(words)) + NEVER_FAILING * may_block}

    def add(self, draft: Draft, launch: Launch) -> None:
        settings = self.settings(draft)
        own = dict(self._own(settings))
        for keys, command in own.items():
            invocation = self._invocation(command.without(*HOOK_FLAGS)[1], launch)
            for key, value in invocation.items():
                settings.put((*keys, key), value)
            if "args" not in invocation and settings.get((*keys, "args")) is not None:
                settings.drop((*keys, "args"), [])
        if self.is_flat and settings.get(("version",)) is None:
            settings.put(("version",), 1)
        for event, (verb, timeout) in self.events.items():
            if all(keys[1] != event for keys in own):
                hook = {**self._invocation(verb, launch), "timeout": timeout}
                end = len(settings.get(("hooks", event), list) or ())
                settings.put(("hooks", event, end), hook if self.is_flat else {"hooks": [{"type": "command", **hook}]})

    def remove(self, draft: Draft, keeping: list[list[str]]) -> None:
        settings = self.settings(draft)
        for keys, _ in reversed(list(self._own(settings))):
            is_alone_in_group = not self.is_flat and len(settings.get(keys[:-1])) == 1
            settings.drop(keys[:-2] if is_alone_in_group else keys, keeping)


def _objects(items: Any) -> Iterator[tuple[int, dict[str, Any]]]:
    return (pair for pair in enumerate(items if isinstance(items, list) else ()) if isinstance(pair[1], dict))


@dataclass
class Switch(Entry):
    """A setting that turns memfold's plugin on. Once it is there, its content is the user's."""

    label = "the plugin's settings"

    keys: tuple[str, ...]
    value: Mapping[str, Any]

    def find(self, draft: Draft) -> Found | None:
        return None if self.settings(draft).get(self.keys, dict) is None else Found(True, [])

    def add(self, draft: Draft, launch: Launch) -> None:
        for key, value in self.value.items():
            if (settings := self.settings(draft)).get((*self.keys, key)) is None:
                settings.put((*self.keys, key), value)

    def remove(self, draft: Draft, keeping: list[list[str]]) -> None:
        self.settings(draft).drop(self.keys, keeping)


@dataclass
class Allowance(Entry):
    """memfold's name in a list of the only plugins that may load."""

    label = "its name in plugins.allow"

    keys: tuple[str, ...]

    def find(self, draft: Draft) -> Found | None:
        names = self.settings(draft).get(self.keys, list) or []
        # A list that is left empty would allow every plugin, so one that names only memfold is the user's.
        return Found(True, []) if NAME in names and len(names) > 1 else None

    def add(self, draft: Draft, launch: Launch) -> None:
        settings = self.settings(draft)
        if (names := settings.get(self.keys, list)) and NAME not in names:
            settings.put((*self.keys, len(names)), NAME)

    def remove(self, draft: Draft, keeping: list[list[str]]) -> None:
        settings = self.settings(draft)
        settings.drop((*self.keys, settings.get(self.keys).index(NAME)), keeping)


@dataclass
class Block(Part):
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
            raise draft.refusal(f"must have one `BEGIN {NAME}` marker and then one `END {NAME}`", "Restore them")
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

    def remove(self, draft: Draft, keeping: list[list[str]]) -> None:
        start, end = self._span(draft) or (0, 0)
        newline = newline_of(draft.text)
        if draft.text.endswith(newline * 2, 0, start):  # the blank line that `add` put before it
            start -= len(newline)
        self._splice(draft, start, end, "")

    def _splice(self, draft: Draft, start: int, end: int, new: str) -> None:
        if (old := draft.text[start:end]) != new:
            signed = [f"{sign}{line}" for sign, text in (("-", old), ("+", new)) for line in text.splitlines()]
            draft.account += ["@@ memfold's block @@", *signed]
            draft.text = draft.text[:start] + new + draft.text[end:]


class IgnoreRules(Block):
    """The lines of a .gitignore that keep a personal install out of git."""

    label = "the rules that keep it out of git"
    marker = f"# {{}} {NAME}"


_COMMAND_LINE = re.compile(r"^const MEMFOLD = (.*);(?=\r?$)", re.MULTILINE)
# The digests of what earlier versions shipped. A file that came with a clone has no receipt to say so.
_EARLIER = (
    "a79af65c0fae7dd344aa8bd08d0cb3c4",  # the OpenCode plugin
    "d9207c9e6e0546720e70223e1cf48b5c",  # the OpenClaw plugin
    "c4ff5a7c287e40c0a113602979be70f9",  # its manifest
    "e03df2672713d0619b6b59fa3a0ddf25",  # the skill memfold
    "7139e703ab549415ca8da8fd914e5b48",  # the skill memfold-memorb
    "893445a38c88dbea5f9362656932836e",  # the skill memfold-tiered
)


@dataclass
class OwnFile(Part):
    """A whole file. In a JavaScript shim, the line `const MEMFOLD = …;` is given the command."""

    text: str
    name: str

    @property
    def label(self) -> str:
        return self.name

    @property
    def holds_command(self) -> bool:
        return bool(_COMMAND_LINE.search(self.text))

    def is_as_shipped(self, draft: Draft) -> bool:
        """Whether this version of memfold, or an earlier one, wrote the file."""
        return _digest(draft.text) in (_digest(self.text), *_EARLIER)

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
        line = f"const MEMFOLD = {json.dumps({'launcher': launch.launcher, 'pins': launch.pins})};"
        text = with_newline(_COMMAND_LINE.sub(lambda _: line, self.text), newline_of(draft.text))
        if text != draft.text:
            draft.text = text
            draft.account += [f"@@ {self.name} @@", f"+({len(text.splitlines())} lines)"]
            if line in text:
                draft.account.append(f"+{line}")

    def remove(self, draft: Draft, keeping: list[list[str]]) -> None:
        draft.text = ""
        draft.account += [f"@@ {self.name} @@", "-(the whole file)"]


def _digest(text: str) -> str:
    return sha256(_COMMAND_LINE.sub("", with_newline(text, "\n")).encode()).hexdigest()[:32]


class Skill(OwnFile):
    """A file of a skill. Several harnesses may read the same copy."""
