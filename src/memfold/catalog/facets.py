"""Read project memory's header fields as facets: the issues, areas and files by which the catalog finds a note."""

from collections.abc import Iterator
from typing import Any

from memfold.markdown.names import name_key
from memfold.markdown.note import Note

Facet = tuple[str, str]
_FINISHED_STATES = ("done", "completed", "closed", "resolved", "merged", "released", "shipped")
_ABANDONED_STATES = ("canceled", "cancelled", "duplicate", "not planned", "wontfix")


def is_finished(state: str | None) -> bool:
    """Return whether an issue tracker's state means that the work was completed."""
    return (state or "").strip().lower() in _FINISHED_STATES


def is_abandoned(state: str | None) -> bool:
    """Return whether an issue tracker's state means that the work will not be done."""
    return name_key(state or "") in _ABANDONED_STATES


def facets_of(note: Note) -> list[Facet]:
    """Return the (kind, value) pairs by which project memory looks a note up without opening every file.

    Issue keys are in upper case, paths are as written, and names are normalised by `name_key`.
    """
    has_any = note.header.text("issue", "areas", "code_path") or "opensymphony" in note.header.tree
    return list(dict.fromkeys(_project_facets(note))) if has_any else []


def as_mappings(value: Any) -> list[dict[str, Any]]:
    """Return the mappings in a header value, which may be a list of them or a single one."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def changed_files(change: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield (path, kind of change) for each file of a pull request or commit in a capsule's header."""
    for kinds in as_mappings(change.get("files")):
        for kind, paths in kinds.items():
            yield from ((str(path), kind) for path in (paths if isinstance(paths, list) else [paths]))


def _project_facets(note: Note) -> Iterator[Facet]:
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
        for link in as_mappings(tree.get(key)) + [{"issue": bare} for bare in header.texts(key)]:
            yield kind, str(link.get("issue")).upper()
            if kind == "child" and is_finished(str(link.get("state"))):
                yield "finished child", str(link.get("issue")).upper()
    for change in as_mappings(tree.get("prs")) + as_mappings(tree.get("commits")):
        yield from (("path", path) for path, _ in changed_files(change))
    for own in as_mappings(tree.get("opensymphony")):
        for ref in as_mappings(own.get("scope_refs")):
            if ref.get("kind") in ("area", "project", "milestone", "repository"):
                yield str(ref["kind"]), name_key(str((ref["kind"] != "area" and ref.get("label")) or ref.get("id")))
            elif ref.get("kind") == "work_item" and not header.text("issue"):
                yield "capsule", str(ref.get("id")).upper()
