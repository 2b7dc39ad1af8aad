"""What a note of project memory is filed under, so that a brief finds its capsules without opening every one."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from memfold.markdown.names import name_key

if TYPE_CHECKING:
    from memfold.markdown.note import Note

Facet = tuple[str, str]
_FINISHED = ("done", "completed", "closed", "resolved", "merged", "released", "shipped")


def is_finished(state: str | None) -> bool:
    return (state or "").strip().lower() in _FINISHED


def is_abandoned(state: str | None) -> bool:
    return name_key(state or "") in ("canceled", "cancelled", "duplicate", "not planned", "wontfix")


def facets_of(note: "Note") -> list[Facet]:
    """Keys are in upper case, paths as written, and names folded by `name_key`."""
    has_any = note.header.text("issue", "areas", "code_path") or "opensymphony" in note.header.tree
    return list(dict.fromkeys(_facets(note))) if has_any else []


def mappings(value: Any) -> list[dict[str, Any]]:
    """A list of mappings, or one that stands for such a list."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def changed_files(change: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each path of a pull request or commit in a capsule's header, with its kind of change."""
    for kinds in mappings(change.get("files")):
        for kind, paths in kinds.items():
            yield from ((str(path), kind) for path in (paths if isinstance(paths, list) else [paths]))


def _facets(note: "Note") -> Iterator[Facet]:
    header, tree = note.header, note.header.tree
    is_capsule = name_key(note.field("type") or "") == "issue capsule"
    yield from (("capsule" if is_capsule else "about", key.upper()) for key in header.texts("issue"))
    yield from (("code", path) for path in header.texts("code_path"))
    if not is_capsule:
        return
    yield from (("area", name_key(area)) for areas in header.texts("areas") for area in areas.split(","))
    yield from (
        (kind, name_key(name)) for kind in ("project", "milestone", "repository") for name in header.texts(kind)
    )
    for key, kind in (("parent", "parent"), ("blocked_by", "blocker"), ("children", "child")):
        for link in mappings(tree.get(key)) + [{"issue": bare} for bare in header.texts(key)]:
            yield kind, str(link.get("issue")).upper()
            if kind == "child" and is_finished(str(link.get("state"))):
                yield "finished child", str(link.get("issue")).upper()
    for change in mappings(tree.get("prs")) + mappings(tree.get("commits")):
        yield from (("path", path) for path, _ in changed_files(change))
    for own in mappings(tree.get("opensymphony")):
        for ref in mappings(own.get("scope_refs")):
            if ref.get("kind") in ("area", "project", "milestone", "repository"):
                yield str(ref["kind"]), name_key(str((ref["kind"] != "area" and ref.get("label")) or ref.get("id")))
            elif ref.get("kind") == "work_item" and not header.text("issue"):
                yield "capsule", str(ref.get("id")).upper()
