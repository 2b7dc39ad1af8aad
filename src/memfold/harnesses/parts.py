"""The kinds of thing that install puts in a harness's files. Each can add itself, find itself and remove itself."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from memfold.harnesses.commands import HOOK_FLAGS, Command, Launch, command_in, hook_in
from memfold.harnesses.draft import Draft, Format, Settings
from memfold.harnesses.json_text import Keys
from memfold.markdown.lines import newline_of, with_newline
from memfold.notices import warn

NAME = "memfold"


class Found(NamedTuple):
    is_whole: bool
    commands: list[Command]


@dataclass
class Part:
    path: Path
    _: KW_ONLY
    # A place where the harness also looks. Install keeps an entry there up to date, but makes none.
    is_spare: bool = False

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
        return Found(True, [command]) if command else None

    def add(self, draft: Draft, launch: Launch) -> None:
        settings, keys, found = self.settings(draft), (*self.table, NAME), self.find(draft)
        cwd = ("--cwd", self.cwd) if self.cwd else ()
        words = launch.command("mcp", *cwd).words
        if found:  # flags that the user added, such as --read-only, stay
            if (store := found.commands[0].option("--store")) and "--store" not in launch.pins:
                warn(f"sessions will no longer be tied to {store}. To keep that store, install again with --store.")
            words += found.commands[0].without("--store", "--layout", *cwd[:1])[1:]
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

    harness: str
    events: Mapping[str, Hook]
    _: KW_ONLY
    # Cursor's shape: a version, and commands that are not wrapped in groups.
    is_flat: bool = False

    def _own(self, settings: Settings) -> Iterator[tuple[Keys, Command]]:
        for event, items in (settings.get(("hooks",), dict) or {}).items():
            for place, hook in self._hooks_in(items):
                if command := hook_in(hook.get("command")):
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

    def add(self, draft: Draft, launch: Launch) -> None:
        def line(verb: str) -> str:
            return launch.command("hook", verb, "--harness", self.harness).line

        settings = self.settings(draft)
        own = dict(self._own(settings))
        for keys, command in own.items():
            settings.put((*keys, "command"), line(command.without(*HOOK_FLAGS)[1]))
        if self.is_spare:
            return
        if self.is_flat and settings.get(("version",)) is None:
            settings.put(("version",), 1)
        for event, (verb, timeout) in self.events.items():
            if all(keys[1] != event for keys in own):
                hook = {"command": line(verb), "timeout": timeout}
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
class Block(Part):
    """A marked passage in an instruction file."""

    label = "the instructions"

    text: str
    # How many bytes of the file the harness reads.
    limit: int

    def _span(self, draft: Draft) -> tuple[int, int] | None:
        markers = list(re.finditer(rf"^<!-- (BEGIN|END) {NAME} -->[ \t]*(?:\r?\n|\Z)", draft.text, re.MULTILINE))
        if markers and [marker[1] for marker in markers] != ["BEGIN", "END"]:
            raise draft.refusal(f"must have one `BEGIN {NAME}` marker and then one `END {NAME}`", "Restore them")
        return (markers[0].start(), markers[1].end()) if markers else None

    def find(self, draft: Draft) -> Found | None:
        return Found(True, []) if self._span(draft) else None

    def add(self, draft: Draft, launch: Launch) -> None:
        text, newline = draft.text, newline_of(draft.text)
        block = with_newline(f"<!-- BEGIN {NAME} -->\n{self.text}<!-- END {NAME} -->\n", newline)
        start, end = self._span(draft) or (len(text), len(text))
        gap = newline * (2 - text.endswith("\n")) if text and start == end else ""
        self._splice(draft, start, end, gap + block)
        if len((text[:start] + gap + block).encode()) > self.limit:
            warn(
                f"only the first {self.limit:,} bytes of {self.path} are read. Move memfold's block up, or shorten it."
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


_COMMAND_LINE = re.compile(r"^const MEMFOLD = (.*);(?=\r?$)", re.MULTILINE)


@dataclass
class OwnFile(Part):
    """A whole file. In a JavaScript shim, the line `const MEMFOLD = …;` is given the command."""

    text: str
    name: str

    @property
    def label(self) -> str:
        return self.name

    def is_as_shipped(self, draft: Draft) -> bool:
        return _COMMAND_LINE.sub("", with_newline(draft.text, "\n")) == _COMMAND_LINE.sub("", self.text)

    def find(self, draft: Draft) -> Found | None:
        if draft.original is None:
            return None
        try:
            given = json.loads(_COMMAND_LINE.findall(draft.text)[0])
            return Found(True, [Command(tuple(given["launcher"]), tuple(given["pins"]))])
        except (ValueError, LookupError, TypeError):
            return Found(True, [])

    def add(self, draft: Draft, launch: Launch) -> None:
        line = f"const MEMFOLD = {json.dumps(launch._asdict())};"
        text = with_newline(_COMMAND_LINE.sub(lambda _: line, self.text), newline_of(draft.text))
        if text != draft.text:
            draft.text = text
            draft.account += [f"@@ {self.name} @@", f"+({len(text.splitlines())} lines)"]
            if line in text:
                draft.account.append(f"+{line}")

    def remove(self, draft: Draft, keeping: list[list[str]]) -> None:
        draft.text = ""
        draft.account += [f"@@ {self.name} @@", "-(the whole file)"]


class Skill(OwnFile):
    """A file of a skill. Several harnesses may read the same copy."""
