"""Planning `sync-docs`: each stable area's topic doc gets one managed block, built from the area's capsules."""

import os
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from memfold.catalog.facets import as_mappings
from memfold.catalog.tables import Filter
from memfold.disclosure import redact_summary
from memfold.disclosure.public import PublicView, UnclearPrivacyError
from memfold.disclosure.visibility import is_marked_public, is_public
from memfold.errors import MemfoldError
from memfold.markdown.dates import utc_stamp
from memfold.markdown.header import render_header
from memfold.markdown.links import unescape
from memfold.markdown.names import is_markdown, name_key, stem_of
from memfold.markdown.note import Note
from memfold.markdown.outline import plain_text
from memfold.notices import warn
from memfold.okf.config import Area, Config
from memfold.okf.deny_list import DenyList
from memfold.okf.exporter.leaks import LeakScanner
from memfold.okf.project_memory import (
    GENERAL,
    NAMESPACE,
    confidence_of,
    is_from_git,
    is_unfinished,
    node_path,
    sync_statuses,
)
from memfold.project import sections
from memfold.project.areas import slug_of
from memfold.project.excerpts import escape_markup, redact, safe_url
from memfold.project.managed import ManagedBlock
from memfold.project.sources.records import REVERTED
from memfold.store.transaction import Transaction

_BLOCK = ManagedBlock("MEMORY SYNC")
_INVARIANT = re.compile(r"\b(?:must|never|always|invariant)\b", re.IGNORECASE)
_MAX_LINES = 12
_COMMENT = "<!-- `memfold sync-docs` rewrites this block. Write your own text outside it. -->"


class _Capsule:
    def __init__(self, note: Note) -> None:
        self.note, self.key = note, note.field("issue") or note.stem
        self.statuses = sync_statuses(note) or {f"{NAMESPACE}.docs_sync.status": None}

    @property
    def is_pending(self) -> bool:
        return any(str(status).lower() != "synced" for status in self.statuses.values())

    @property
    def is_finished(self) -> bool:
        return not is_unfinished(self.note.field("state"), self.note.field("completed_at"))

    @cached_property
    def public(self) -> Note | None:
        """The public part of the capsule, or None if it is private."""
        try:
            return PublicView(self.note).shown if is_public(self.note) else None
        except UnclearPrivacyError as error:
            warn("private-evidence", f"{self.key} was treated as private: {error.cause}")
            return None

    def identifiers(self) -> str:
        """Return its pull requests and commits.

        Besides its key, a public doc gets only these from a private capsule.
        """
        tree, parts = (self.public or self.note).header.fields, []
        for pr in as_mappings(tree.get("prs")):
            url, sha = safe_url(str(pr.get("url"))), str(pr.get("merge_sha") or "")
            parts.append(" ".join(filter(None, [url and f"<{url}>", sha and f"merged as {escape_markup(sha)}"])))
        parts += [escape_markup(str(commit.get("sha"))[:12]) for commit in as_mappings(tree.get("commits"))[-3:]]
        return ", ".join(filter(None, parts))


class TopicDoc(NamedTuple):
    area: str
    path: str
    is_behind: bool
    # The keys of the private capsules, of which only identifiers were published.
    withheld: list[str]
    # Whether the doc is new and public, and its name comes only from private capsules.
    reveals_area: bool


