"""Finding the capsules that are related to a task, each with the reason."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from memfold.catalog.catalog import Catalog
from memfold.catalog.parser import is_finished
from memfold.catalog.tables import Filter, Row, Tables
from memfold.catalog.terms import analyse
from memfold.markdown.names import name_key, with_parents
from memfold.notices import some_of
from memfold.okf.config import Config
from memfold.project.areas import GENERAL, areas_of
from memfold.project.capsule_header import title_of
from memfold.project.excerpts import plain_words, redact_evidence
from memfold.project.sources.records import Evidence, Issue
from memfold.search import query
from memfold.search.ranking import rank
from memfold.storage.scope import Scope

# The kinds of relation, most important first, and how many capsules of each kind a brief may include.
LIMITS_BY_KIND = {"attempt": 3, "blocker": 12, "child": 12, "sibling": 6, "code": 2, "path": 8, "area": 8, "text": 5}
_MAX_TEXT_MATCHES = 40
# As a fraction of the best match's score. Below this, the shared words are a coincidence.
_MIN_SIMILARITY = 0.35


class Work(NamedTuple):
    """A task: an issue, or just some paths or areas. Issue keys are in upper case."""

    key: str = ""
    title: str = ""
    text: str = ""
    parent: str | None = None
    blockers: Sequence[str] = ()
    children: Sequence[str] = ()
    finished_children: Sequence[str] = ()
    areas: Sequence[str] = ()
    paths: Sequence[str] = ()


class RelatedCapsule(NamedTuple):
    row: Row
    kind: str
    reason: str


def captured_work(tables: Tables, key: str) -> Work | None:
    """Return the issue as its capsule records it, or None if it has no capsule."""
    for row in tables.with_facet("capsule", key):
        facets = defaultdict(list)
        for kind, value in tables.facets_of(row.key):
            facets[kind].append(value)
        text = f"{row.title.removeprefix(key)} {row.description}"
        parent = next(iter(facets["parent"]), None)
        relatives = facets["blocker"], facets["child"], facets["finished child"]
        return Work(key, row.title, text, parent, *relatives, facets["area"], facets["path"])
    return None


def find_related(catalog: Catalog, work: Work, day: str) -> Iterator[RelatedCapsule]:
    """Yield related capsules by kind, best first within each. One may appear twice, but never the issue's own."""
    tables = catalog.tables
    left_out = {row.key for row in tables.with_facet("capsule", work.key)} | set(tables.ended_keys(day))
    similarity = _text_similarity(catalog, work, day, left_out)
    for kind, found in _candidates_by_kind(tables, work, similarity).items():
        newest = sorted(found, key=lambda row: (row.date, row.path), reverse=True)
        for row in sorted(newest, key=lambda row: (-found[row][0], -similarity.get(row, 0))):
            if row.key not in left_out:
                yield RelatedCapsule(row, kind, found[row][1])


def _text_similarity(catalog: Catalog, work: Work, day: str, left_out: set[int]) -> dict[Row, float]:
    if not work.text.strip():
        return {}
    asked = query.from_terms(analyse(work.text[:2000]), catalog.text_index)
    ranked = [
        hit
        for hit in rank(catalog, asked, Filter(day, "issue-capsule"), _MAX_TEXT_MATCHES)
        if hit.row.key not in left_out
    ]
    return {hit.row: hit.score / ranked[0].score for hit in ranked}


def _candidates_by_kind(
    tables: Tables, work: Work, similarity: Mapping[Row, float]
) -> dict[str, dict[Row, tuple[float, str]]]:
    def with_facet(facet: str, values: Sequence[str], reason: str) -> dict[Row, tuple[float, str]]:
        return {row: (0, reason) for value in values for row in tables.with_facet(facet, value)}

    parents = tables.with_facet("capsule", work.parent or "")
    siblings = [value for row in parents for kind, value in tables.facets_of(row.key) if kind == "child"]
    sibling = f"shares the parent {work.parent}"
    areas = {area: tables.with_facet("area", name_key(area)) for area in work.areas}
    paths = defaultdict(list)
    for row, path in {pair for wanted in work.paths for pair in tables.capsules_that_changed(wanted)}:
        paths[path].append(row)
    folders = with_parents(work.paths)
    return {
        "attempt": with_facet("about", [work.key], "an earlier attempt at this issue"),
        "blocker": with_facet("capsule", work.blockers, "blocks this issue"),
        "child": with_facet("parent", [work.key], "part of this issue")
        | with_facet("capsule", work.children, "part of this issue"),
        "sibling": with_facet("parent", [work.parent or ""], sibling)
        | with_facet("capsule", siblings, sibling)
        | dict.fromkeys(parents, (1, "the parent of this issue")),
        "code": with_facet("code", sorted(folders), "describes this code"),
        "path": _score_by_rarity(paths, "changed"),
        "area": _score_by_rarity(areas, "in the area"),
        "text": {row: (score, "similar text") for row, score in similarity.items() if score >= _MIN_SIMILARITY},
    }


def _score_by_rarity(sharing: Mapping[str, list[Row]], verb: str) -> dict[Row, tuple[float, str]]:
    """Score rare paths or areas higher. A file that every issue changes, such as a changelog, says little."""
    shared = defaultdict(list)
    for name in sorted(sharing, key=lambda name: (len(sharing[name]), name)):
        for row in sharing[name]:
            shared[row].append(name)
    return {
        row: (sum(1 / math.sqrt(len(sharing[name])) for name in names), f"{verb} {some_of(names, 3)}")
        for row, names in shared.items()
    }


def planned_work(issue: Issue, scope: Scope) -> Work:
    """Return the task for an issue that was read from a tracker."""
    config = Config(scope)
    evidence = redact_evidence(Evidence(issue=issue), config.denied)
    issue = evidence.issue
    return Work(
        key=issue.identifier.upper(),
        title=title_of(issue),
        text=f"{issue.title or ''} {plain_words(issue.description, 1000)}",
        parent=issue.parent.identifier.upper() if issue.parent else None,
        blockers=[link.identifier.upper() for link in issue.blocked_by],
        children=[link.identifier.upper() for link in issue.children],
        finished_children=[link.identifier.upper() for link in issue.children if is_finished(link.state)],
        areas=[area for area in areas_of(evidence, config) if area != GENERAL],
    )
