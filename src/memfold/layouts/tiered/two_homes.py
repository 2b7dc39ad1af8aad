"""The `two-homes` rule, which finds a fact that two files state."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from memfold.catalog.terms import stem, words
from memfold.health.survey import StoreSurvey
from memfold.layout.lint_rules import Finding, once
from memfold.layouts.tiered.workspace import is_memory
from memfold.markdown.entries import entries_of
from memfold.markdown.kept_versions import original_name
from memfold.markdown.names import stem_of
from memfold.markdown.note import Note
from memfold.markdown.text import shorten
from memfold.search.query import is_stop_word

_STATUS = "STATUS.md"
# Shorter lines, such as "None yet." or "See above", are often repeated without being duplicates.
_MIN_WORDS = 3
# A line that more notes than this have comes from a template.
_MAX_NOTES = 3
_LABEL = re.compile(r"\*\*([^*\n]+?)(?:[:：]\*\*|\*\*\s*[:：])\s*")
_BULLET = re.compile(r"\s*(?:[-*+] +(?:\[.\] +)?|\d+[.)] +|> *)?")
_LINK = re.compile(r"\[\[[^\[\]\n]*\]\]|\[[^\[\]\n]*\]\([^()\n]*\)")
_SENTENCE_END = re.compile(r"\n(?=\s*(?:[-*+]|\d+[.)]) |\*\*)|(?<=[.!?])\s+(?=[^a-z])|(?<=[。！？])")
# A step, a line in italics, or a field that describes the note itself.
_ABOUT_ITS_NOTE = re.compile(
    r"\s*\d+[.)] |[*_][^*_]+[*_]\s*$|\W*(?:status|date|(?:last )?updated|created|generated|author|owner|source|type"
    r"|tags|version|priority|[狀状][態态]|日期|作者|[來来]源|版本|\w{0,2}更新\w{0,2})[*\s]*[:：]",
    re.IGNORECASE,
)


class _Statement(NamedTuple):
    """An entry, or one of its sentences, without its label."""

    path: str
    line: int
    label: str | None
    text: str
    is_whole: bool
    is_about_its_note: bool


def _statements_of(note: Note) -> Iterator[_Statement]:
    for entry in entries_of(note):
        whole = entry.bare_text
        if whole.startswith(("```", "~~~")):
            continue
        sentences = [] if whole.startswith("|") or "```" in whole else _SENTENCE_END.split(whole)
        for part in dict.fromkeys([whole, *filter(str.strip, sentences)]):
            text = _BULLET.sub("", part, count=1)
            label = _LABEL.match(text)
            is_about_its_note = bool(_ABOUT_ITS_NOTE.match(entry.source) or _ABOUT_ITS_NOTE.match(part))
            text = text[label.end() :] if label else text
            yield _Statement(note.path, entry.line + 1, label and label[1], text, part == whole, is_about_its_note)


def _content_words(text: str) -> list[str]:
    return [stem(word) for word in words(text) if not is_stop_word(word) or word in ("no", "not")]


def _is_fact(text: str) -> bool:
    """Tell whether a text says enough by itself, unlike a label, a pointer or the line that introduces a list."""
    # A Chinese word has about two characters.
    size = sum(0.5 if len(word) == 1 and not word.isascii() else 1 for word in _content_words(_LINK.sub(" ", text)))
    return size >= _MIN_WORDS + bool(_LINK.search(text)) and not text.rstrip("* \n").endswith((":", "："))


def _is_summary(path: str) -> bool:
    return is_memory(path) or path == _STATUS


def _repeats(again: _Statement, first: _Statement) -> bool:
    from memfold.search.repeats.comparison import is_stated_in

    has_other_label = again.label and first.label and again.label.lower() != first.label.lower()
    if again.path == first.path or has_other_label or not (again.is_whole or first.is_whole):
        return False
    return again.text == first.text or is_stated_in(again.text, first.text)


def _files_with_facts(survey: StoreSurvey) -> list[str]:
    """Return the files that keep facts, with the two that should only summarise last. Records of events keep none."""
    view = survey.view
    paths = [
        row.path
        for row in survey.notes
        if not row.retired
        and not row.valid_until
        and not view.planner.is_event(row.path, row.type)
        and not original_name(stem_of(row.path))  # `review` lists it as a sync conflict
    ]
    return sorted({*paths, _STATUS}, key=lambda path: (path == _STATUS, is_memory(path), path))


@once("two-homes", "warning", "Keep it in one place, and link to it from the other.")
def two_homes(survey: StoreSurvey) -> Iterator[Finding]:
    by_words = defaultdict(list)
    for path in _files_with_facts(survey):
        for statement in _statements_of(Note(path, survey.view.scope.read(path) or b"")):
            if _is_fact(statement.text):
                by_words[frozenset(_content_words(statement.text))].append(statement)
    # Each entry of a summary is reported, but two notes that overlap need only one finding.
    findings: dict[tuple[str, int | str], Finding] = {}
    for first, *others in by_words.values():
        in_notes = [each.path for each in (first, *others) if not _is_summary(each.path)]
        is_boilerplate = len(in_notes) > min(len(set(in_notes)), _MAX_NOTES)
        for again in others:
            is_summary = _is_summary(again.path)
            if (is_summary or not (is_boilerplate or again.is_about_its_note)) and _repeats(again, first):
                problem = f"“{shorten(again.text, 300)}” is also at {first.path}:{first.line}"
                key = again.path, again.line if is_summary else first.path
                findings.setdefault(key, Finding(again.path, again.line, problem))
    yield from findings.values()
