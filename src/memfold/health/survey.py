"""Run lint rules over a store, reading each file once."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from memfold.catalog.links import Resolution, Resolver
from memfold.catalog.source import ReadingRules
from memfold.catalog.tables import Row
from memfold.errors import MemfoldError
from memfold.health.secret_rule import clean_hashes, secret
from memfold.layout.lint_rules import Finding, Rule, Survey
from memfold.markdown.links import Link
from memfold.markdown.note import Note
from memfold.notices import with_progress
from memfold.storage.change import hash_of
from memfold.storage.scope import read_bounded
from memfold.storage.sweep import Sweep
from memfold.store.view import StoreView

Made = TypeVar("Made")


@dataclass
class StoreSurvey(Survey):
    """What a built-in rule can use, in addition to the file that it is checking."""

    view: StoreView
    notes: list[Row]
    sweep: Sweep
    resolver: Resolver
    # State for the rules that compare notes, keyed by the rule's code.
    seen: dict[str, dict[Any, str]]
    # The files to check, and the rules that say which are indexes and logs.
    paths: list[str]
    reading: ReadingRules
    # Whether a link that leads to no note here leads to one in another scope.
    leads_to_other_scope: Callable[[Link], bool] = field(default=lambda link: False, kw_only=True)
    _cache: dict[object, Any] = field(default_factory=dict, init=False)
    _last_unresolved: tuple[Note, list[tuple[Link, Resolution]]] | None = field(default=None, init=False)

    def cached(self, make: Callable[["StoreSurvey"], Made]) -> Made:
        """Return `make(self)`, which is called only once, however many rules need it."""
        if make not in self._cache:
            self._cache[make] = make(self)
        return cast("Made", self._cache[make])

    def unresolved_links(self, note: Note) -> list[tuple[Link, Resolution]]:
        """Return a note's missing and ambiguous links, in order. Several rules ask for those of one note in turn."""

        def unresolved(links: list[Link]) -> Iterator[tuple[Link, Resolution]]:
            resolved = ((link, self.resolver.resolve(note.path, link)) for link in links)
            return ((link, found) for link, found in resolved if found.state in ("missing", "ambiguous"))

        if not self._last_unresolved or self._last_unresolved[0] is not note:
            # Parsing tells links from examples in code, which matters only if one leads nowhere.
            self._last_unresolved = note, list(unresolved(note.links)) if any(unresolved(note.possible_links)) else []
        return self._last_unresolved[1]


def survey_of(view: StoreView) -> StoreSurvey:
    """Prepare to check a store by its own layout's rules."""
    notes = view.tables.notes()
    paths = [row.path for row in notes if view.planner.may_change(row.path)] + view.tables.reserved_paths()
    return StoreSurvey(view, notes, view.sweep, view.resolver(), {}, paths, view.reading)


def run(survey: StoreSurvey, rules: Sequence[Rule]) -> Iterator[tuple[Rule, Finding]]:
    """Yield every finding. Files are read one at a time, so memory use does not grow with the size of the store."""
    view, paths, reading = survey.view, survey.paths, survey.reading
    # A note that is not searched is still synced and exported, so it is checked for secrets.
    unsearched = filter(view.planner.may_change, survey.sweep.unsearched)
    for_secrets = [rule for rule in rules if rule.code == "secret"]
    rules_by_path = dict.fromkeys(paths, rules) | dict.fromkeys(unsearched if for_secrets else (), for_secrets)
    with closing(clean_hashes(view.root, list(rules_by_path) if secret in rules else [])) as hashes:
        for path, own_rules in with_progress("Checking", rules_by_path.items(), len(rules_by_path)):
            kind = "index" if reading.is_index(path) else "log" if reading.is_log(path) else "note"
            clean_hash = next(hashes, "")
            try:
                data = read_bounded(f"{view.root}/{path}", path)
                note = None if data is None else Note(path, data, reading.syntax)
            except MemfoldError:
                continue  # it changed after the scan, and the next run will report it
            is_clean = bool(clean_hash) and clean_hash == hash_of(data)
            for rule in own_rules if note else ():
                if rule.kind in (kind, "file") and not (rule is secret and is_clean):
                    yield from ((rule, finding) for finding in rule.check(survey, note))
    for rule in rules:
        if rule.kind is None:
            yield from ((rule, finding) for finding in rule.check(survey))
