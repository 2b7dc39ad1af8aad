"""One file of a harness while it is being edited: its text, the settings in it, and an account of each edit."""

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
            raise self.refusal("is not a file", "Move it away")
        self.original = path.read_bytes() if path.exists() else None
        try:
            text = (self.original or b"").decode()
        except UnicodeDecodeError:
            raise self.refusal("is not UTF-8", "Convert it") from None
        self._bom, self.text = BOM * text.startswith(BOM), text.removeprefix(BOM)
        # The diff. It is made of memfold's entries and not of lines, which may hold another tool's keys.
        self.account: list[str] = []

    @property
    def content(self) -> bytes:
        return (self._bom + self.text).encode()

    def refusal(self, cause: str, remedy: str = "Correct it") -> MemfoldError:
        return MemfoldError("bad-config", f"{self.path} {cause}, so nothing was changed. {remedy} and retry.")


class Settings:
    """A draft's values. Each edit is read back, and refused unless it changed just what it was meant to."""

    def __init__(self, draft: Draft, format: Format) -> None:
        self._draft, self._format = draft, format
        try:
            self._values = format.read(draft.text)
        except (ValueError, RecursionError) as error:
            raise draft.refusal(f"is not valid {format.name} ({error})") from None
        self.get((), dict)

    def get(self, keys: Keys, kind: type = object) -> Any:
        """The value, or `None` if it is absent. One of another kind is refused."""
        value = self._values
        if keys:
            outer = self.get(keys[:-1], dict if isinstance(keys[-1], str) else list)
            if outer is None or keys[-1] not in (outer if isinstance(outer, dict) else range(len(outer))):
                return None
            value = outer[keys[-1]]
        if not isinstance(value, kind):
            where = f"`{_dotted(keys)}`" if keys else "its top level"
            raise self._draft.refusal(f"should have {'a list' if kind is list else 'an object'} at {where}")
        return value

    def put(self, keys: Keys, value: Any) -> None:
        """Missing containers are made. The index after a list's last appends."""
        if (old := self.get(keys)) == value:
            return
        removed = [] if old is None else [f"-{_shown(old)}"]
        self._draft.account += [f"@@ {_dotted(keys)} @@", *removed, f"+{_shown(value)}"]
        while (outer := self.get(keys[:-1])) is None:
            keys, value = keys[:-1], {keys[-1]: value} if isinstance(keys[-1], str) else [value]
        if isinstance(outer, list) and keys[-1] == len(outer):
            outer.append(value)
        else:
            outer[keys[-1]] = value
        self._accept(self._format.put(self._draft.text, keys, value), keys)

    def drop(self, keys: Keys, keeping: list[list[str]]) -> None:
        """Remove a value, and each container that it leaves empty and that is not in `keeping`."""
        self._draft.account += [f"@@ {_dotted(keys)} @@", "-(memfold's entry)"]
        self._drop(keys)
        while (keys := keys[:-1]) and list(keys) not in keeping and not self.get(keys):
            if self.get(keys) is None:  # a TOML table that only our header implied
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
        self._accept(text, keys)

    def _accept(self, text: str, keys: Keys) -> None:
        try:
            is_faithful = self._format.read(text) == self._values
        except ValueError:
            is_faithful = False
        if not is_faithful:
            raise self._draft.refusal(f"has `{_dotted(keys)}` twice, or in a form that memfold cannot edit")
        self._draft.text = text


def _empty_containers(value: Any, keys: list[str]) -> Iterator[list[str]]:
    """Only as deep as memfold's own entries lie."""
    if value in ({}, []):
        yield keys
    elif isinstance(value, dict) and len(keys) < 2:
        for key, inner in value.items():
            yield from _empty_containers(inner, [*keys, key])


def _dotted(keys: Keys) -> str:
    return "".join(f".{key}" if isinstance(key, str) else f"[{key}]" for key in keys).removeprefix(".")


def _shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
