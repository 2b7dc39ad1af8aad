"""Lint rules for a note's header and links, and for duplicate notes."""

import os
import re
from collections import Counter
from collections.abc import Iterator

from memfold.catalog.parser import DATE_KEYS, END_KEYS
from memfold.catalog.tables import NameKind
from memfold.health.file_rules import may_be_copy
from memfold.health.survey import StoreSurvey
from memfold.layout.lint_rules import Finding, Rule, each
from memfold.markdown.dates import AmbiguousDateError, read_moment
from memfold.markdown.header import TOML, Header, load_block, quote_string, top_level_blocks
from memfold.markdown.kept_versions import original_name
from memfold.markdown.links import Link
from memfold.markdown.names import is_markdown, name_key, stem_of
from memfold.markdown.note import Note
from memfold.markdown.text import LineCounter, line_at, shorten
from memfold.store.transaction import Transaction

# A real comment has a space after its `#`. `#41` and `#urgent` are text that YAML mistakes for a comment.
_CUT_BY_COMMENT = re.compile(
    r"""^[ \t]*([\w-]+):(?:[ \t]+[^\s"'\[{|>#][^\n]*?)?[ \t]+(#[^\s#][^\r\n]*)""", re.MULTILINE
)
_ONE_LINE_VALUE = re.compile(r"(?P<key>[\w-]+): +(?P<value>\S(?:[^\r\n]*\S)?)(?P<end>\s*)")
_MIN_DUPLICATE_LENGTH = 20


def line_of(note: Note, key: str) -> int:
    """Return the line of a header field, or 1 if the header lacks it."""
    found = re.search(rf"^[ \t]*{re.escape(key)}:", note.header.source, re.MULTILINE | re.IGNORECASE)
    return line_at(note.text, note.header.start + found.start()) if found else 1


def is_about_the_store(path: str) -> bool:
    """Tell whether a file explains the folder to people or agents, and so is not expected to look like a fact."""
    return stem_of(path).upper() in ("README", "CLAUDE", "AGENTS", "GEMINI")


def _is_template(survey: StoreSurvey, note: Note) -> bool:
    return survey.view.reading.is_minor(note.path)


def _with_quotes(note: Note) -> str | None:
    """Return the note with quotes around each line of text that YAML misreads, if that leaves its header valid."""
    header, source = note.header, note.header.source
    for _, start, end in reversed(list(top_level_blocks(source))):
        line = _ONE_LINE_VALUE.fullmatch(block := source[start:end])
        if line and _needs_quotes(line["key"], line["value"], block):
            source = source[: start + line.start("value")] + quote_string(line["value"]) + line["end"] + source[end:]
    text = note.text[: header.start] + source + note.text[header.start + len(header.source) :]
    return text if text != note.text and note.text.encode() == note.data and not Header(text).problem else None


def _needs_quotes(key: str, value: str, block: str) -> bool:
    """A name, title or description is always text. Another value may be a list with a typo, or end in a comment."""
    if key.lower() in ("name", "title", "description"):
        return load_block(block) is None or bool(_CUT_BY_COMMENT.match(block))
    return ": " in value and "#" not in value and value[0] not in "\"'[{|>"


def add_quotes(tx: Transaction, findings: list[Finding]) -> None:
    for finding in findings:
        tx.change.write(finding.path, finding.repair)


