"""The note types of project memory, their folders and their header keys.

A capsule records one finished issue. A node lists the capsules of a project, milestone, repository or area. The format
is OpenSymphony's, and its own fields are under the `opensymphony` key.
"""

from contextlib import suppress
from typing import Any

from memfold.catalog.facets import as_mappings, is_abandoned, is_finished
from memfold.catalog.parser import DATE_KEYS
from memfold.layout.naming import Pattern
from memfold.markdown.dates import AmbiguousDateError, read_moment
from memfold.markdown.header import Header
from memfold.markdown.header_edit import set_field
from memfold.markdown.names import name_key
from memfold.markdown.note import Note

NAMESPACE = "opensymphony"
OWN_VISIBILITY = f"{NAMESPACE}.visibility"
CAPSULE = "issue-capsule"
# A topic doc has no fixed folder: its area's settings give the path.
FOLDERS = {
    "project-memory-node": "projects",
    "milestone-memory-node": "milestones",
    CAPSULE: "issues",
    "area-memory-node": "areas",
    "repository-memory-node": "repositories",
    "code-context": "code",
    "run-summary": "runs",
    "reference": "references",
    "topic-doc": None,
}
NODE_KINDS = ("project", "milestone", "repository", "area")
# The area of the issues that have no other.
GENERAL = "general"
LEGACY_KEYS = (
    *("issue", "state", "milestone", "milestone_id", "linear_url", "parent", "children", "blocked_by", "prs"),
    *("area", "areas", "source_refs", "docs_sync", "captured_at", "updated_at", "last_memory_sync"),
)
# A reopened or reverted issue has one of these states, though it was completed once.
_OPEN_STATES = ("todo", "to do", "backlog", "open", "reopened", "in progress", "in review", "reverted")
_TIMESTAMP_KEYS = ("completed_at", "timestamp", "captured_at", "updated_at", "last_memory_sync", *DATE_KEYS)


def project_type(type: str | None) -> str | None:
    """Return the standard spelling of a project memory type, or None for any other type."""
    spelled = name_key(type or "").replace(" ", "-")
    return spelled if spelled in FOLDERS else None


def node_path(kind: str, name: str) -> str:
    """Return the path of the node for a project, milestone, repository or area."""
    return f"{FOLDERS[f'{kind}-memory-node']}/{Pattern().stem(name)}.md"


def confidence_of(node: Note) -> int:
    """Return the confidence in an area, from 0 to 100."""
    stated = node.header.text(f"{NAMESPACE}.confidence") or ""
    return int(stated) if stated.isdecimal() else 0


def is_unfinished(state: str | None, completed_at: str | None) -> bool:
    """Whether the work is not done. A state of the team's own, such as Deployed, needs a time of completion."""
    if is_abandoned(state) or name_key(state or "") in _OPEN_STATES:
        return True
    return bool(state) and not (completed_at or is_finished(state))


def is_from_git(capsule: Note) -> bool:
    """Whether the capsule was made from git alone, and not from a tracker."""
    blocks = as_mappings(capsule.header.tree.get(NAMESPACE))
    return any(ref.get("kind") == "git_history" for own in blocks for ref in as_mappings(own.get("source_refs")))


def sync_statuses(capsule: Note) -> dict[str, Any]:
    """Return a capsule's `docs_sync.status` values, by dotted key. A legacy capsule has one at the top level."""
    tree = capsule.header.tree
    mappings = {f"{NAMESPACE}.": own for own in as_mappings(tree.get(NAMESPACE))} | {"": tree}
    return {
        f"{prefix}docs_sync.status": sync.get("status")
        for prefix, mapping in mappings.items()
        for sync in as_mappings(mapping.get("docs_sync"))
    }


def utc_timestamp(written: str | None) -> str | None:
    """Return a date or time as a UTC timestamp, or None if it is invalid or ambiguous. A date means midnight."""
    with suppress(AmbiguousDateError):
        if moment := written and read_moment(written):
            return moment if moment.endswith("Z") else f"{moment}T00:00:00Z"
    return None


def timestamp_of(note: Note) -> str | None:
    """Return when the work was completed or, failing that, recorded."""
    return next(filter(None, (utc_timestamp(note.field(key)) for key in _TIMESTAMP_KEYS)), None)


def with_visibility(text: str, visibility: str) -> str:
    """Set a capsule's visibility. A migrated one states it twice, and a leftover `private` would win."""
    header = Header(text)
    for key in (OWN_VISIBILITY, "visibility") if header.text("visibility") else (OWN_VISIBILITY,):
        if header.text(key) != visibility:
            text = set_field(text, key, visibility)
    return text
