"""The tables of project memory: issues, and their pull requests, files, checks and reviews."""

from collections.abc import Callable, Iterable, Iterator
from types import SimpleNamespace
from typing import Any

from memfold.catalog.facets import as_mappings, changed_files
from memfold.markdown.header import resolve_scalars
from memfold.okf.project_memory import CAPSULE, project_type, sync_statuses
from memfold.sql.schema import NOTE_ID, Column, Document, Table

Fields = dict[str, Any]


def _table(name: str, meaning: str, rows_of: Callable[[Document], Iterable[Fields]], *columns: Column) -> Table:
    """Declare a table of capsule data. People edit headers, so a value of the wrong type becomes null."""

    def cell(value: Any, type: str) -> Any:
        if not isinstance(value, str):
            return value if isinstance(value, int) else None
        if type == "INTEGER":
            return int(value) if value.isdecimal() and len(value) < 10 else None
        return None if resolve_scalars(value) is None else str(value)

    def rows(document: Document) -> Iterator[SimpleNamespace]:
        for row in rows_of(document) if project_type(document.type) == CAPSULE else ():
            cells = {column.name: cell(row.get(column.name), column.type) for column in columns}
            yield SimpleNamespace(issue_key=document.note.field("issue") or document.note.stem, **cells)

    return Table(name, meaning, rows, (NOTE_ID, Column("issue_key", "VARCHAR", "the issue's key"), *columns))


def _issue(document: Document) -> Iterator[Fields]:
    header = document.note.header
    yield header.tree | {
        "title": document.title,
        "completion_time": header.text("completed_at"),
        "visibility": document.visibility,
        "source_hash": header.text("opensymphony.source_hash"),
        "warning_count": len(header.texts("opensymphony.warnings")),
        "docs_sync_status": next(iter(sync_statuses(document.note).values()), None),
    }


def _prs(document: Document) -> list[Fields]:
    return as_mappings(document.note.header.tree.get("prs"))


def _pr_items(key: str) -> Callable[[Document], Iterator[Fields]]:
    return lambda document: (
        item | {"pr_number": pr.get("number"), "pr_url": pr.get("url")}
        for pr in _prs(document)
        for item in as_mappings(pr.get(key))
    )


def _files(document: Document) -> Iterator[Fields]:
    for change in _prs(document) + as_mappings(document.note.header.tree.get("commits")):
        origin = {
            "pr_number": change.get("number"),
            "pr_url": change.get("url"),
            "commit_sha": change.get("sha") or change.get("merge_sha"),
        }
        yield from (origin | {"file_path": path, "change_kind": kind} for path, kind in changed_files(change))


def _text_column(name: str, meaning: str) -> Column:
    return Column(name, "VARCHAR", meaning)


_PULL_REQUEST = (
    Column("pr_number", "INTEGER", "the pull request's number"),
    _text_column("pr_url", "its address, which tells repositories apart"),
)

PROJECT_TABLES = (
    _table(
        "issues",
        "One row for each issue capsule.",
        _issue,
        _text_column("title", "its title, with its key"),
        _text_column("state", "its state in the tracker"),
        _text_column("project", "its project"),
        _text_column("milestone", "its milestone"),
        _text_column("completion_time", "when it was finished, in UTC"),
        _text_column("captured_at", "when it was last captured, in UTC"),
        _text_column("visibility", "`public` or `private`"),
        _text_column("source_hash", "the SHA-256 of its evidence"),
        Column("warning_count", "INTEGER", "how many warnings its capture recorded"),
        _text_column("docs_sync_status", "`pending` or `synced`"),
    ),
    _table(
        "issue_areas",
        "One row for each area of an issue.",
        lambda document: ({"area": area} for area in document.note.header.texts("areas")),
        _text_column("area", "the area's slug"),
    ),
    _table(
        "pull_requests",
        "One row for each pull request of an issue.",
        _prs,
        Column("number", "INTEGER", "its number"),
        _text_column("title", "its title"),
        _text_column("url", "its address"),
        _text_column("branch", "its branch"),
        _text_column("merge_sha", "the commit that merged it"),
        _text_column("merged_at", "when it was merged, in UTC"),
    ),
    _table(
        "changed_files",
        "One row for each file that a pull request, or a commit outside any, changed.",
        _files,
        *_PULL_REQUEST,
        _text_column("commit_sha", "the commit, or the pull request's merge commit"),
        _text_column("file_path", "the file, from the repository's root"),
        _text_column("change_kind", "such as `added` or `modified`"),
    ),
    _table(
        "checks",
        "One row for each check that ran on a pull request.",
        _pr_items("checks"),
        *_PULL_REQUEST,
        _text_column("name", "the check's name"),
        _text_column("conclusion", "its result"),
    ),
    _table(
        "reviews",
        "One row for each review of a pull request.",
        _pr_items("reviews"),
        *_PULL_REQUEST,
        _text_column("reviewer", "who wrote it"),
        _text_column("state", "its verdict, such as `APPROVED`"),
        _text_column("disposition", "the start of what it says"),
    ),
)
