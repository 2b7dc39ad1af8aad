"""Review rules that check notes' paths, symbols and flags against a checkout, and their URLs against the web."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from memfold.catalog.tables import Filter, Row
from memfold.errors import MemfoldError
from memfold.health.checkout import CheckoutChecker, Missing
from memfold.health.mentions import Mention, mentions_in
from memfold.health.survey import StoreSurvey
from memfold.layout.lint_rules import Finding, Rule, once
from memfold.markdown.names import name_key
from memfold.markdown.note import Note
from memfold.markdown.text import LineCounter
from memfold.notes.advice import replace_command
from memfold.notices import with_progress
from memfold.storage.scope import read_bounded

# These notes record what happened on some day, so they stay true when the code changes.
_HISTORICAL_TYPES = ("daily", "event", "issue capsule", "source snapshot", "weekly")
_DATED_NAME = re.compile(r"(?:^|/)\d{4}-(?:\d\d-\d\d|W\d\d)\.md$")


class _Claim(NamedTuple):
    """A note's mention of something, which implies that it exists."""

    row: Row
    line: int
    mention: Mention

    def finding(self, problem: str, command: tuple[str, ...] | None = None) -> Finding:
        """Report the claim as false. The default command appends a line saying that the thing no longer exists."""
        name = self.mention.name if self.mention.kind == "url" else f"`{self.mention.name}`"
        remark = ("edit", self.row.id, "--append", f"{name} no longer exists.")
        return Finding(self.row.path, self.line, problem, command=command or remark)


def reference_rules(project: Path | None, store: Path, *, check_urls: bool) -> list[Rule]:
    """Return the rules for one run over one store. They share one reading of the notes and of the checkout."""
    checker, rules = _ReferenceChecker(project, store, check_urls), []
    if project:
        advice = "Correct the path, or remove the fact with `memfold forget` if it no longer applies."
        rules.append(once("missing-path", "warning", advice)(checker.paths))
        advice = "Correct the name, or remove the fact with `memfold forget` if it no longer applies."
        rules.append(once("missing-symbol", "warning", advice)(checker.symbols))
    if check_urls:
        rules.append(once("dead-url", "warning", "Correct the URL, unless it needs you to sign in.")(checker.urls))
    return rules


class _ReferenceChecker:
    def __init__(self, project: Path | None, store: Path, check_urls: bool) -> None:
        self._project, self._check_urls = project, check_urls
        self._checkout = CheckoutChecker(project, store) if project else None
        self._claims: list[_Claim] | None = None

    def paths(self, survey: StoreSurvey) -> Iterator[Finding]:
        assert self._checkout
        claims = self._claims_of_kind(survey, "path")
        missing = self._checkout.missing_paths([claim.mention for claim in claims])
        for claim in claims:
            name, absence = claim.mention.name, missing.get(claim.mention)
            if absence and absence.renamed_to:
                new = absence.renamed_to + "/" * name.endswith("/")
                finding = claim.finding(f"`{name}` was renamed to `{new}`", _replacement(survey, claim, new))
                yield finding._replace(renamed=(name, new))
            elif absence:
                yield claim.finding(self._describe_missing(name, absence))

    def symbols(self, survey: StoreSurvey) -> Iterator[Finding]:
        assert self._checkout
        claims = self._claims_of_kind(survey, "symbol", "flag")
        missing = self._checkout.missing_symbols([claim.mention for claim in claims])
        for claim in claims:
            if absence := missing.get(claim.mention):
                yield claim.finding(self._describe_missing(claim.mention.name, absence))

    def urls(self, survey: StoreSurvey) -> Iterator[Finding]:
        from memfold.health.urls import find_dead_urls

        claims = self._claims_of_kind(survey, "url")
        dead = find_dead_urls({claim.mention.name for claim in claims})
        for claim in claims:
            if why := dead.get(claim.mention.name):
                yield claim.finding(f"{claim.mention.name} is dead ({why})")

    def _describe_missing(self, name: str, absence: Missing) -> str:
        return f"`{name}` {'was removed from' if absence.existed else 'is not in'} {self._project}"

    def _is_relevant(self, note: str, mention: Mention) -> bool:
        if mention.kind == "url":
            return self._check_urls
        return self._checkout is not None and (mention.kind != "path" or self._checkout.may_be_missing(note, mention))

    def _claims_of_kind(self, survey: StoreSurvey, *kinds: str) -> list[_Claim]:
        if self._claims is None:
            self._claims = list(_claims_in(survey, self._is_relevant))
        return [claim for claim in self._claims if claim.mention.kind in kinds]


def _claims_in(survey: StoreSurvey, is_relevant: Callable[[str, Mention], bool]) -> Iterator[_Claim]:
    tables, paths = survey.view.tables, set(survey.paths)
    current = filter(None, map(tables.row, tables.keys(Filter(survey.view.today.isoformat()))))
    rows = [row for row in current if row.path in paths and _states_facts(survey, row)]
    rows.sort(key=lambda row: (row.path, row.first_line))
    for row, note in with_progress("Verifying", _texts_of(survey, rows), len(rows)):
        lines = LineCounter(note.text)
        for mention in sorted(mentions_in(note, partial(is_relevant, row.path)), key=lambda mention: mention.start):
            yield _Claim(row, row.first_line + lines.at(mention.start), mention)


def _states_facts(survey: StoreSurvey, row: Row) -> bool:
    is_historical = name_key(row.type or "") in _HISTORICAL_TYPES or _DATED_NAME.search(row.path)
    is_smallest_unit = bool(row.part) if survey.reading.has_entries(row.path) else row.part is None
    return is_smallest_unit and not is_historical and not survey.reading.is_minor(row.path)


def _texts_of(survey: StoreSurvey, rows: list[Row]) -> Iterator[tuple[Row, Note]]:
    """Yield the text of each note or entry. `rows` is sorted by path, so each file is read only once."""
    path, lines = "", list[bytes]()
    for row in rows:
        with suppress(MemfoldError):  # it changed after the scan, and the next run will report it
            if row.path != path:
                data = read_bounded(survey.view.root / row.path, row.path) or b""
                path, lines = row.path, data.split(b"\n")
            own = lines[row.first_line : row.first_line + row.line_count] if row.part else lines
            yield row, Note(row.path, b"\n".join(own))


def _replacement(survey: StoreSurvey, claim: _Claim, new: str) -> tuple[str, ...] | None:
    start, end = claim.mention.start, claim.mention.start + len(claim.mention.name)
    commands = (replace_command(claim.row.id, note.text, start, end, new) for _, note in _texts_of(survey, [claim.row]))
    return next(commands, None)
