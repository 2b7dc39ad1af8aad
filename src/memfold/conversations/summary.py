"""Indexing every project's conversations, and counting what was read."""

import json
from dataclasses import dataclass, field, replace

from memfold.catalog.terms import enlarge_term_cache
from memfold.conversations.archive import Archive, Selection, with_archive
from memfold.storage.projects import Project


@dataclass(kw_only=True)
class LogsRead:
    """What was read of one harness's logs. `skipped` counts lines that were half written, damaged or unknown."""

    harness: str
    conversation_count: int = 0
    turn_count: int = 0
    project_count: int = 0
    skipped: int = 0
    unreadable: list[str] = field(default_factory=list)


def index_all() -> list[LogsRead]:
    """Bring the conversations of every project in which memory is on up to date."""
    enlarge_term_cache()
    return with_archive(lambda archive: _counts(archive, archive.of_all_projects()))


def index_project(project: Project) -> list[LogsRead]:
    return with_archive(lambda archive: _counts(archive, archive.of_project(project)))


def _counts(archive: Archive, selection: Selection) -> list[LogsRead]:
    found: dict[str, LogsRead] = {}
    query = """SELECT harness, count(*), sum((SELECT count(*) FROM turns WHERE conversation = conversations.number)),
        sum(skipped + has_partial_line), json_group_array(file) FILTER (WHERE problem NOT NULL)
        FROM conversations GROUP BY harness"""
    for index in selection.indexes:
        for harness, conversations, turns, skipped, unreadable in index.db.execute(query):
            read = found.setdefault(harness, LogsRead(harness=harness))
            read.conversation_count += conversations
            read.turn_count += turns
            read.project_count += 1
            read.skipped += skipped
            read.unreadable += json.loads(unreadable)
    for harness, path in archive.registry.unreadable():
        found.setdefault(harness, LogsRead(harness=harness)).unreadable.append(path)
    return [replace(each, unreadable=sorted(set(each.unreadable))) for _, each in sorted(found.items())]
