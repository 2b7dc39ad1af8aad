"""Rules that check what current notes name: paths, symbols and flags against a checkout, and URLs against the web."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from memfold.catalog.tables import Filter, Row
from memfold.errors import MemfoldError
from memfold.health.checkout import Lost, Project
from memfold.health.mentions import Mention, mentions_in
from memfold.health.survey import StoreSurvey
from memfold.layout.lint_rules import Finding, Rule, once
from memfold.markdown.names import name_key
from memfold.markdown.note import Note
from memfold.markdown.text import LineCounter
from memfold.notes.advice import replacing
from memfold.notices import with_progress
from memfold.storage.scope import read_bounded

# These tell what happened on some day, and stay true when the code moves on.
_RECORDS = ("daily", "event", "issue capsule", "source snapshot", "weekly")
_NAMED_FOR_A_DAY = re.compile(r"(?:^|/)\d{4}-(?:\d\d-\d\d|W\d\d)\.md$")


class _Claim(NamedTuple):
    row: Row
    line: int
    mention: Mention

    def finding(self, problem: str, command: tuple[str, ...] | None = None) -> Finding:
        """Where nothing better is known, the command has the note say that the thing is gone."""
        name = self.mention.name if self.mention.kind == "url" else f"`{self.mention.name}`"
        remark = ("edit", self.row.id, "--append", f"{name} no longer exists.")
        return Finding(self.row.path, self.line, problem, command=command or remark)


def rules_against(project: Path | None, *, check_urls: bool) -> list[Rule]:
    """For one run over one store: the rules share a reading of the notes, and of the checkout."""
    check = _Verification(project, check_urls)
    against_project = [
        once("missing-path", "warning", "Correct the path, or `memfold forget` a fact that went with it.")(check.paths),
        once("missing-symbol", "warning", "Correct the name, or `memfold forget` a fact that went with it.")(
            check.symbols
        ),
    ]
    against_web = [once("dead-url", "warning", "Correct the address, unless it needs you to sign in.")(check.urls)]
    return against_project * (project is not None) + against_web * check_urls


class _Verification:
    def __init__(self, root: Path | None, check_urls: bool) -> None:
        self._root, self._check_urls = root, check_urls
        self._project: Project | None = None
        self._claims: list[_Claim] | None = None

    def paths(self, survey: StoreSurvey) -> Iterator[Finding]:
        claims = self._of(survey, "path")
        lost = self._project_for(survey).lost_paths([claim.mention for claim in claims])
        for claim in claims:
            name, fate = claim.mention.name, lost.get(claim.mention)
            if fate and fate.now:
                new = fate.now + "/" * name.endswith("/")
                yield claim.finding(f"`{name}` was renamed to `{new}`", _replacement(survey, claim, new))
            elif fate:
                yield claim.finding(self._absence(name, fate))

    def symbols(self, survey: StoreSurvey) -> Iterator[Finding]:
        claims = self._of(survey, "symbol", "flag")
        lost = self._project_for(survey).lost_symbols([claim.mention for claim in claims])
        for claim in claims:
            if fate := lost.get(claim.mention):
                yield claim.finding(self._absence(claim.mention.name, fate))

    def urls(self, survey: StoreSurvey) -> Iterator[Finding]:
        from memfold.health.urls import dead_among

        claims = self._of(survey, "url")
        dead = dead_among({claim.mention.name for claim in claims})
        for claim in claims:
            if why := dead.get(claim.mention.name):
                yield claim.finding(f"{claim.mention.name} is dead ({why})")

    def _absence(self, name: str, fate: Lost) -> str:
        return f"`{name}` {'was removed from' if fate.was_there else 'is not in'} {self._root}"

    def _project_for(self, survey: StoreSurvey) -> Project:
        assert self._root
        self._project = self._project or Project(self._root, survey.view.root)
        return self._project

    def _matters(self, survey: StoreSurvey, note: str, mention: Mention) -> bool:
        if mention.kind == "url":
            return self._check_urls
        return self._root is not None and (mention.kind != "path" or self._project_for(survey).may_lack(note, mention))

    def _of(self, survey: StoreSurvey, *kinds: str) -> list[_Claim]:
        if self._claims is None:
            self._claims = list(_claims_in(survey, partial(self._matters, survey)))
        return [claim for claim in self._claims if claim.mention.kind in kinds]


def _claims_in(survey: StoreSurvey, matters: Callable[[str, Mention], bool]) -> Iterator[_Claim]:
    tables, paths = survey.view.tables, set(survey.paths)
    current = filter(None, map(tables.row, tables.keys(Filter(survey.view.today.isoformat()))))
    rows = [row for row in current if row.path in paths and _states_facts(survey, row)]
    rows.sort(key=lambda row: (row.path, row.first_line))
    for row, note in with_progress("Verifying", _texts_of(survey, rows), len(rows)):
        lines = LineCounter(note.text)
        for mention in sorted(mentions_in(note, partial(matters, row.path)), key=lambda mention: mention.start):
            yield _Claim(row, row.first_line + lines.at(mention.start), mention)


def _states_facts(survey: StoreSurvey, row: Row) -> bool:
    is_record = name_key(row.type or "") in _RECORDS or _NAMED_FOR_A_DAY.search(row.path)
    is_smallest_unit = bool(row.part) if survey.reading.has_entries(row.path) else row.part is None
    return is_smallest_unit and not is_record and not survey.reading.is_minor(row.path)


def _texts_of(survey: StoreSurvey, rows: list[Row]) -> Iterator[tuple[Row, Note]]:
    """Each note or entry. The entries of one file follow each other, and share one reading of it."""
    path, lines = "", list[bytes]()
    for row in rows:
        with suppress(MemfoldError):  # it changed since the sweep; the next run reports it
            if row.path != path:
                data = read_bounded(survey.view.root / row.path, row.path) or b""
                path, lines = row.path, data.split(b"\n")
            own = lines[row.first_line : row.first_line + row.line_count] if row.part else lines
            yield row, Note(row.path, b"\n".join(own))


def _replacement(survey: StoreSurvey, claim: _Claim, new: str) -> tuple[str, ...] | None:
    start, end = claim.mention.start, claim.mention.start + len(claim.mention.name)
    commands = (replacing(claim.row.id, note.text, start, end, new) for _, note in _texts_of(survey, [claim.row]))
    return next(commands, None)