class SyncPlan:
    def __init__(self, tx: Transaction, repository: Path) -> None:
        self._tx, self._repository, self._config = tx, repository, Config(tx.scope)
        self._capsules: dict[str, _Capsule] = {}
        self.uncertain_areas: list[str] = []
        # The pages that people wrote, and that only happen to have the name of an area that was found in git.
        self.spared_pages: list[str] = []

    def update_docs(self, *, only_pending: bool) -> list[TopicDoc]:
        """Plan the edit of each doc. Areas with the same doc share one block."""
        by_path: dict[str, list[Area]] = {}
        for area in self._stable_areas():
            by_path.setdefault(self._path_of(area), []).append(area)
        docs = []
        for path, areas in by_path.items():
            capsules = self._capsules_of(areas)
            old = self._tx.change.text(path) or ""
            is_guess = all(is_from_git(each.note) for each in capsules) and areas[0].name not in self._config.areas
            if capsules and is_guess and old.strip() and not _BLOCK.is_in(old):
                self.spared_pages.append(areas[0].docs_target)
            # An area with no capsules left gets no new doc, but an existing doc must stop quoting them.
            elif capsules or _BLOCK.is_in(old):
                doc = self._update_doc(path, areas, capsules)
                # Forgetting a capsule or making it private changes the doc without making any capsule pending.
                if not only_pending or doc.is_behind or any(capsule.is_pending for capsule in capsules):
                    docs.append(doc)
        return docs

    def mark_synced(self) -> None:
        for capsule in self._capsules.values():
            if capsule.is_pending:
                self._tx.set_fields(capsule.note.path, dict.fromkeys(capsule.statuses, "synced"))

    def _stable_areas(self) -> Iterator[Area]:
        change, tables = self._tx.change, self._tx.tables
        used = set(tables.facet_values("area"))
        nodes = tables.notes(Filter(utc_stamp(self._tx.now)[:10], "area-memory-node"))
        for name in sorted({*used, *self._config.areas, *(name_key(stem_of(row.path)) for row in nodes)}):
            area = self._config.area(slug_of(name))
            node = node_path("area", name)
            if self._config.has_doc(area.slug, confidence_of(change.note(node)) if change.exists(node) else 0):
                yield area
            elif name in used and name != GENERAL:
                self.uncertain_areas.append(area.slug)

    def _path_of(self, area: Area) -> str:
        """Return the doc's path from the store's root.

        `memory.yaml` is untrusted, so allow only Markdown in the repository.
        """
        file, root = (self._repository / area.docs_target).resolve(), self._tx.root
        if not file.is_relative_to(self._repository) or not is_markdown(file.name) or ".git" in file.parts:
            message = f"the docs_target of `{area.slug}` is {file}. Make it a .md file in {self._repository}."
            raise MemfoldError("outside-repository", message)
        return Path(os.path.relpath(file, root)).as_posix()

    def _capsules_of(self, areas: list[Area]) -> list[_Capsule]:
        tables = self._tx.tables
        rows = {row for area in areas for row in tables.with_facet("area", area.name) if not row.retired}
        for row in rows:
            if row.path not in self._capsules:
                self._capsules[row.path] = _Capsule(self._tx.change.note(row.path))
        return [self._capsules[row.path] for row in sorted(rows, key=lambda row: (row.date, row.path), reverse=True)]

    def _update_doc(self, path: str, areas: list[Area], capsules: list[_Capsule]) -> TopicDoc:
        change, area = self._tx.change, areas[0]
        old = change.text(path)
        # Either the configuration or the doc itself can say that it is public.
        public = any(each.is_public for each in areas) or bool(old and is_marked_public(Note(path, old.encode())))
        about = f"What the finished work on {area.title} changed, decided and left open."
        fields: dict[str, Any] = {"type": "topic-doc", "title": area.title, "description": about, "tags": [area.slug]}
        fields |= {"timestamp": utc_stamp(self._tx.now), "area": area.slug}
        fields |= {"visibility": "public" if public else "private", "last_memory_sync": utc_stamp(self._tx.now)}
        shown = {each.key: note for each in capsules if (note := each.public if public else each.note)}
        block = _render_block(capsules, shown, self._may_publish if public else lambda line: True, self._config.denied)
        text = _BLOCK.write_into(
            area.docs_target, old or f"{render_header(fields)}\n# {escape_markup(area.title)}\n", block
        )
        change.write(path, text)
        withheld = [each.key for each in capsules if each.key not in shown]
        reveals_area = not (old or shown) and area.name not in self._config.areas
        return TopicDoc(area.slug, path, text != old, withheld, reveals_area)

    @cached_property
    def _scanner(self) -> LeakScanner:
        tables, scope = self._tx.tables, self._tx.scope
        rows = (row for key in tables.facet_values("capsule") for row in tables.with_facet("capsule", key))
        private = (row for row in rows if not is_public(Note(row.path, scope.read(row.path) or b"")))
        names = [(name, "private") for row in private for name in (row.title.partition(": ")[2], row.id)]
        return LeakScanner(names, [], [scope.root, Path.home()])

    def _may_publish(self, line: str) -> bool:
        return self._scanner.is_clean(unescape(line))


def _render_block(
    capsules: list[_Capsule], shown: dict[str, Note], may_show: Callable[[str], bool], denied: DenyList
) -> str:
    """Return the block's text. `shown` has the part of each capsule that this doc may quote, by key."""
    contents = {key: sections.sections_of(redact_summary(note.body)) for key, note in shown.items()}

    finished = [each.key for each in capsules if each.is_finished]
    # Git's capsules warn only of how they were made. What made a revert necessary is still worth knowing.
    tracked = [each.key for each in capsules if each.is_finished and not is_from_git(each.note)]
    tried = [each.key for each in capsules if each.is_finished or each.note.field("state") == REVERTED]

    def lines(heading: str, limit: int | None = None, keys: list[str] = finished) -> Iterator[str]:
        """Yield a section's lines as plain text, since any link could point into the private store."""
        for key in keys:
            for line in filter(may_show, contents.get(key, {}).get(heading, [])[:limit]):
                yield f"{escape_markup(plain_text(line))} ({escape_markup(key)})"

    def first(found: Iterator[str], limit: int = _MAX_LINES) -> list[str]:
        return list(islice(found, limit))

    titles = ((each.key, each.key in shown and shown[each.key].field("title")) for each in capsules if each.is_finished)
    invariants = first(filter(_INVARIANT.search, lines(sections.DECISIONS)))
    parts = {
        "Current model": first(lines(sections.OUTCOME, 1), 6),
        "Important invariants": invariants,
        "Decisions": first(line for line in lines(sections.DECISIONS, 2) if line not in invariants),
        "Operational flow": first(lines(sections.VALIDATION, 3), 6),
        "Known gotchas": first(lines(sections.RISKS, keys=tried)) + first(lines(sections.WARNINGS, keys=tracked), 4),
        "Recent changes": first(escape_markup(title if title and may_show(title) else key) for key, title in titles),
        "Source refs": [": ".join(filter(None, [escape_markup(each.key), each.identifiers()])) for each in capsules],
    }
    texts = (
        f"## {heading}\n\n" + "\n".join(f"- {_redact_line(line, denied)}" for line in found)
        for heading, found in parts.items()
        if found
    )
    return "\n\n".join([_COMMENT, *texts])


def _redact_line(line: str, denied: DenyList) -> str:
    """Redact again, since a capsule may have been edited, or the deny list extended, after the capture."""
    clean = redact(line, denied)
    return line if clean == line else escape_markup(unescape(clean))
