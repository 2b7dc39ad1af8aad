"""Reading `memory.yaml`, the settings file of project memory."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import yaml

from memfold.errors import MemfoldError
from memfold.markdown.header import OverLimitError, load_yaml, resolve_scalars
from memfold.markdown.names import name_key
from memfold.notices import warn
from memfold.okf.deny_list import DenyList
from memfold.storage.repository import repository_of
from memfold.storage.scope import Scope

FILE = "memory.yaml"


class Area(NamedTuple):
    """A part of the project, such as billing, that has its own topic doc."""

    slug: str
    title: str
    docs_target: str
    is_public: bool
    aliases: tuple[str, ...] = ()
    # Whether the settings call it stable. If not, it gets a doc only when its confidence reaches the threshold.
    is_stable: bool = False

    @property
    def name(self) -> str:
        return name_key(self.slug)


class Config:
    def __init__(self, scope: Scope) -> None:
        self._tree = _read(scope)
        self.visibility = self._visibility("visibility") or "private"
        self._threshold: int = self._get(int, "confidence_threshold") or 75
        self.keeps_snapshots = self._snapshot_policy() == "private_snapshots"
        self.denied = _deny_list_from(self._tree)
        self.areas = {name_key(slug): self._area(slug) for slug in self._get(dict, "areas") or ()}
        _warn_of_unknown_keys(self._tree, "docs", "public_root", "default_visibility", "deny_private_links")
        root = self._get(str, "memory_root")
        if root and ((repository_of(scope.root) or scope.root) / root).resolve() != scope.root:
            warn(
                "bad-settings",
                f"{FILE} sets `memory_root: {root}`, but this store is {scope.root}. To use that folder, pass --store.",
            )

    def area(self, slug: str) -> Area:
        return self.areas.get(name_key(slug)) or self._area(slug)

    def has_doc(self, slug: str, confidence: int) -> bool:
        return self.area(slug).is_stable or confidence >= self._threshold

    def _area(self, slug: str) -> Area:
        def area_setting(kind: type, key: str) -> Any:
            return self._get(kind, "areas", slug, key)

        visibility = self._visibility("areas", slug, "visibility") or self._visibility("docs", "default_visibility")
        is_confident = (area_setting(int, "confidence") or self._threshold) >= self._threshold
        return Area(
            slug,
            area_setting(str, "title") or name_key(slug).capitalize(),
            area_setting(str, "docs_target")
            or f"{(self._get(str, 'docs', 'public_root') or 'docs').rstrip('/')}/{slug}.md",
            visibility != "private",
            tuple(map(str, area_setting(list, "aliases") or ())),
            (area_setting(str, "status") or "").lower() == "stable" and is_confident,
        )

    def _snapshot_policy(self) -> str:
        policy = name_key(self._get(str, "source_snapshots") or "private_snapshots").replace(" ", "_")
        if policy not in ("disabled", "hashes", "private_snapshots"):
            message = f"{FILE}: `source_snapshots` must be disabled, hashes or private_snapshots. Correct it."
            raise MemfoldError("bad-config", message)
        return policy

    def _visibility(self, *keys: str) -> str:
        written: str = (self._get(str, *keys) or "").strip().lower()
        if written not in ("public", "private", ""):
            raise MemfoldError("bad-config", f"{FILE}: `{'.'.join(keys)}` must be public or private. Correct it.")
        return written

    def _get(self, kind: type, *keys: str) -> Any:
        return _setting(self._tree, kind, *keys)


def read_deny_list(scope: Scope) -> DenyList:
    """Return the deny list of a store of any layout. Its `memory.yaml` may belong to another program."""
    if not re.search(rb"(?i)redact|deny", (scope.read(FILE) or b"").replace(b"\0", b"")):
        return DenyList(())
    try:
        return _deny_list_from(_read(scope))
    except MemfoldError as error:
        message = f"{error.message} Until then nothing is made public, because the file may list text to redact."
        raise MemfoldError(error.code, message) from None


def _deny_list_from(tree: Any) -> DenyList:
    _warn_of_unknown_keys(tree, "redaction", "deny_patterns")
    texts = list(map(str, _setting(tree, list, "redaction", "deny_patterns") or ()))
    if any(re.search(r"\\[bdsw]|\.[*+]|\][*+{]|\(\?|\w\|\w", text) for text in texts):
        warn(
            "bad-settings",
            f"{FILE}: a deny pattern looks like a regular expression, but is matched as plain text. List each text.",
        )
    return DenyList(texts)


def _warn_of_unknown_keys(tree: Any, table: str, *known: str) -> None:
    """Check a table in which a misspelt key could publish private text. Other tables have OpenSymphony's own keys."""
    for key in sorted(map(str, (_setting(tree, dict, table) or {}).keys() - known)):
        warn("bad-settings", f"{FILE}: `{table}.{key}` is not a setting and was ignored. Use {' or '.join(known)}.")


def _setting(tree: Any, kind: type, *keys: str) -> Any:
    value: Any = tree
    for key in keys:
        value = value.get(key) if isinstance(value, Mapping) else None
    if kind is list and isinstance(value, str):
        return [value]
    if value is not None and not isinstance(value, kind):
        expected = {str: "text", int: "a whole number", list: "a list", dict: "a mapping"}[kind]
        raise MemfoldError("bad-config", f"{FILE}: `{'.'.join(keys)}` must be {expected}. Correct it.")
    return value


def _read(scope: Scope) -> Any:
    try:
        return resolve_scalars(load_yaml((scope.read(FILE) or b"").decode("utf-8-sig")))
    except (yaml.YAMLError, OverLimitError, UnicodeDecodeError) as error:
        raise MemfoldError(
            "bad-config", f"{FILE} cannot be read: {' '.join(str(error).split())}. Correct it."
        ) from None
