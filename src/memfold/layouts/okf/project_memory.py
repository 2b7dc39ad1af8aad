"""The vocabulary of project memory: its types, their folders, and the keys of its legacy capsules."""

from contextlib import suppress

from memfold.catalog.reading import DATE_KEYS
from memfold.markdown.dates import AmbiguousDateError, read_moment
from memfold.markdown.folding import name_key
from memfold.markdown.note import Note

NAMESPACE = "opensymphony"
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
LEGACY_KEYS = (
    *("issue", "state", "milestone", "milestone_id", "linear_url", "parent", "children", "blocked_by", "prs"),
    *("area", "areas", "source_refs", "docs_sync", "captured_at", "updated_at", "last_memory_sync"),
)
_MOMENT_KEYS = ("completed_at", "timestamp", "captured_at", "updated_at", "last_memory_sync", *DATE_KEYS)


def project_type(type: str | None) -> str | None:
    """The type as project memory spells it, if it is one of its own."""
    spelled = name_key(type or "").replace(" ", "-")
    return spelled if spelled in FOLDERS else None


def moment_of(note: Note) -> str | None:
    """When the work was completed, else recorded, as a time in UTC."""
    for written in filter(None, map(note.field, _MOMENT_KEYS)):
        with suppress(AmbiguousDateError):
            if moment := read_moment(written):
                return moment if moment.endswith("Z") else f"{moment}T00:00:00Z"
    return None
