"""The vocabulary of project memory: its types, their folders, and the keys of its legacy capsules."""

from contextlib import suppress
from typing import Any

from memfold.catalog.parser import DATE_KEYS, as_mappings
from memfold.layout.naming import Pattern
from memfold.markdown.dates import AmbiguousDateError, read_moment
from memfold.markdown.header import Header
from memfold.markdown.header_edit import set_field
from memfold.markdown.names import name_key
from memfold.markdown.note import Note

NAMESPACE = "opensymphony"
OWN_VISIBILITY = f"{NAMESPACE}.visibility"
CAPSULE = "issue-capsule"
# A topic doc lies wherever its area's configuration says.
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
LEGACY_KEYS = (
    *("issue", "state", "milestone", "milestone_id", "linear_url", "parent", "children", "blocked_by", "prs"),
    *("area", "areas", "source_refs", "docs_sync", "captured_at", "updated_at", "last_memory_sync"),
)
_MOMENT_KEYS = ("completed_at", "timestamp", "captured_at", "updated_at", "last_memory_sync", *DATE_KEYS)


def project_type(type: str | None) -> str | None:
    """The type as project memory spells it, if it is one of its own."""
    spelled = name_key(type or "").replace(" ", "-")
    return spelled if spelled in FOLDERS else None


def node_path(kind: str, name: str) -> str:
    """Where the node lies that lists the issues of a project, milestone, repository or area."""
    return f"{FOLDERS[f'{kind}-memory-node']}/{Pattern().stem(name)}.md"


def confidence_of(node: Note) -> int:
    """How sure the evidence for an area is, from 0 to 100."""
    stated = node.header.text(f"{NAMESPACE}.confidence") or ""
    return int(stated) if stated.isdecimal() else 0


def sync_statuses(capsule: Note) -> dict[str, Any]:
    """Whether its docs are in step, by dotted key. A legacy capsule says so outside the namespace."""
    tree = capsule.header.tree
    holders = {f"{NAMESPACE}.": own for own in as_mappings(tree.get(NAMESPACE))} | {"": tree}
    return {
        f"{prefix}docs_sync.status": sync.get("status")
        for prefix, holder in holders.items()
        for sync in as_mappings(holder.get("docs_sync"))
    }


def utc_moment(written: str | None) -> str | None:
    """A day counts as its first second. None if it is unreadable or ambiguous."""
    with suppress(AmbiguousDateError):
        if moment := written and read_moment(written):
            return moment if moment.endswith("Z") else f"{moment}T00:00:00Z"
    return None


def moment_of(note: Note) -> str | None:
    """When the work was completed, else recorded."""
    return next(filter(None, (utc_moment(note.field(key)) for key in _MOMENT_KEYS)), None)


def with_visibility(text: str, visibility: str) -> str:
    """A migrated capsule states its visibility twice, and a private mark left behind would win."""
    header = Header(text)
    for key in (OWN_VISIBILITY, "visibility") if header.text("visibility") else (OWN_VISIBILITY,):
        if header.text(key) != visibility:
            text = set_field(text, key, visibility)
    return text
