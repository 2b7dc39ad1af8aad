"""Finding the capsules that are related to a task, each with the reason."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from memfold.catalog.catalog import Catalog
from memfold.catalog.tables import Filter, Row, Tables
from memfold.catalog.terms import STOP_WORDS, analyse
from memfold.markdown.names import name_key, with_parents
from memfold.notices import some_of
from memfold.okf.project_memory import GENERAL
from memfold.project.code_areas import is_incidental
from memfold.project.sources.titles import repeats
from memfold.search import query
from memfold.search.ranking import rank

# The kinds of relation, most important first, and how many capsules of each kind a brief may include.
LIMITS_BY_KIND = {
    "include": 12,
    "attempt": 3,
    "blocker": 12,
    "child": 12,
    "sibling": 6,
    "code": 2,
    "path": 8,
    "area": 8,
    "text": 5,
}
_MAX_TEXT_MATCHES = 40
# As a fraction of the best match's score. Below this, the shared words are a coincidence.
_MIN_SIMILARITY = 0.35
# A file says nothing about an issue if this many capsules, and this share of them all, changed it.
_WIDESPREAD_COUNT, _WIDESPREAD_SHARE = 5, 0.6
_FOCUSED_FILES, _MAX_DISCOUNTED = 10, 60
# Words that any title may have.
_WORK_WORDS = "add fix update use make remove change handle support improve allow new test issue bug"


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
    # The issues that the caller asked for.
    included: Sequence[str] = ()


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
        text = f"{row.title.partition(': ')[2] or row.title} {row.description}"
        parent = next(iter(facets["parent"]), None)
        relatives = facets["blocker"], facets["child"], facets["finished child"]
        areas = [area for area in facets["area"] if area != GENERAL]
        return Work(key, row.title, text, parent, *relatives, areas, _telling_paths(tables, facets["path"]))
    return None


def _telling_paths(tables: Tables, paths: list[str]) -> list[str]:
    """Return the paths that say what the work was about, unlike a file that nearly every issue changes."""
    paths = [path for path in paths if not is_incidental(path)]
    limit = max(_WIDESPREAD_COUNT, _WIDESPREAD_SHARE * len(tables.facet_values("capsule")))
    return [path for path in paths if len(tables.with_facet("path", path)) < limit] if paths[1:] else paths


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
        if path in work.paths or not is_incidental(path):
            paths[path].append(row)
    folders = with_parents(work.paths)
    return {
        "include": with_facet("capsule", work.included, "asked for"),
        "attempt": with_facet("about", [work.key], "an earlier attempt at this issue"),
        "blocker": with_facet("capsule", work.blockers, "blocks this issue"),
        "child": with_facet("parent", [work.key], "part of this issue")
        | with_facet("capsule", work.children, "part of this issue"),
        "sibling": with_facet("parent", [work.parent or ""], sibling)
        | with_facet("capsule", siblings, sibling)
        | dict.fromkeys(parents, (1, "the parent of this issue")),
        "code": with_facet("code", sorted(folders), "describes this code"),
        "path": _discount(tables, _score_by_rarity(paths, "changed")),
        "area": _discount(tables, _score_by_rarity(areas, "in the area")),
        "text": {row: (score, "similar text") for row, score in similarity.items() if _is_similar(work, row, score)},
    }


def _is_similar(work: Work, row: Row, score: float) -> bool:
    """The best match may be a poor one, so its title and description must also share two words with the task."""
    if score < _MIN_SIMILARITY:
        return False
    words, other = _content_terms(work.text), _content_terms(f"{row.title} {row.description}")
    return len(words & other) >= (2 if len(words) > 1 else 1)


def _content_terms(text: str) -> set[str]:
    words = " ".join(word for word in text.lower().split() if word not in STOP_WORDS)
    return set(analyse(words).split()) - set(analyse(_WORK_WORDS).split())


def _discount(tables: Tables, scores: dict[Row, tuple[float, str]]) -> dict[Row, tuple[float, str]]:
    """Lower the scores of capsules that explain nothing, and of sweeping changes, which touch any file."""
    # Counting files takes a query, so it is done only for those that may be shown.
    for row in sorted(scores, key=lambda row: (scores[row][0], row.date, row.path))[-_MAX_DISCOUNTED:]:
        files = sum(kind == "path" for kind, _ in tables.facets_of(row.key))
        scores[row] = scores[row][0] * min(1, _FOCUSED_FILES / max(files, 1)), scores[row][1]
    return {row: (score / (1 + repeats(row.description, row.title)), why) for row, (score, why) in scores.items()}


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
