"""Lint rules for a concept's optional header fields. They give warnings and information, never errors."""

from collections.abc import Callable, Iterator
from typing import Any

from memfold.health.note_rules import line_of
from memfold.health.survey import StoreSurvey
from memfold.layout.lint_rules import Finding, each
from memfold.markdown.dates import utc_stamp
from memfold.markdown.note import Note
from memfold.markdown.text import shorten
from memfold.okf.project_memory import LEGACY_KEYS, project_type, utc_timestamp
from memfold.okf.provenance import citations_of, source_refs_of


def _is_time(value: Any) -> bool:
    return isinstance(value, str) and bool(utc_timestamp(value))


def _is_text(value: Any) -> bool:
    return not isinstance(value, dict | list)


def _is_event(value: Any) -> bool:
    return isinstance(value, dict) and bool(value.get("by")) and (not value.get("at") or _is_time(value["at"]))


def _one_or_list_of(is_valid: Callable[[Any], bool]) -> Callable[[Any], bool]:
    """Return a check that accepts a valid value or a list of them."""
    return lambda value: all(map(is_valid, value if isinstance(value, list) else [value]))


# For each OKF field with a fixed format: a description of the format, and the check.
_FIELD_FORMATS: dict[str, tuple[str, Callable[[Any], object]]] = {
    **dict.fromkeys(("title", "description", "resource", "superseded_by"), ("text", _is_text)),
    **dict.fromkeys(("timestamp", "stale_after"), ("a date or a time", _is_time)),
    "tags": ("a list of words", _one_or_list_of(_is_text)),
    "generated": ("`{by, at}`", _is_event),
    "verified": ("a list of `{by, at}`", _one_or_list_of(_is_event)),
    "sources": (
        "a list of `{resource}`",
        _one_or_list_of(lambda source: isinstance(source, dict) and "resource" in source),
    ),
    "status": ("draft, stable or deprecated", lambda status: status in ("draft", "stable", "deprecated")),
    "usage_window": ("`{from, to}`", lambda window: isinstance(window, dict)),
}
# The types that `remember` gives a fact, which may be kept in project memory too.
_FACT_TYPES = ("note", "user", "feedback", "project")
_STANDARD_KEYS = {"type", *_FIELD_FORMATS, "runtime", "parameters", "computation", "executor", "attester"}


def _is_concept(note: Note) -> bool:
    """Whether the header is valid and has a type. If not, another rule reports that, and more would be noise."""
    return not note.header.problem and bool(note.header.text("type"))


def _has(note: Note, key: str) -> bool:
    return bool(note.header.text(key) or (key == "timestamp" and note.header.tree.get("generated")))


@each(
    "note",
    "missing-recommended",
    "warning",
    "Add it with `memfold edit --set`. In project memory, run `memfold migrate`.",
)
def missing_recommended(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    # `resource` is not required, since many concepts describe something without a URL.
    missing = [key for key in ("title", "description", "tags", "timestamp") if not _has(note, key)]
    # Many bundles use no tags. Project memory keeps a concept's areas there.
    expects_tags = project_type(note.header.text("type")) not in (None, "reference")
    if missing and (missing != ["tags"] or expects_tags) and _is_concept(note):
        yield Finding(note.path, 1, f"the header has no `{'`, `'.join(missing)}`")


@each("note", "unknown-type", "warning", "Other tools treat it as a generic concept. Check its spelling.")
def unknown_type(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    type = note.header.text("type")
    if _is_concept(note) and not project_type(type) and type not in _FACT_TYPES:
        yield Finding(note.path, line_of(note, "type"), f"project memory has no type `{shorten(type or '', 60)}`")


@each("note", "missing-citations", "warning", "List the sources under a `Citations` heading, or run `memfold migrate`.")
def missing_citations(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    has_sources = "://" in (note.header.text("linear_url", "source") or "") or note.header.tree.get("prs")
    has_sources = has_sources or ("source_refs" in note.header.source.lower() and source_refs_of(note))
    if has_sources and _is_concept(note) and not citations_of(note):
        yield Finding(note.path, 1, "the header names sources, but the text cites none")


@each("note", "malformed-field", "warning", "Correct it, or other tools will ignore it.")
def malformed_field(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    for key, value in note.header.fields.items() if _is_concept(note) else ():
        if key in _FIELD_FORMATS and value not in (None, "", []) and not _FIELD_FORMATS[key][1](value):
            yield Finding(note.path, line_of(note, key), f"`{key}` is not {_FIELD_FORMATS[key][0]}")


@each("note", "stale", "info", "Check that it is still true, and set a later `stale_after`.")
def stale(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    # A time that cannot be read never counts as fresh.
    if (written := note.header.text("stale_after")) and (utc_timestamp(written) or "") <= utc_stamp(survey.view.now):
        yield Finding(note.path, line_of(note, "stale_after"), f"it has been stale since `{shorten(written, 40)}`")


@each("note", "synthesized-title", "info", "Set `title` to choose another.")
def synthesized_title(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    if _is_concept(note) and not _has(note, "title"):
        heading = note.outline.first_heading
        yield Finding(
            note.path, 1, f"other tools take its title from its {'first heading' if heading else 'file name'}"
        )


@each("note", "synthesized-description", "info", "Set `description` to choose another.")
def synthesized_description(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    if _is_concept(note) and not _has(note, "description") and note.has_prose:
        yield Finding(note.path, 1, "other tools take its description from its first paragraph")


def _legacy_keys(note: Note) -> list[str]:
    return [key for key in note.header.tree if key in LEGACY_KEYS] if project_type(note.header.text("type")) else []


@each("note", "legacy-field", "info", "Older tools use these fields, so you can keep them.")
def legacy_field(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    # Every capsule has the same ones, so each is reported once per bundle.
    seen = survey.seen.setdefault("legacy-field", {})
    if keys := [key for key in _legacy_keys(note) if seen.setdefault(key, note.path) == note.path]:
        yield Finding(note.path, line_of(note, keys[0]), f"the header keeps the legacy `{'`, `'.join(keys)}`")


def _unseen_extension_keys(survey: StoreSurvey, rule: str, note: Note) -> Iterator[str]:
    """Yield the non-standard keys that no earlier concept had, so that each is reported once per bundle."""
    seen = survey.seen.setdefault(rule, {})
    keys = [key for key in note.header.tree if key not in _STANDARD_KEYS and key not in seen]
    if keys and _is_concept(note):
        legacy = _legacy_keys(note)
        yield from (key for key in keys if key not in legacy and seen.setdefault(key, note.path))


@each("note", "extension-field", "info", "Other tools keep such a field, but may ignore it.")
def extension_field(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    for key in _unseen_extension_keys(survey, "extension-field", note):
        yield Finding(note.path, line_of(note, key), f"the bundle uses `{shorten(key, 60)}`, which OKF does not define")


@each(
    "note", "unprefixed-field", "info", "Name it `x-PRODUCER-NAME`, so that it cannot clash with a later OKF version."
)
def unprefixed_field(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    for key in _unseen_extension_keys(survey, "unprefixed-field", note):
        if not key.startswith("x-"):
            yield Finding(note.path, line_of(note, key), f"the custom key `{shorten(key, 60)}` lacks the `x-` prefix")


RULES = (
    *(missing_recommended, unknown_type, missing_citations, malformed_field, stale),
    *(synthesized_title, synthesized_description, legacy_field, extension_field, unprefixed_field),
)
