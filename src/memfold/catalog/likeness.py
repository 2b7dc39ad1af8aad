"""The current facts that a text repeats or may contradict, found without a model."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from memfold.catalog.catalog import Catalog
from memfold.catalog.claims import Kind, compare
from memfold.catalog.query import like_terms
from memfold.catalog.rows import Row
from memfold.catalog.sameness import is_same_text as is_same_text
from memfold.catalog.sameness import statements
from memfold.catalog.terms import analyse


class Likeness(NamedTuple):
    row: Row
    kind: Kind
    score: float
    evidence: str


def alike(catalog: Catalog, text: str, title: str | None, day: str, is_fact: Callable[[Row], bool]) -> list[Likeness]:
    weights = like_terms(analyse(f"{title or ''} {text}"), catalog.text).weights
    found = []
    for row, _ in catalog.tables.with_terms(catalog.text.search(weights, 12, None, catalog.tables.ended(day))):
        if (
            row.weight > 0.5
            and row.part != ""
            and is_fact(row)
            and (forms := statements(row, catalog.text_of(row) or ""))
        ):
            if any(is_same_text(text, form) for form in forms):
                found.append(Likeness(row, "same", 1.0, "the same text"))
            elif verdict := compare(text, forms[-1]):
                found.append(Likeness(row, *verdict))
    return sorted(found, key=lambda like: (like.kind != "same", -like.score, like.row.id))[:5]


def alike_pairs(catalog: Catalog, day: str, is_fact: Callable[[Row], bool]) -> Iterator[tuple[Row, Likeness]]:
    ended, seen = set(catalog.tables.ended(day)), set()
    for row, _ in catalog.tables.stamped():
        if row.key in ended or row.weight <= 0.5 or not is_fact(row):
            continue
        if forms := statements(row, catalog.text_of(row) or ""):
            seen.add(row.key)
            for like in [like for like in alike(catalog, forms[-1], None, day, is_fact) if like.row.key not in seen][
                :1
            ]:
                yield row, like
