"""Search several stores' catalogs as one. The statistics are summed, so that scores compare across the stores."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from memfold.catalog.catalog import Catalog, Searchable
from memfold.catalog.tables import Tables, Totals


class JointCatalog(Searchable):
    """The parts must be refreshed already."""

    def __init__(self, parts: Sequence[Searchable]) -> None:
        self._parts = parts
        self.tables, self.text_index = _JointTables(parts), _JointTextIndex(parts)
        self.sources = {key: source for part in parts for key, source in part.sources.items()}
        self.sweeps = {key: sweep for part in parts for key, sweep in part.sweeps.items()}

    @property
    def parts(self) -> Sequence[Catalog]:
        return [catalog for part in self._parts for catalog in part.parts]


class _JointTables(Tables):
    """Runs each query in every part, and gives the rows of one after the other. Keys differ between stores."""

    def __init__(self, parts: Sequence[Searchable]) -> None:
        self._parts = [part.tables for part in parts]

    def _query(self, sql: str, parameters: Any = ()) -> Iterable[Any]:
        return chain.from_iterable(part.db.execute(sql, parameters) for part in self._parts)

    def totals(self) -> Totals:
        return Totals._make(map(sum, zip((0, 0, 0, 0), *(part.totals() for part in self._parts), strict=True)))

    def years(self) -> range:
        years = [year for part in self._parts for year in part.years()]
        return range(min(years), max(years) + 1)[-50:] if years else range(0)

    def types(self) -> list[str]:
        return sorted(set(super().types()))


class _JointTextIndex:
    def __init__(self, parts: Sequence[Searchable]) -> None:
        self._parts = [part.text_index for part in parts]

    def size(self) -> int:
        return sum(part.size() for part in self._parts)

    def count(self, term: str) -> int:
        return sum(part.count(term) for part in self._parts)

    def completions(self, prefix: str, limit: int) -> list[str]:
        return list(dict.fromkeys(term for part in self._parts for term in part.completions(prefix, limit)))

    def search(
        self, weights: Mapping[str, float], limit: int, only: Collection[int] | None, never: Collection[int]
    ) -> list[int]:
        """Return up to `limit` candidates from each part. The caller scores them."""
        return [key for part in self._parts for key in part.search(weights, limit, only, never)]
