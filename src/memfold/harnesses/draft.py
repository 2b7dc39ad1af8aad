"""Editing one of a harness's files in memory: its text, its settings, and a diff of the edits."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

from memfold.errors import MemfoldError
from memfold.harnesses.json_editor import Keys
from memfold.markdown.text import BOM


class Format(Protocol):
    @property
    def name(self) -> str: ...
    def read(self, text: str) -> Any: ...
    def put(self, text: str, keys: Keys, value: Any) -> str: ...
    def drop(self, text: str, keys: Keys) -> str: ...
    def has_comment(self, text: str, keys: Keys) -> bool: ...


class Draft:
    def __init__(self, path: Path) -> None:
        self.path = path
        if path.exists() and not path.is_file():
            raise self.error("is not a file", "Move it away")
        self.original = path.read_bytes() if path.exists() else None
        try:
            text = (self.original or b"").decode()
        except UnicodeDecodeError:
            raise self.error("is not UTF-8", "Convert it") from None
        self._bom, self.text = BOM * text.startswith(BOM), text.removeprefix(BOM)
        # The diff shows memfold's entries and not the file's lines, which may contain another tool's API keys.
        self.diff_lines: list[str] = []

    @property
    def content(self) -> bytes:
        return (self._bom + self.text).encode()

    def error(self, cause: str, advice: str = "Correct it") -> MemfoldError:
        return MemfoldError("bad-config", f"{self.path} {cause}, so nothing was changed. {advice} and retry.")


class Settings:
    """The parsed values of a draft. Each edit is parsed again, and refused if it changed anything else."""

    def __init__(self, draft: Draft, format: Format) -> None:
        self._draft, self._format = draft, format
        try:
            self._values = format.read(draft.text)
        except (ValueError, RecursionError) as error:
            raise draft.error(f"is not valid {format.name} ({error})") from None
        self.get((), dict)

    def get(self, keys: Keys, kind: type = object) -> Any:
        """Return the value, or None if it is absent. Refuse a value that is not of type `kind`."""
        value = self._values
        if keys:
            outer = self.get(keys[:-1], dict if isinstance(keys[-1], str) else list)
            if outer is None or keys[-1] not in (outer if isinstance(outer, dict) else range(len(outer))):
                return None
            value = outer[keys[-1]]
        if not isinstance(value, kind):
            where = f"`{_dotted(keys)}`" if keys else "its top level"
            raise self._draft.error(f"should have {'a list' if kind is list else 'an object'} at {where}")
        return value

    def put(self, keys: Keys, value: Any) -> None:
        """Set a value, creating missing containers. An index just past the end of a list appends."""
        if (old := self.get(keys)) == value:
            return
        removed = [] if old is None else [f"-{_as_json(old)}"]
        self._draft.diff_lines += [f"@@ {_dotted(keys)} @@", *removed, f"+{_as_json(value)}"]
        while (outer := self.get(keys[:-1])) is None:
            keys, value = keys[:-1], {keys[-1]: value} if isinstance(keys[-1], str) else [value]
        if isinstance(outer, list) and keys[-1] == len(outer):
            outer.append(value)
        else:
            outer[keys[-1]] = value
        self._verify_and_apply(self._format.put(self._draft.text, keys, value), keys)

    def drop(self, keys: Keys, keep_empty: list[list[str]]) -> None:
        """Remove a value, and each container that this leaves empty unless it is in `keep_empty`."""
        self._draft.diff_lines += [f"@@ {_dotted(keys)} @@", "-(memfold's entry)"]
        self._drop(keys)
        while (keys := keys[:-1]) and list(keys) not in keep_empty and not self.get(keys):
            if self.get(keys) is None:  # a TOML table that existed only through the removed header
                continue
            if self._format.has_comment(self._draft.text, keys):
                break
            self._drop(keys)

    def empty_containers(self) -> list[list[str]]:
        return list(_empty_containers(self._values, []))

    def _drop(self, keys: Keys) -> None:
        del self.get(keys[:-1])[keys[-1]]
        text = self._format.drop(self._draft.text, keys)
        if len(keys) == 2 and not self._values[keys[0]] and keys[0] not in self._format.read(text):
            del self._values[keys[0]]
        self._verify_and_apply(text, keys)

    def _verify_and_apply(self, text: str, keys: Keys) -> None:
        try:
            is_correct = self._format.read(text) == self._values
        except ValueError:
            is_correct = False
        if not is_correct:
            raise self._draft.error(f"has `{_dotted(keys)}` twice, or in a form that memfold cannot edit")
        self._draft.text = text


def _empty_containers(value: Any, keys: list[str]) -> Iterator[list[str]]:
    """Yield the keys of the empty containers, down to the depth at which memfold's entries are."""
    if value in ({}, []):
        yield keys
    elif isinstance(value, dict) and len(keys) < 2:
        for key, inner in value.items():
            yield from _empty_containers(inner, [*keys, key])


def _dotted(keys: Keys) -> str:
    return "".join(f".{key}" if isinstance(key, str) else f"[{key}]" for key in keys).removeprefix(".")


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