@each(
    "file",
    "bad-header",
    "error",
    'Put YAML between two `---` lines at the top, with "quotes" around any value that contains `: `.',
    add_quotes,
)
def bad_header(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    if (problem := note.header.problem) and problem.code != TOML and not _is_template(survey, note):
        yield Finding(note.path, problem.line, problem.message, _with_quotes(note))


@each("note", "duplicate-key", "warning", "Keep one. Programs disagree about which one counts.")
def duplicate_key(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    keys = Counter(key for key, _, _ in top_level_blocks(note.header.source))
    return (Finding(note.path, line_of(note, key), f"the header has `{key}` twice") for key in keys if keys[key] > 1)


@each("note", "cut-value", "warning", 'Put "quotes" around the whole value.', add_quotes)
def cut_value(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    for found in _CUT_BY_COMMENT.finditer(note.header.source) if " #" in note.header.source else ():
        if found[2].strip() not in str(note.header.fields):  # within a block scalar, it is text
            line = line_at(note.text, note.header.start + found.start())
            repaired = _with_quotes(note)
            repair = repaired if repaired and found[0] not in repaired else None
            yield Finding(note.path, line, f"YAML cuts `{found[1]}` at `#` and drops `{shorten(found[2], 40)}`", repair)


@each("note", "bad-date", "warning", "Write it as YYYY-MM-DD, or date filters will ignore it.")
def bad_date(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    for key in () if _is_template(survey, note) else (*DATE_KEYS, *END_KEYS):
        written = note.field(key)
        try:
            # A year or month alone is vague but valid, and `published` may be true or false.
            if written and not read_moment(written) and not re.fullmatch(r"\d{4}(-\d\d)?|true|false", written):
                yield Finding(note.path, line_of(note, key), f"`{key}: {shorten(written, 40)}` is not a date")
        except AmbiguousDateError:
            yield Finding(note.path, line_of(note, key), f"`{key}: {written}` could be day-first or month-first")


@each("note", "missing-field", "warning", "Add it with `memfold edit --set`.")
def missing_field(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    missing = [key for key in survey.view.planner.required_fields if not note.field(key)]
    if missing and not (survey.view.planner.one_fact and is_about_the_store(note.path)):
        yield Finding(note.path, 1, f"the header has no `{'`, `'.join(missing)}`")


@each("note", "unknown-type", "warning", "Choose one with `memfold edit --set type=…`.")
def unknown_type(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    types, type = survey.view.planner.types, note.field("type")
    if types and type and type.lower() not in types:
        yield Finding(note.path, line_of(note, "type"), f"the type `{type}` is not one of {', '.join(types)}")


def _links_in_state(survey: StoreSurvey, note: Note, state: str) -> Iterator[tuple[Link, int, tuple[str, ...]]]:
    lines = LineCounter(note.text)
    for link, found in () if _is_template(survey, note) else survey.unresolved_links(note):
        # In `[[kiln]](a remark)`, Markdown sees a second link that nobody meant.
        if found.state == state and not note.text.endswith("]](", 0, link.start):
            if state == "missing" and survey.leads_to_other_scope(link):
                continue
            yield link, lines.at(link.start), found.candidates


def leads_out_of_store(survey: StoreSurvey, target: str) -> bool:
    """Tell whether a path that a store of facts lacks means a project's file. Agents link to those from its root."""
    planner, (top, slash, _) = survey.view.planner, target.removeprefix("./").lstrip("/").partition("/")
    if not (planner.one_fact or planner.links_to_project):
        return False
    if slash:
        return top not in planner.initial_folders and not (top and os.path.isdir(survey.view.root / top))
    return is_about_the_store(top) or ("." in top and not is_markdown(top))


def _note_called(survey: StoreSurvey, link: Link) -> str | None:
    """Return the id of a note that has a link's target as its title or alias, or spells its file name differently."""
    kinds = [NameKind.STEM, NameKind.TITLE, NameKind.ALIAS]
    return next((row.id for row in survey.view.tables.named(link.target, kinds)), None)


def _is_unwritten(survey: StoreSurvey, note: Note, link: Link) -> bool:
    """Tell whether a link to a missing note is a reminder to write it, as a bare name is in Obsidian."""
    planner = survey.view.planner
    if not link.is_by_name or planner.one_fact or planner.links_ahead:
        return link.is_by_name
    is_strict = survey.view.reading.exact_paths or any(rule.code == "broken-link" for rule in planner.rules)
    is_embed = note.text.endswith("![[", 0, link.start)
    return link.style == "wiki" and not (is_strict or is_embed or "/" in link.target or _note_called(survey, link))


@each("note", "broken-link", "warning", "Correct the link, or write that note.")
def broken_link(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    for link, line, _ in _links_in_state(survey, note, "missing"):
        if not (_is_unwritten(survey, note, link) or leads_out_of_store(survey, link.target)):
            hint = f", but `{other}` does" if (other := _note_called(survey, link)) else ""
            yield Finding(note.path, line, f"the link target `{shorten(link.target, 80)}` does not exist{hint}")


@each("note", "unwritten-note", "info", "Write that note when you have something to put in it.")
def unwritten_note(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    for link, line, _ in _links_in_state(survey, note, "missing"):
        if link.style == "wiki" and _is_unwritten(survey, note, link):
            yield Finding(note.path, line, f"`{shorten(link.target, 80)}` is linked to, but does not exist yet")


@each("note", "ambiguous-link", "warning", "Use the full path of the note that you mean.")
def ambiguous_link(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    for link, line, candidates in _links_in_state(survey, note, "ambiguous"):
        yield Finding(note.path, line, f"`{link.target}` could be {' or '.join(candidates[:4])}")


def _first_with(survey: StoreSurvey, rule: str, key: object, note: Note) -> str | None:
    """Return the id of an earlier note that had the same key for this rule.

    Templates and superseded notes are skipped, as is the second version from a sync conflict, which has its own rule.
    """
    is_second_version = original_name(note.stem) or may_be_copy(survey, note)
    if note.field("superseded_by") or is_second_version or _is_template(survey, note):
        return None
    first = survey.seen.setdefault(rule, {}).setdefault(key, note.id)
    return first if first != note.id else None


@each("note", "duplicate", "warning", "Combine them with `memfold merge`, or remove one with `memfold forget`.")
def duplicate(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    text = " ".join(note.body.split())
    # Pages made from one template can have the same body, if it is short or has only headings and embeds.
    has_content = len(text) >= _MIN_DUPLICATE_LENGTH and note.has_prose
    is_journal = survey.reading.naming and survey.reading.naming.day_in(note.path)
    must_stay = is_journal or survey.view.planner.is_read_by_name(note.path)
    if has_content and not must_stay and (first := _first_with(survey, "duplicate", hash(text), note)):
        yield Finding(note.path, 1, f"the text is the same as that of `{first}`")


@each("note", "duplicate-name", "warning", "Rename one, or `memfold remember` cannot tell which to update.")
def duplicate_name(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    name = note.field("name") or note.field("title") or note.stem
    is_fact = survey.view.planner.one_fact and not is_about_the_store(note.path)
    if is_fact and (first := _first_with(survey, "duplicate-name", name_key(name), note)):
        yield Finding(note.path, 1, f"`{first}` is also called `{name}`")


RULES: tuple[Rule, ...] = (
    *(bad_header, duplicate_key, cut_value, bad_date, missing_field, unknown_type),
    *(broken_link, unwritten_note, ambiguous_link, duplicate, duplicate_name),
)
